/* What a cursor keeps of one channel. */
#ifndef SEECUBE_STATE_CHANNEL_STATE_H
#define SEECUBE_STATE_CHANNEL_STATE_H

#include "state/backlog.h"
#include "state/integral.h"

typedef struct {
    Integral flights;
    uint64_t busy_base; /* the base of an Integral whose level is 1 while the channel is in use */
    uint64_t bytes, total_messages, total_bytes;
} ChannelState;

typedef struct {
    uint64_t messages, bytes;
} Volume;

static inline void volume_add_message(Volume *volume, uint64_t bytes) {
    volume->messages++;
    volume->bytes += bytes;
}

static inline void volume_add(Volume *sum, Volume other) {
    sum->messages += other.messages;
    sum->bytes += other.bytes;
}

#endif
