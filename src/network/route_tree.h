/* A route on a large torus or mesh can have thousands of hops, but is only a few straight runs.
 * Here the channels have positions, such that each run is a range of them. A segment tree over the
 * positions then adds to all channels of a route in logarithmic time. */
#ifndef SEECUBE_NETWORK_ROUTE_TREE_H
#define SEECUBE_NETWORK_ROUTE_TREE_H

#include "network/network.h"

enum {
    LONG_ROUTE_HOPS = 128, /* a shorter route is quicker to walk */
    MOST_ROUTE_RUNS = 12,
};

/* Whether the network is a torus or a mesh, and small enough for a tree. All else here needs that.
 */
bool network_suits_route_tree(const Network *network);

/* Positions are below channel_slots. */
typedef struct {
    uint32_t first, end;
} ChannelRun;

/* Lists the positions of the channels from `route.at` to `route.to`, and returns how many runs. */
size_t route_runs(Route route, ChannelRun runs[MOST_ROUTE_RUNS]);

ChannelId route_tree_channel_at(const Network *network, uint32_t position);

/* A number from 0 to INT64_MAX for each channel. */
typedef struct RouteTree RouteTree;

/* `initial` gives each channel's number. The network must outlive the tree. */
RouteTree *route_tree_new(const Network *network,
                          uint64_t (*initial)(const void *context, ChannelId channel),
                          const void *context, Error *error);
void route_tree_free(RouteTree *tree);

/* Adds to each channel of the runs, or with 0 - n subtracts n. Returns their greatest new number.
 */
uint64_t route_tree_add(RouteTree *tree, const ChannelRun *runs, size_t count, uint64_t amount);

uint64_t route_tree_get(const RouteTree *tree, ChannelId channel);

/* Visits, in pieces, the parts of a run whose numbers are 0. */
void route_tree_visit_zeros(const RouteTree *tree, ChannelRun run,
                            void (*visit)(void *context, ChannelRun zeros), void *context);

#endif
