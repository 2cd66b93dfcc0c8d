/* Dragonflies, wired and routed as SimGrid does it. There are groups of chassis of routers, with
 * nodes on each router. Routers are numbered by group, then chassis, then place, and node i is on
 * router i / nodes. One link joins each two routers of a chassis, each two of a group that have
 * the same place in their chassis, and each two groups. */
#ifndef SEECUBE_NETWORK_TOPOLOGIES_DRAGONFLY_H
#define SEECUBE_NETWORK_TOPOLOGIES_DRAGONFLY_H

#include "network/network.h"

/* The levels of links, as network_channel_dimension gives them. */
typedef enum {
    DRAGONFLY_HOST_LINK,
    DRAGONFLY_CHASSIS_LINK, /* green in SimGrid */
    DRAGONFLY_GROUP_LINK,   /* black */
    DRAGONFLY_GLOBAL_LINK,  /* blue */
    DRAGONFLY_LEVEL_COUNT
} DragonflyLevel;

typedef struct {
    uint32_t groups;
    uint32_t chassis; /* in a group */
    uint32_t routers; /* in a chassis */
    uint32_t nodes;   /* on a router */
    uint32_t capacities[DRAGONFLY_LEVEL_COUNT];
    uint32_t first_cables[DRAGONFLY_LEVEL_COUNT];
} Dragonfly;

/* The `build` function of topology.h. It takes SimGrid's "4,2;1,1;5,1;2", in which the groups,
 * chassis and routers are each followed by the speed of the links between them. It also takes
 * "4x1x5x2", and "4x5x2" for one chassis a group. */
Network *dragonfly_build(Span text, uint32_t least_nodes, Error *error);

/* NULL for another kind of network. */
const Dragonfly *network_dragonfly(const Network *network);

#endif
