/* A network: nodes, channels and dimension-order routes. A plain value that owns nothing. */
#ifndef SEECUBE_NETWORK_NETWORK_H
#define SEECUBE_NETWORK_NETWORK_H

#include "base/error.h"
#include "text/number.h"

enum { NETWORK_MOST_DIMENSIONS = 20, NETWORK_MOST_NODES = 1 << 20 };

typedef uint32_t NodeId;

/* One direction of a link: source node * ports + port. On a hypercube the port is the dimension;
 * elsewhere it is twice the dimension, plus 1 going down. Some numbers name no channel: those off
 * the edge of a mesh, and the second link of a ring of two. */
typedef uint32_t ChannelId;

#define CHANNEL_NONE UINT32_MAX

typedef enum { TOPOLOGY_HYPERCUBE, TOPOLOGY_TORUS, TOPOLOGY_MESH } Topology;

typedef struct {
    Topology topology;
    uint32_t dimensions;
    uint32_t size[NETWORK_MOST_DIMENSIONS];   /* nodes along each dimension; 2 on a hypercube */
    uint32_t stride[NETWORK_MOST_DIMENSIONS]; /* the step in node number along each */
    uint32_t node_count;
    uint32_t ports;         /* channel numbers per node */
    uint32_t channel_slots; /* node_count * ports: the length of an array by ChannelId */
    uint32_t channel_count; /* those that exist */
} Network;

Network network_hypercube(uint32_t dimensions);

/* Fails with a usage error that names the limit if there is no such cube. */
bool network_check_cube(uint64_t dimensions, Error *error);

/* The dimensions of the smallest cube with at least that many nodes. */
uint32_t network_cube_dimensions(uint32_t least_nodes);

/* "hypercube[:D]", "torus:AxB..." or "mesh:AxB...". NULL, "" and "hypercube" give the smallest
 * cube of at least `least_nodes` nodes. A bad text is a usage error. */
bool network_parse(const char *spec, uint32_t least_nodes, Network *network, Error *error);

ShortText network_spec(const Network *network);  /* "hypercube:4", which parses back */
ShortText network_title(const Network *network); /* "4-cube", "4×4×4 torus" */

uint32_t network_coordinate(const Network *network, NodeId node, uint32_t dimension);

bool network_has_channel(const Network *network, ChannelId channel);
NodeId network_channel_from(const Network *network, ChannelId channel);
NodeId network_channel_to(const Network *network, ChannelId channel);
uint32_t network_channel_dimension(const Network *network, ChannelId channel);

/* CHANNEL_NONE unless the two are neighbours. */
ChannelId network_channel_between(const Network *network, NodeId from, NodeId to);

/* A node's outgoing channels, sorted by where they lead. Returns how many. */
uint32_t network_channels_of(const Network *network, NodeId node,
                             ChannelId channels[NETWORK_MOST_DIMENSIONS]);

uint32_t network_hops(const Network *network, NodeId from, NodeId to);

/* Walks a route: for (Route r = {network, from, to}; route_next(&r, &channel);) ... */
typedef struct {
    const Network *network;
    NodeId at, to;
} Route;

/* The next hop on a torus or a mesh. Use route_next. */
ChannelId route_step_grid(Route *route);

static inline bool route_next(Route *route, ChannelId *channel) {
    if (route->at == route->to)
        return false;
    if (route->network->topology != TOPOLOGY_HYPERCUBE) {
        *channel = route_step_grid(route);
        return true;
    }
    uint32_t dimension = (uint32_t)__builtin_ctz(route->at ^ route->to);
    *channel = route->at * route->network->ports + dimension;
    route->at ^= UINT32_C(1) << dimension;
    return true;
}

static inline bool route_crosses(Route route, ChannelId channel) {
    for (ChannelId hop; route_next(&route, &hop);)
        if (hop == channel)
            return true;
    return false;
}

#endif
