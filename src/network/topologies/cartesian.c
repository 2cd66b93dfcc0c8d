/* A channel's number is its source node times the ports per node, plus its port. On a hypercube the
 * port is the dimension; elsewhere it is twice the dimension, plus 1 going down. The numbers off
 * the edge of a mesh, and those of the second link of a ring of two, name no channel. */
#include "network/topologies/cartesian.h"

#include "base/minmax.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { TORUS_MOST_DIMENSIONS = 6 };

typedef struct {
    bool is_torus;
    uint32_t ports;
    uint32_t size[NETWORK_MOST_DIMENSIONS], stride[NETWORK_MOST_DIMENSIONS];
} Cartesian;

static const Cartesian *shape_of(const Network *network) {
    return network->shape;
}

uint32_t cartesian_size(const Network *network, uint32_t dimension) {
    return shape_of(network)->size[dimension];
}

uint32_t cartesian_stride(const Network *network, uint32_t dimension) {
    return shape_of(network)->stride[dimension];
}

uint32_t cartesian_coordinate(const Network *network, NodeId node, uint32_t dimension) {
    return node / cartesian_stride(network, dimension) % cartesian_size(network, dimension);
}

bool cartesian_wraps(const Network *network, uint32_t dimension) {
    return shape_of(network)->is_torus && cartesian_size(network, dimension) > 2;
}

static VertexId channel_from(const Network *network, ChannelId channel) {
    return channel / shape_of(network)->ports;
}

static uint32_t channel_dimension(const Network *network, ChannelId channel) {
    uint32_t port = channel % shape_of(network)->ports;
    return network->is_hypercube ? port : port / 2;
}

/* Whether a channel of a torus or a mesh leaves the last node of its row in its direction. */
static bool leaves_edge(const Network *network, ChannelId channel) {
    uint32_t dimension = channel_dimension(network, channel);
    uint32_t at = cartesian_coordinate(network, channel_from(network, channel), dimension);
    return at == (channel % 2 ? 0 : cartesian_size(network, dimension) - 1);
}

static bool has_channel(const Network *network, ChannelId channel) {
    return network->is_hypercube || cartesian_wraps(network, channel_dimension(network, channel)) ||
           !leaves_edge(network, channel);
}

ChannelId cartesian_channel(const Network *network, NodeId node, uint32_t dimension, bool forward) {
    ChannelId first = node * shape_of(network)->ports;
    if (network->is_hypercube)
        return first + dimension;
    if (cartesian_size(network, dimension) == 2)
        forward = cartesian_coordinate(network, node, dimension) == 0;
    ChannelId channel = first + 2 * dimension + !forward;
    return network_has_channel(network, channel) ? channel : CHANNEL_NONE;
}

static VertexId channel_to(const Network *network, ChannelId channel) {
    NodeId from = channel_from(network, channel);
    uint32_t dimension = channel_dimension(network, channel);
    uint32_t stride = cartesian_stride(network, dimension);
    if (network->is_hypercube)
        return from ^ stride;
    bool down = channel % 2;
    if (!leaves_edge(network, channel))
        return down ? from - stride : from + stride;
    uint32_t across = stride * (cartesian_size(network, dimension) - 1);
    return down ? from + across : from - across;
}

static ChannelId channel_between(const Network *network, VertexId from, VertexId to) {
    Route route = route_between(network, from, to);
    ChannelId channel;
    return route_next(&route, &channel) && route.at == to ? channel : CHANNEL_NONE;
}

