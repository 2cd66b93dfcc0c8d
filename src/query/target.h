/* An object that can be pointed at, selected, or named by a row of results. */
#ifndef SEECUBE_QUERY_TARGET_H
#define SEECUBE_QUERY_TARGET_H

#include "query/flights.h"

/* Zeroed, it is nothing. */
typedef struct {
    enum { TARGET_NONE, TARGET_NODE, TARGET_CHANNEL, TARGET_PAIR, TARGET_MESSAGE } kind;
    NodeId node; /* also a pair's sender; node_count is the front end */
    NodeId peer; /* a pair's receiver */
    ChannelId channel;
    Flight flight;
    bool of_ranks; /* the pair is only these two ranks of its nodes */
    Rank source, destination;
} Target;

/* The target for the ends of a Pair. */
Target target_of_pair(const Placement *placement, uint32_t from, uint32_t to);

/* Whether a message starts or ends at a node, crosses a channel, or is one of a pair's. */
bool target_concerns(const Target *target, const Placement *placement, const Message *message);

#endif
