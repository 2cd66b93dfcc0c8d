#include "network/fabric.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    Cable *cables;
    uint32_t *first;     /* vertex v has outgoing[first[v]] up to outgoing[first[v + 1]] */
    ChannelId *outgoing; /* sorted by source, then by destination, then by number */
    uint32_t *levels;    /* by vertex */
    const char *const *level_names;
    Router router;
} Fabric;

static const Fabric *fabric_of(const Network *network) {
    return network->shape;
}

static bool has_channel(const Network *network, ChannelId channel) {
    (void)network, (void)channel;
    return true;
}

static VertexId channel_from(const Network *network, ChannelId channel) {
    return fabric_of(network)->cables[channel / 2].ends[channel % 2];
}

static VertexId channel_to(const Network *network, ChannelId channel) {
    return channel_from(network, fabric_reverse(channel));
}

static uint32_t channel_level(const Network *network, ChannelId channel) {
    return fabric_of(network)->cables[channel / 2].level;
}

const ChannelId *fabric_channels_of(const Network *network, VertexId vertex, uint32_t *count) {
    const Fabric *fabric = fabric_of(network);
    *count = fabric->first[vertex + 1] - fabric->first[vertex];
    return fabric->outgoing + fabric->first[vertex];
}

static ChannelId channel_between(const Network *network, VertexId from, VertexId to) {
    uint32_t count, low = 0;
    const ChannelId *channels = fabric_channels_of(network, from, &count);
    for (uint32_t high = count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (channel_to(network, channels[middle]) < to)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && channel_to(network, channels[low]) == to ? channels[low] : CHANNEL_NONE;
}

static uint32_t channels_of(const Network *network, VertexId vertex, ChannelId *channels) {
    uint32_t count;
    const ChannelId *own = fabric_channels_of(network, vertex, &count);
    memcpy(channels, own, count * sizeof *own);
    return count;
}

static ChannelId step(Route *route) {
    const Router *router = fabric_router(route->network);
    ChannelId channel = router->next(router->state, route->from, route->at, route->to);
    if (channel != CHANNEL_NONE)
        route->at = channel_to(route->network, channel);
    return channel;
}

static uint32_t count_hops(const Network *network, NodeId from, NodeId to) {
    uint32_t hops = 0;
    for (Route route = route_between(network, from, to);
         route.at != to && step(&route) != CHANNEL_NONE;)
        hops++;
    return hops;
}

static void free_fabric(void *shape) {
    Fabric *fabric = shape;
    if (fabric->router.free)
        fabric->router.free(fabric->router.state);
    free(fabric->cables);
    free(fabric->first);
    free(fabric->outgoing);
    free(fabric->levels);
    free(fabric);
}

static const NetworkMethods methods = {
    .has_channel = has_channel,
    .channel_from = channel_from,
    .channel_to = channel_to,
    .channel_dimension = channel_level,
    .channel_between = channel_between,
    .channels_of = channels_of,
    .hops = count_hops,
    .step = step,
    .free_shape = free_fabric,
};

bool network_is_fabric(const Network *network) {
    return network->methods == &methods;
}

const Router *fabric_router(const Network *network) {
    return &fabric_of(network)->router;
}

void fabric_set_router(Network *network, Router router) {
    Fabric *fabric = network->shape;
    fabric->router = router;
}

uint32_t fabric_vertex_level(const Network *network, VertexId vertex) {
    return fabric_of(network)->levels[vertex];
}

ChannelDirection fabric_direction(const Network *network, ChannelId channel) {
    uint32_t from = fabric_vertex_level(network, channel_from(network, channel));
    uint32_t to = fabric_vertex_level(network, channel_to(network, channel));
    return from < to ? DIRECTION_UP : from > to ? DIRECTION_DOWN : DIRECTION_ACROSS;
}

ShortText fabric_level_name(const Network *network, uint32_t level) {
    const char *const *names = fabric_of(network)->level_names;
    ShortText name;
    if (names || level == 0)
        snprintf(name.text, sizeof name.text, "%s", names ? names[level] : "host links");
    else
        snprintf(name.text, sizeof name.text, "level %u links", level);
    return name;
}

bool fabric_check_size(uint64_t nodes, uint64_t switches, uint64_t cables, Error *error) {
    if (nodes > NETWORK_MOST_NODES)
        return network_fail_too_large(error);
    if (switches > FABRIC_MOST_SWITCHES)
        return FAIL_USAGE(error, "a network has at most 1,048,576 (2^20) switches");
    return cables <= FABRIC_MOST_CABLES ||
           FAIL_USAGE(error, "a network with switches has at most 8,388,608 (2^23) cables");
}

/* Two counting sorts. The first groups the channels by source. Reversing those gives the channels
 * in order of destination, and the second groups them by source again. */
static bool list_outgoing(Network *network, Fabric *fabric, Error *error) {
    uint32_t vertices = network_vertex_count(network), channels = network->channel_count;
    fabric->first = memory_new((size_t)vertices + 1, sizeof *fabric->first, error);
    fabric->outgoing = memory_new(channels, sizeof *fabric->outgoing, error);
    uint32_t *next = memory_new(vertices, sizeof *next, error);
    ChannelId *by_source = memory_new(channels, sizeof *by_source, error);
    bool ok = fabric->first && fabric->outgoing && next && by_source;
    if (ok) {
        for (ChannelId channel = 0; channel < channels; channel++)
            fabric->first[channel_from(network, channel) + 1]++;
        for (VertexId vertex = 0; vertex < vertices; vertex++) {
            network->most_degree = GREATER(network->most_degree, fabric->first[vertex + 1]);
            fabric->first[vertex + 1] += fabric->first[vertex];
        }
        memcpy(next, fabric->first, vertices * sizeof *next);
        for (ChannelId channel = 0; channel < channels; channel++)
            by_source[next[channel_from(network, channel)]++] = channel;
        memcpy(next, fabric->first, vertices * sizeof *next);
        for (uint32_t i = 0; i < channels; i++)
            fabric->outgoing[next[channel_to(network, by_source[i])]++] =
                fabric_reverse(by_source[i]);
    }
    free(next);
    free(by_source);
    return ok;
}

/* A breadth-first search from all nodes at once. */
static bool find_levels(const Network *network, Fabric *fabric, Error *error) {
    uint32_t vertices = network_vertex_count(network), queued = 0;
    fabric->levels = memory_new(vertices, sizeof *fabric->levels, error);
    VertexId *queue = fabric->levels ? memory_new(vertices, sizeof *queue, error) : NULL;
    if (!queue)
        return false;
    for (; queued < network->node_count; queued++)
        queue[queued] = queued;
    for (uint32_t taken = 0, count; taken < queued; taken++) {
        const ChannelId *channels = fabric_channels_of(network, queue[taken], &count);
        for (uint32_t i = 0; i < count; i++) {
            VertexId next = channel_to(network, channels[i]);
            if (next >= network->node_count && fabric->levels[next] == 0) {
                fabric->levels[next] = fabric->levels[queue[taken]] + 1;
                queue[queued++] = next;
            }
        }
    }
    for (VertexId vertex = network->node_count; vertex < vertices; vertex++)
        fabric->levels[vertex] = GREATER(fabric->levels[vertex], 1);
    free(queue);
    return true;
}

/* Gives the cables their levels, and the channels their capacities. */
static bool finish_cables(Network *network, Fabric *fabric, Error *error) {
    bool uniform = true;
    for (uint32_t i = 0; i < network->channel_count / 2; i++) {
        Cable *cable = &fabric->cables[i];
        if (!fabric->level_names)
            cable->level = LESSER(fabric->levels[cable->ends[0]], fabric->levels[cable->ends[1]]);
        cable->level = LESSER(cable->level, NETWORK_MOST_DIMENSIONS - 1U);
        network->dimensions = GREATER(network->dimensions, cable->level + 1);
        cable->capacity = cable->capacity > 0 ? cable->capacity : 1;
        uniform = uniform && cable->capacity == 1;
    }
    if (uniform)
        return true;
    network->capacities = memory_new(network->channel_count, sizeof(float), error);
    for (ChannelId channel = 0; network->capacities && channel < network->channel_count; channel++)
        network->capacities[channel] = fabric->cables[channel / 2].capacity;
    return network->capacities != NULL;
}

Network *fabric_new(const FabricPlan *plan, Error *error) {
    Network *network =
        fabric_check_size(plan->node_count, plan->switch_count, plan->cable_count, error)
            ? network_new(&methods, sizeof(Fabric), plan->spec, error)
            : NULL;
    if (!network) {
        free(plan->cables);
        return NULL;
    }
    Fabric *fabric = network->shape;
    *fabric = (Fabric){.cables = plan->cables, .level_names = plan->level_names};
    network->node_count = plan->node_count;
    network->switch_count = plan->switch_count;
    network->channel_slots = network->channel_count = 2 * (uint32_t)plan->cable_count;
    if (!list_outgoing(network, fabric, error) || !find_levels(network, fabric, error) ||
        !finish_cables(network, fabric, error)) {
        network_release(network);
        return NULL;
    }
    network->key = XXH3_64bits_withSeed(plan->cables, plan->cable_count * sizeof(Cable),
                                        (uint64_t)plan->node_count << 32 | plan->switch_count);
    return network;
}
