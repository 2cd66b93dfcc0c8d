/* A fabric is a network whose cables are listed one by one. Every network with switches is one. Its
 * kind supplies the cables and a router. Cable k has the channels 2k, from its first end to its
 * second, and 2k + 1 back. */
#ifndef SEECUBE_NETWORK_FABRIC_H
#define SEECUBE_NETWORK_FABRIC_H

#include "network/network.h"

enum { FABRIC_MOST_SWITCHES = 1 << 20, FABRIC_MOST_CABLES = 1 << 23 };

typedef struct {
    VertexId ends[2];
    float capacity; /* as network_capacity gives it; 0 means 1 */
    uint32_t level; /* only if the plan has level_names */
} Cable;

typedef struct {
    /* The channel that leaves `at` on the route between two different nodes, or CHANNEL_NONE if
     * there is no route. Routes must have no loops. */
    ChannelId (*next)(const void *state, NodeId from, VertexId at, NodeId to);
    void (*free)(void *state);
    void *state;
} Router;

typedef struct {
    const char *spec;
    uint32_t node_count, switch_count;
    Cable *cables; /* from the heap; the fabric takes them, also if it fails */
    size_t cable_count;

    /* If NULL, a link's level is the lower of those of its ends. Otherwise the cables give their
     * levels, and these static texts name them. */
    const char *const *level_names;
} FabricPlan;

/* A usage error if the sizes are past the limits. Call it before making the cables. */
bool fabric_check_size(uint64_t nodes, uint64_t switches, uint64_t cables, Error *error);

/* The caller then sets the title and the names, and a router. The key covers the cables; a caller
 * whose routes or link speed do not follow from the cables mixes them into it. */
Network *fabric_new(const FabricPlan *plan, Error *error);

/* The network takes the router's state. */
void fabric_set_router(Network *network, Router router);

bool network_is_fabric(const Network *network);

/* The rest is only for fabrics. */

const Router *fabric_router(const Network *network);

static inline ChannelId fabric_channel(uint64_t cable, bool backwards) {
    return (ChannelId)(2 * cable + backwards);
}

static inline ChannelId fabric_reverse(ChannelId channel) {
    return channel ^ 1;
}

/* The channels that leave a vertex, sorted by where they lead. The network owns them. */
const ChannelId *fabric_channels_of(const Network *network, VertexId vertex, uint32_t *count);

/* 0 for a node. For a switch it is the number of cables to the nearest node, or 1 if there is no
 * way to any. */
uint32_t fabric_vertex_level(const Network *network, VertexId vertex);

typedef enum { DIRECTION_UP, DIRECTION_DOWN, DIRECTION_ACROSS, DIRECTION_COUNT } ChannelDirection;

/* Whether a channel leads to a higher level of vertices, a lower one or the same. */
ChannelDirection fabric_direction(const Network *network, ChannelId channel);

/* The name of a level of links, as "host links" or "level 2 links". */
ShortText fabric_level_name(const Network *network, uint32_t level);

#endif
