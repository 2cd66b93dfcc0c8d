#include "network/network.h"

#include "base/minmax.h"

#include <stdio.h>

enum { GRID_MOST_DIMENSIONS = 6 };

static const char *const topology_names[] = {"hypercube", "torus", "mesh"};

/* A ring of two has one link, as a row of a mesh does. */
static bool wraps(const Network *network, uint32_t dimension) {
    return network->topology == TOPOLOGY_TORUS && network->size[dimension] > 2;
}

/* Fills in what follows from the topology and the sizes. */
static void derive(Network *network) {
    bool cube = network->topology == TOPOLOGY_HYPERCUBE;
    network->node_count = 1;
    for (uint32_t d = 0; d < network->dimensions; d++) {
        network->stride[d] = network->node_count;
        network->node_count *= network->size[d];
    }
    network->ports = network->dimensions * (cube ? 1 : 2);
    network->channel_slots = network->node_count * network->ports;
    network->channel_count = 0;
    for (uint32_t d = 0; d < network->dimensions; d++) {
        uint32_t size = network->size[d];
        uint32_t links = wraps(network, d) ? size : size - 1;
        network->channel_count += 2 * links * (network->node_count / size);
    }
}

Network network_hypercube(uint32_t dimensions) {
    Network network = {.topology = TOPOLOGY_HYPERCUBE,
                       .dimensions = LESSER(dimensions, (uint32_t)NETWORK_MOST_DIMENSIONS)};
    for (uint32_t d = 0; d < network.dimensions; d++)
        network.size[d] = 2;
    derive(&network);
    return network;
}

uint32_t network_cube_dimensions(uint32_t least_nodes) {
    uint32_t dimensions = 0;
    while ((UINT64_C(1) << dimensions) < least_nodes)
        dimensions++;
    return dimensions;
}

static bool fail_too_large(Error *error) {
    return FAIL_USAGE(error, "a network has at most 1,048,576 (2^20) nodes");
}

bool network_check_cube(uint64_t dimensions, Error *error) {
    return dimensions <= NETWORK_MOST_DIMENSIONS || fail_too_large(error);
}

static bool parse_cube(Span sizes, uint32_t least_nodes, Network *network, Error *error) {
    int64_t dimensions = network_cube_dimensions(least_nodes);
    if (sizes.start && !number_parse_integer(sizes, 0, INT64_MAX, &dimensions))
        return FAIL_USAGE(error, "'%.*s' is not a dimension; write, say, hypercube:4",
                          SPAN_SHOWN(sizes));
    if (!network_check_cube((uint64_t)dimensions, error))
        return false;
    *network = network_hypercube((uint32_t)dimensions);
    return true;
}

/* Takes the text up to the next x, X, multiplication sign or comma. Returns whether one came. */
static bool take_size(Span *rest, Span *size) {
    *size = (Span){rest->start, 0};
    while (rest->length > 0) {
        uint32_t character = utf8_next(rest);
        if (character == 'x' || character == 'X' || character == 0xd7 || character == ',')
            return true;
        size->length = (size_t)(rest->start - size->start);
    }
    return false;
}

static bool parse_grid(Topology topology, Span sizes, Network *network, Error *error) {
    const char *name = topology_names[topology];
    Network grid = {.topology = topology};
    int64_t nodes = 1;
    for (bool more = true; more;) {
        Span text;
        int64_t size;
        more = take_size(&sizes, &text);
        if (text.length == 0 || !number_parse_integer(span_trim(text), 1, INT64_MAX, &size))
            return FAIL_USAGE(error, "a %s needs sizes of 1 or more, as in %s:4x4x2", name, name);
        if (grid.dimensions == GRID_MOST_DIMENSIONS)
            return FAIL_USAGE(error, "a %s has at most %d dimensions", name, GRID_MOST_DIMENSIONS);
        if (size > NETWORK_MOST_NODES / nodes)
            return fail_too_large(error);
        nodes *= size;
        grid.size[grid.dimensions++] = (uint32_t)size;
    }
    derive(&grid);
    *network = grid;
    return true;
}

bool network_parse(const char *spec, uint32_t least_nodes, Network *network, Error *error) {
    Span name = span_trim(span_of(spec));
    Span sizes = {NULL, 0};
    for (size_t i = 0; i < name.length; i++) {
        if (name.start[i] == ':') {
            sizes = span_trim((Span){name.start + i + 1, name.length - i - 1});
            name = span_trim((Span){name.start, i});
            break;
        }
    }
    if (span_is(name, "hypercube") || (name.length == 0 && !sizes.start))
        return parse_cube(sizes, least_nodes, network, error);
    if (span_is(name, "torus"))
        return parse_grid(TOPOLOGY_TORUS, sizes, network, error);
    if (span_is(name, "mesh"))
        return parse_grid(TOPOLOGY_MESH, sizes, network, error);
    return FAIL_USAGE(error,
                      "unknown topology '%.*s'; choose from hypercube, hypercube:D, "
                      "torus:AxB... and mesh:AxB...",
                      SPAN_SHOWN(name));
}

static void append_sizes(const Network *network, const char *times, ShortText *out) {
    for (uint32_t d = 0; d < network->dimensions; d++)
        text_append(out->text, sizeof out->text, "%s%u", d ? times : "", network->size[d]);
}

