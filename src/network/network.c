#include "network/network.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Network *network_new(const NetworkMethods *methods, size_t shape_size, const char *spec,
                     Error *error) {
    Network *network = memory_new(1, sizeof *network, error);
    if (!network)
        return NULL;
    network->methods = methods;
    network->users = 1;
    network->shape = memory_new(1, shape_size, error);
    if (network->shape && memory_replace_text(&network->spec, spec, error))
        return network;
    network_release(network);
    return NULL;
}

const Network *network_retain(const Network *network) {
    if (network)
        atomic_fetch_add(&((Network *)network)->users, 1);
    return network;
}

void network_release(const Network *network) {
    Network *self = (Network *)network;
    if (!self || atomic_fetch_sub(&self->users, 1) > 1)
        return;
    for (VertexId vertex = 0; self->names && vertex < network_vertex_count(self); vertex++)
        free(self->names[vertex]);
    free(self->names);
    if (self->shape)
        self->methods->free_shape(self->shape);
    free(self->capacities);
    free(self->spec);
    free(self);
}

bool network_fail_too_large(Error *error) {
    return FAIL_USAGE(error, "a network has at most 1,048,576 (2^20) nodes");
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

size_t network_parse_sizes(Span text, uint64_t *sizes, size_t most) {
    size_t count = 0;
    for (bool more = true; more; count++) {
        Span digits;
        int64_t size;
        more = take_size(&text, &digits);
        if (digits.length == 0 || !number_parse_integer(span_trim(digits), 1, INT64_MAX, &size))
            return 0;
        if (count < most)
            sizes[count] = (uint64_t)size;
    }
    return count;
}

VertexName network_name(const Network *network, VertexId vertex) {
    VertexName name;
    if (network->names && network->names[vertex])
        snprintf(name.text, sizeof name.text, "%s", network->names[vertex]);
    else
        snprintf(name.text, sizeof name.text, "%u", vertex);
    return name;
}

bool network_set_name(Network *network, VertexId vertex, Span name, Error *error) {
    if (name.length >= VERTEX_NAME_SIZE)
        return FAIL(error, "the name '%.40s...' is longer than %d bytes", name.start,
                    VERTEX_NAME_SIZE - 1);
    if (!network->names)
        network->names = memory_new(network_vertex_count(network), sizeof(char *), error);
    char *copy = network->names ? memory_new(name.length + 1, 1, error) : NULL;
    if (!copy)
        return false;
    memcpy(copy, name.start, name.length);
    free(network->names[vertex]);
    network->names[vertex] = copy;
    return true;
}

bool network_has_channel(const Network *network, ChannelId channel) {
    return channel < network->channel_slots && network->methods->has_channel(network, channel);
}

VertexId network_channel_from(const Network *network, ChannelId channel) {
    return network->methods->channel_from(network, channel);
}

VertexId network_channel_to(const Network *network, ChannelId channel) {
    return network->methods->channel_to(network, channel);
}

uint32_t network_channel_dimension(const Network *network, ChannelId channel) {
    return network->methods->channel_dimension(network, channel);
}

ChannelId network_channel_between(const Network *network, VertexId from, VertexId to) {
    if (from >= network_vertex_count(network) || to >= network_vertex_count(network))
        return CHANNEL_NONE;
    return network->methods->channel_between(network, from, to);
}

uint32_t network_channels_of(const Network *network, VertexId vertex, ChannelId *channels) {
    return network->methods->channels_of(network, vertex, channels);
}

uint32_t network_hops(const Network *network, NodeId from, NodeId to) {
    if (network->is_hypercube)
        return (uint32_t)__builtin_popcount(from ^ to);
    return network->methods->hops(network, from, to);
}

ChannelId route_step(Route *route) {
    return route->network->methods->step(route);
}
