/* Which node each rank runs on, and the network that holds them. */
#ifndef SEECUBE_NETWORK_PLACEMENT_H
#define SEECUBE_NETWORK_PLACEMENT_H

#include "network/placements/rank_table.h"

/* A process, from 0, or one of the values below. */
typedef int32_t Rank;

enum {
    RANK_NONE = -1,
    RANK_FRONT_END = -2, /* the front end: beside the network, and on no channel */
    RANK_ALL = -3,       /* as the peer of a send before merging: a broadcast */
};

typedef struct {
    const Network *network; /* it holds one use of it */
    uint32_t rank_count;
    NodeId *node_of;      /* by rank */
    uint32_t *first_rank; /* node n has ranks[first_rank[n]] up to ranks[first_rank[n + 1]] */
    Rank *ranks;          /* sorted by node, then by rank */
    bool identity;        /* rank i is on node i */
    bool on_hosts;        /* the nodes are the hosts that the trace names, with their own ranks */
    RankTable table;      /* what the request's file said; empty if there was none */
} Placement;

/* Everything is borrowed, and each pointer may be NULL. doc/networks.md gives the rules. */
typedef struct {
    /* As topology_open takes it. The default is one switch if there are several hosts, and
     * otherwise the smallest cube that fits. */
    const char *topology;
    const char *placement; /* identity, gray, block[:N], cyclic[:N], hosts, or a file's path */
    uint32_t rank_count;
    const char *const *host_of;      /* by rank: the name of its host, or NULL */
    const char *routes, *host_names; /* as in TopologyRequest */
    bool growing;                    /* the run goes on, so more ranks may come to have hosts */

    const Network *network; /* one that came from a file, in place of `topology` */
    const RankTable *table; /* in place of `placement` */
} PlacementRequest;

/* Whether a request's `placement` is a path. A rule's name is not, even if such a file exists. */
bool placement_is_path(const char *text);

bool placement_build(const PlacementRequest *request, Placement *placement, Error *error);

/* The same ranks on the same network, but on the nodes that `node_of` gives. It is copied. */
bool placement_from_nodes(const Placement *like, const NodeId *node_of, Placement *placement,
                          Error *error);
void placement_free(Placement *placement);

/* The front end is at node_count, one past the network's last node. */
static inline NodeId placement_node(const Placement *placement, Rank rank) {
    return rank < 0 ? placement->network->node_count : placement->node_of[rank];
}

/* The route between two ranks. It is empty within one node, and to or from the front end. */
static inline Route placement_route(const Placement *placement, Rank source, Rank destination) {
    if (source < 0 || destination < 0)
        return route_between(placement->network, 0, 0);
    return route_between(placement->network, placement->node_of[source],
                         placement->node_of[destination]);
}

/* On a network with switches, the two ends of a Pair are ranks. Elsewhere they are nodes. */
static inline bool pairs_are_ranks(const Placement *placement) {
    return placement->network->switch_count > 0;
}

static inline uint32_t pair_end(const Placement *placement, uint32_t rank) {
    return pairs_are_ranks(placement) ? rank : placement->node_of[rank];
}

static inline uint32_t pair_end_count(const Placement *placement) {
    return pairs_are_ranks(placement) ? placement->rank_count : placement->network->node_count;
}

uint32_t placement_hops(const Placement *placement, Rank source, Rank destination);

#endif
