/* The sends of a SimGrid trace whose receive has not been seen yet. Each is in up to three lists,
 * oldest first. */
#ifndef SEECUBE_FORMATS_PAJE_OPEN_SENDS_H
#define SEECUBE_FORMATS_PAJE_OPEN_SENDS_H

#include "base/map.h"
#include "trace/event.h"

typedef enum {
    SENDS_ON_CHANNEL, /* with one source, destination and tag (not a network channel) */
    SENDS_TO_RANK,    /* without those inside collectives, which no wildcard can take */
    SENDS_FROM_RANK,  /* only those with `has_id` */
    SEND_LIST_COUNT
} SendList;

typedef struct {
    Nanos time;
    uint64_t bytes, id;
    Rank source, destination; /* with `has_id` the destination is presumed, or RANK_NONE */
    int32_t tag;
    int32_t written_actor; /* the destination as the key has it */
    bool has_id;           /* its event names no peer, so its receive must repeat the id */
    struct {
        uint32_t previous, next;
    } lists[SEND_LIST_COUNT]; /* these are rings */
} OpenSend;

/* Zeroed, it is empty and ready. Sends are named by their position, and 0 is none. */
typedef struct {
    OpenSend *items;
    size_t count, capacity;
    uint32_t first_free;
    Map channels;                       /* to the oldest send */
    uint32_t (*ranks)[SEND_LIST_COUNT]; /* the oldest send of each rank's lists */
    size_t rank_count, rank_capacity;
} OpenSends;

static inline uint64_t channel_key(Rank source, Rank destination, int32_t tag) {
    return map_mix((uint64_t)(uint32_t)source << 32 | (uint32_t)destination) + (uint32_t)tag;
}

bool open_sends_add(OpenSends *sends, const OpenSend *send, Error *error);

/* The send stays readable until the next is added. */
const OpenSend *open_sends_take(OpenSends *sends, uint32_t position);

static inline uint32_t open_sends_on_channel(const OpenSends *sends, Rank source, Rank destination,
                                             int32_t tag) {
    const uint64_t *oldest = map_find(&sends->channels, channel_key(source, destination, tag));
    return oldest ? (uint32_t)*oldest : 0;
}

/* These two walk a rank's SENDS_TO_RANK or SENDS_FROM_RANK. */
static inline uint32_t open_sends_first(const OpenSends *sends, SendList list, Rank rank) {
    return (size_t)rank < sends->rank_count ? sends->ranks[rank][list] : 0;
}

static inline uint32_t open_sends_next(const OpenSends *sends, SendList list, Rank rank,
                                       uint32_t position) {
    uint32_t next = sends->items[position].lists[list].next;
    return next == sends->ranks[rank][list] ? 0 : next;
}

void open_sends_free(OpenSends *sends);

#endif