ShortText network_spec(const Network *network) {
    ShortText out;
    snprintf(out.text, sizeof out.text, "%s:", topology_names[network->topology]);
    if (network->topology == TOPOLOGY_HYPERCUBE)
        text_append(out.text, sizeof out.text, "%u", network->dimensions);
    else
        append_sizes(network, "x", &out);
    return out;
}

ShortText network_title(const Network *network) {
    ShortText out = {""};
    if (network->topology == TOPOLOGY_HYPERCUBE) {
        snprintf(out.text, sizeof out.text, "%u-cube", network->dimensions);
        return out;
    }
    append_sizes(network, "×", &out);
    text_append(out.text, sizeof out.text, "%s %s", network->dimensions == 1 ? "-node" : "",
                topology_names[network->topology]);
    return out;
}

uint32_t network_coordinate(const Network *network, NodeId node, uint32_t dimension) {
    return node / network->stride[dimension] % network->size[dimension];
}

NodeId network_channel_from(const Network *network, ChannelId channel) {
    return channel / network->ports;
}

uint32_t network_channel_dimension(const Network *network, ChannelId channel) {
    uint32_t port = channel % network->ports;
    return network->topology == TOPOLOGY_HYPERCUBE ? port : port / 2;
}

/* Whether a channel of a torus or a mesh leaves the last node of its row in its direction. */
static bool leaves_edge(const Network *network, ChannelId channel) {
    uint32_t dimension = network_channel_dimension(network, channel);
    uint32_t at = network_coordinate(network, network_channel_from(network, channel), dimension);
    return at == (channel % 2 ? 0 : network->size[dimension] - 1);
}

bool network_has_channel(const Network *network, ChannelId channel) {
    if (channel >= network->channel_slots)
        return false;
    return network->topology == TOPOLOGY_HYPERCUBE ||
           wraps(network, network_channel_dimension(network, channel)) ||
           !leaves_edge(network, channel);
}

NodeId network_channel_to(const Network *network, ChannelId channel) {
    NodeId from = network_channel_from(network, channel);
    uint32_t dimension = network_channel_dimension(network, channel);
    uint32_t stride = network->stride[dimension];
    if (network->topology == TOPOLOGY_HYPERCUBE)
        return from ^ stride;
    bool down = channel % 2;
    if (!leaves_edge(network, channel))
        return down ? from - stride : from + stride;
    uint32_t across = stride * (network->size[dimension] - 1);
    return down ? from + across : from - across;
}

ChannelId network_channel_between(const Network *network, NodeId from, NodeId to) {
    if (from >= network->node_count || to >= network->node_count)
        return CHANNEL_NONE;
    Route route = {network, from, to};
    ChannelId channel;
    return route_next(&route, &channel) && route.at == to ? channel : CHANNEL_NONE;
}

uint32_t network_channels_of(const Network *network, NodeId node,
                             ChannelId channels[NETWORK_MOST_DIMENSIONS]) {
    NodeId ends[NETWORK_MOST_DIMENSIONS];
    uint32_t count = 0;
    for (uint32_t port = 0; port < network->ports; port++) {
        ChannelId channel = node * network->ports + port;
        if (!network_has_channel(network, channel))
            continue;
        NodeId end = network_channel_to(network, channel);
        uint32_t place = count++;
        for (; place > 0 && ends[place - 1] > end; place--) {
            ends[place] = ends[place - 1];
            channels[place] = channels[place - 1];
        }
        ends[place] = end;
        channels[place] = channel;
    }
    return count;
}

uint32_t network_hops(const Network *network, NodeId from, NodeId to) {
    if (network->topology == TOPOLOGY_HYPERCUBE)
        return (uint32_t)__builtin_popcount(from ^ to);
    uint32_t hops = 0;
    for (uint32_t d = 0; d < network->dimensions; d++) {
        uint32_t a = network_coordinate(network, from, d), b = network_coordinate(network, to, d);
        uint32_t direct = a < b ? b - a : a - b;
        hops += wraps(network, d) ? LESSER(direct, network->size[d] - direct) : direct;
    }
    return hops;
}

/* A tie can only arise at a route's first step along a ring, so the start need not be stored. */
static bool goes_down(const Network *network, uint32_t dimension, uint32_t at, uint32_t to) {
    if (!wraps(network, dimension))
        return to < at;
    uint32_t size = network->size[dimension];
    uint32_t upwards = to > at ? to - at : to + size - at;
    return 2 * upwards == size ? 2 * at == size : 2 * upwards > size;
}

ChannelId route_step_grid(Route *route) {
    const Network *network = route->network;
    uint32_t dimension = 0;
    NodeId at = route->at, to = route->to;
    while (dimension + 1 < network->dimensions &&
           at % network->size[dimension] == to % network->size[dimension]) {
        at /= network->size[dimension];
        to /= network->size[dimension];
        dimension++;
    }
    uint32_t size = network->size[dimension];
    at %= size;
    bool down = goes_down(network, dimension, at, to % size);
    uint32_t next = down ? (at == 0 ? size : at) - 1 : (at + 1 == size ? 0 : at + 1);
    ChannelId channel = route->at * network->ports + 2 * dimension + down;
    route->at += (next - at) * network->stride[dimension];
    return channel;
}
