/* A network is a graph of nodes, which hold ranks, and switches, which do not. It gives the route
 * between any two nodes. This header hides what kind of network it is; topology.h makes one from
 * the user's text. A network does not change once a model uses it, so threads may share it. */
#ifndef SEECUBE_NETWORK_NETWORK_H
#define SEECUBE_NETWORK_NETWORK_H

#include "base/error.h"
#include "text/number.h"

#include <stdatomic.h>

enum { NETWORK_MOST_DIMENSIONS = 20, NETWORK_MOST_NODES = 1 << 20 };

typedef uint32_t NodeId;

/* An end of a channel: a node's NodeId, or node_count plus the number of a switch. */
typedef uint32_t VertexId;

/* One direction of one cable. It is below channel_slots, but some numbers name no channel. */
typedef uint32_t ChannelId;

#define CHANNEL_NONE UINT32_MAX

typedef struct NetworkMethods NetworkMethods;

/* The fields are for reading only. Other files use those of the first block. */
typedef struct {
    uint32_t node_count, switch_count;
    uint32_t channel_slots; /* the length of an array by ChannelId */
    uint32_t channel_count; /* the channels that exist */
    uint32_t most_degree;   /* the most channels that leave one vertex */
    uint32_t dimensions;    /* of a cube, torus or mesh; elsewhere, the number of levels of links */
    bool is_hypercube;
    bool from_file;      /* `spec` is then a path, and the nodes have the names of hosts */
    bool routes_guessed; /* a file gave the cables, but not the routes */
    double bandwidth;    /* bytes a second on a channel of capacity 1; 0 if it is not known */
    uint64_t key;        /* equal only for networks with the same channels, speeds and routes */
    char *spec;          /* as --topology takes it: "hypercube:4", or a path */
    ShortText title;     /* "4-cube", "4×4×4 torus" */

    float *capacities; /* by channel; NULL if all are 1 */
    char **names;      /* by vertex; NULL, or a NULL entry, for the vertex's number */
    const NetworkMethods *methods;
    void *shape; /* what the methods work on */
    atomic_uint users;
} Network;

/* A network is freed when its last user releases it. Both accept NULL. */
const Network *network_retain(const Network *network);
void network_release(const Network *network);

static inline uint32_t network_vertex_count(const Network *network) {
    return network->node_count + network->switch_count;
}

enum { VERTEX_NAME_SIZE = 256 };

typedef struct {
    char text[VERTEX_NAME_SIZE];
} VertexName;

/* The name of a host or a switch, or else its number. */
VertexName network_name(const Network *network, VertexId vertex);

/* Only for a network that is still being made. A longer name than VertexName holds is an error. */
bool network_set_name(Network *network, VertexId vertex, Span name, Error *error);

bool network_has_channel(const Network *network, ChannelId channel);
VertexId network_channel_from(const Network *network, ChannelId channel);
VertexId network_channel_to(const Network *network, ChannelId channel);

/* Below network->dimensions. With switches it is the link's level, where 0 is a node's own link. */
uint32_t network_channel_dimension(const Network *network, ChannelId channel);

/* A channel's speed, as a multiple of the link speed that is given or estimated. */
static inline double network_capacity(const Network *network, ChannelId channel) {
    return network->capacities ? network->capacities[channel] : 1;
}

/* CHANNEL_NONE unless the two are neighbours. Of parallel cables it gives the first. */
ChannelId network_channel_between(const Network *network, VertexId from, VertexId to);

/* Lists the channels that leave a vertex, sorted by where they lead, and returns how many.
 * `channels` has room for most_degree. */
uint32_t network_channels_of(const Network *network, VertexId vertex, ChannelId *channels);

/* The number of channels on the route between two nodes. */
uint32_t network_hops(const Network *network, NodeId from, NodeId to);

/* Walks a route: for (Route r = route_between(network, from, to); route_next(&r, &channel);) ... */
typedef struct {
    const Network *network;
    struct {
        NodeId from, to;
    };
    VertexId at;
    VertexId stop; /* the walk ends here: at `to`, unless only a part of the route is wanted */

    /* On a torus or a mesh: the next `hops` all leave by one port, and add `stride` to `at`. */
    struct {
        uint32_t hops, port, stride;
    } straight;
} Route;

static inline Route route_between(const Network *network, NodeId from, NodeId to) {
    return (Route){.network = network, .from = from, .to = to, .at = from, .stop = to};
}

/* The next hop on any network but a hypercube. Use route_next. */
ChannelId route_step(Route *route);

static inline bool route_next(Route *route, ChannelId *channel) {
    if (route->at == route->stop)
        return false;
    if (!route->network->is_hypercube) {
        if (route->straight.hops > 0) {
            route->straight.hops--;
            *channel = route->at * route->network->most_degree + route->straight.port;
            route->at += route->straight.stride;
            return true;
        }
        /* It is copied a field at a time, so that the caller's can stay in registers. */
        Route copy = {route->network, {route->from, route->to}, route->at, route->stop};
        *channel = route_step(&copy);
        route->at = copy.at;
        route->straight.hops = copy.straight.hops;
        route->straight.port = copy.straight.port;
        route->straight.stride = copy.straight.stride;
        return *channel != CHANNEL_NONE;
    }
    uint32_t dimension = (uint32_t)__builtin_ctz(route->at ^ route->to);
    *channel = route->at * route->network->dimensions + dimension;
    route->at ^= UINT32_C(1) << dimension;
    return true;
}

static inline bool route_crosses(Route route, ChannelId channel) {
    for (ChannelId hop; route_next(&route, &hop);)
        if (hop == channel)
            return true;
    return false;
}

/* For the files that implement a kind of network. */

struct NetworkMethods {
    bool (*has_channel)(const Network *network, ChannelId channel);
    VertexId (*channel_from)(const Network *network, ChannelId channel);
    VertexId (*channel_to)(const Network *network, ChannelId channel);
    uint32_t (*channel_dimension)(const Network *network, ChannelId channel);
    ChannelId (*channel_between)(const Network *network, VertexId from, VertexId to);
    uint32_t (*channels_of)(const Network *network, VertexId vertex, ChannelId *channels);
    uint32_t (*hops)(const Network *network, NodeId from, NodeId to);
    ChannelId (*step)(Route *route); /* moves route->at on; CHANNEL_NONE if there is no route */
    void (*free_shape)(void *shape); /* it accepts a shape that is only partly filled in */
};

/* A network with one user, a zeroed shape of that size, and no nodes. */
Network *network_new(const NetworkMethods *methods, size_t shape_size, const char *spec,
                     Error *error);

/* Always false. It is a usage error that names the limit on nodes. */
bool network_fail_too_large(Error *error);

/* Reads up to `most` whole numbers of 1 or more, separated by commas or by x. Returns how many it
 * found, which may be more than `most`, or 0 if the text is anything else. */
size_t network_parse_sizes(Span text, uint64_t *sizes, size_t most);

#endif
