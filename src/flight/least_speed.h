/* The least link speed that explains a trace: that at which every channel could carry, in any
 * interval, the messages that lie wholly within it. */
#ifndef SEECUBE_FLIGHT_LEAST_SPEED_H
#define SEECUBE_FLIGHT_LEAST_SPEED_H

#include "base/group/group.h"
#include "base/nanos.h"
#include "network/network.h"

/* Bytes that were on the wire at no time but this. `from` is before `to`. */
typedef struct {
    Nanos from, to;
    double bytes;
} Transmission;

typedef struct LeastSpeed LeastSpeed;

/* The network must outlive it. `expected` is about the number of messages to come. */
LeastSpeed *least_speed_new(const Network *network, uint64_t expected, Error *error);
void least_speed_free(LeastSpeed *least);

/* Messages come in the order of `send`, and none starts before that. */
bool least_speed_add(LeastSpeed *least, Nanos send, NodeId from, NodeId to,
                     const Transmission *transmission, Error *error);

/* The speed that the messages since the last call need, in bytes a second at capacity 1; 0 if none
 * crossed a channel. Later messages are sent after `time`, and those that may overlap them count in
 * a later call too. The greatest of these speeds, up to a `time` of NANOS_NEVER, is the result.
 *
 * It is exact unless more than 1,024 messages on one channel overlap in an unbroken chain. Then the
 * earlier ones count as one message, and the result may be a little low. */
double least_speed_take(LeastSpeed *least, Nanos time);

/* The first appends the state after least_speed_take, and the second gives it to a new one. */
bool least_speed_save(const LeastSpeed *least, Scratch *out, Error *error);
bool least_speed_load(LeastSpeed *least, Parcel state, Error *error);

#endif