static uint32_t channels_of(const Network *network, VertexId node, ChannelId *channels) {
    NodeId ends[NETWORK_MOST_DIMENSIONS];
    uint32_t count = 0, ports = shape_of(network)->ports;
    for (ChannelId channel = node * ports; channel < (node + 1) * ports; channel++) {
        if (!has_channel(network, channel))
            continue;
        NodeId end = channel_to(network, channel);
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

static uint32_t count_hops(const Network *network, NodeId from, NodeId to) {
    uint32_t hops = 0;
    for (uint32_t d = 0; d < network->dimensions; d++) {
        uint32_t a = cartesian_coordinate(network, from, d);
        uint32_t b = cartesian_coordinate(network, to, d);
        uint32_t direct = a < b ? b - a : a - b, around = cartesian_size(network, d) - direct;
        hops += cartesian_wraps(network, d) ? LESSER(direct, around) : direct;
    }
    return hops;
}

/* Both ways round a ring can be equally long only at the first step along it, so the choice does
 * not need to know where the route began. */
static bool goes_down(const Network *network, uint32_t dimension, uint32_t at, uint32_t to) {
    if (!cartesian_wraps(network, dimension))
        return to < at;
    uint32_t size = cartesian_size(network, dimension);
    uint32_t upwards = to > at ? to - at : to + size - at;
    return 2 * upwards == size ? 2 * at == size : 2 * upwards > size;
}

/* On a torus or a mesh. route_next takes a hypercube's steps itself. */
static ChannelId step(Route *route) {
    const Cartesian *shape = shape_of(route->network);
    uint32_t dimension = 0;
    NodeId at = route->at, to = route->to;
    while (dimension + 1 < route->network->dimensions &&
           at % shape->size[dimension] == to % shape->size[dimension]) {
        at /= shape->size[dimension];
        to /= shape->size[dimension];
        dimension++;
    }
    uint32_t size = shape->size[dimension];
    at %= size;
    to %= size;
    bool down = goes_down(route->network, dimension, at, to);
    uint32_t next = down ? (at == 0 ? size : at) - 1 : (at + 1 == size ? 0 : at + 1);
    ChannelId channel = route->at * shape->ports + 2 * dimension + down;
    route->at += (next - at) * shape->stride[dimension];
    route->straight.hops =
        down ? next - (to <= next ? to : 0) : (to >= next ? to : size - 1) - next;
    route->straight.port = 2 * dimension + down;
    route->straight.stride = down ? 0 - shape->stride[dimension] : shape->stride[dimension];
    return channel;
}

static const NetworkMethods methods = {
    .has_channel = has_channel,
    .channel_from = channel_from,
    .channel_to = channel_to,
    .channel_dimension = channel_dimension,
    .channel_between = channel_between,
    .channels_of = channels_of,
    .hops = count_hops,
    .step = step,
    .free_shape = free,
};

bool network_is_cartesian(const Network *network) {
    return network->methods == &methods;
}

/* The kind is the first word of `spec`. The sizes are within the limits. */
static Network *build(const char *spec, const uint64_t *sizes, uint32_t dimensions, Error *error) {
    Network *network = network_new(&methods, sizeof(Cartesian), spec, error);
    if (!network)
        return NULL;
    Cartesian *shape = network->shape;
    network->is_hypercube = span_starts_with(span_of(spec), "hypercube");
    shape->is_torus = span_starts_with(span_of(spec), "torus");
    network->dimensions = dimensions;
    network->node_count = 1;
    for (uint32_t d = 0; d < dimensions; d++) {
        shape->size[d] = (uint32_t)sizes[d];
        shape->stride[d] = network->node_count;
        network->node_count *= shape->size[d];
    }
    network->most_degree = shape->ports = dimensions * (network->is_hypercube ? 1 : 2);
    network->channel_slots = network->node_count * shape->ports;
    for (uint32_t d = 0; d < dimensions; d++) {
        uint32_t links = shape->size[d] - !cartesian_wraps(network, d);
        network->channel_count += 2 * links * (network->node_count / shape->size[d]);
    }
    network->key = XXH3_64bits(spec, strlen(spec));
    return network;
}

uint32_t hypercube_dimensions(uint32_t least_nodes) {
    uint32_t dimensions = 0;
    while ((UINT64_C(1) << dimensions) < least_nodes)
        dimensions++;
    return dimensions;
}

bool hypercube_check(uint64_t dimensions, Error *error) {
    return dimensions <= NETWORK_MOST_DIMENSIONS || network_fail_too_large(error);
}

Network *hypercube_build(Span text, uint32_t least_nodes, Error *error) {
    int64_t dimensions = hypercube_dimensions(least_nodes);
    if (text.start && !number_parse_integer(text, 0, INT64_MAX, &dimensions)) {
        error_set(error, ERROR_USAGE, "'%.*s' is not a dimension; write, say, hypercube:4",
                  SPAN_SHOWN(text));
        return NULL;
    }
    if (!hypercube_check((uint64_t)dimensions, error))
        return NULL;
    uint64_t sizes[NETWORK_MOST_DIMENSIONS];
    for (size_t d = 0; d < NETWORK_MOST_DIMENSIONS; d++)
        sizes[d] = 2;
    ShortText spec;
    snprintf(spec.text, sizeof spec.text, "hypercube:%u", (uint32_t)dimensions);
    Network *network = build(spec.text, sizes, (uint32_t)dimensions, error);
    if (network)
        snprintf(network->title.text, sizeof network->title.text, "%u-cube", network->dimensions);
    return network;
}

static bool check_sizes(const char *kind, const uint64_t *sizes, size_t count, Error *error) {
    if (count == 0)
        return FAIL_USAGE(error, "a %s needs sizes of 1 or more, as in %s:4x4x2", kind, kind);
    if (count > TORUS_MOST_DIMENSIONS)
        return FAIL_USAGE(error, "a %s has at most %d dimensions", kind, TORUS_MOST_DIMENSIONS);
    uint64_t nodes = 1;
    for (size_t d = 0; d < count; nodes *= sizes[d++])
        if (sizes[d] > NETWORK_MOST_NODES / nodes)
            return network_fail_too_large(error);
    return true;
}

static Network *build_from_sizes(const char *kind, Span text, Error *error) {
    uint64_t sizes[TORUS_MOST_DIMENSIONS];
    size_t count = network_parse_sizes(text, sizes, TORUS_MOST_DIMENSIONS);
    if (!check_sizes(kind, sizes, count, error))
        return NULL;
    ShortText spec = {""}, title = {""};
    text_append(spec.text, sizeof spec.text, "%s:", kind);
    for (size_t d = 0; d < count; d++) {
        text_append(spec.text, sizeof spec.text, "%s%u", d ? "x" : "", (uint32_t)sizes[d]);
        text_append(title.text, sizeof title.text, "%s%u", d ? "×" : "", (uint32_t)sizes[d]);
    }
    text_append(title.text, sizeof title.text, "%s %s", count == 1 ? "-node" : "", kind);
    Network *network = build(spec.text, sizes, (uint32_t)count, error);
    if (network)
        network->title = title;
    return network;
}

Network *torus_build(Span sizes, uint32_t least_nodes, Error *error) {
    (void)least_nodes;
    return build_from_sizes("torus", sizes, error);
}

Network *mesh_build(Span sizes, uint32_t least_nodes, Error *error) {
    (void)least_nodes;
    return build_from_sizes("mesh", sizes, error);
}
