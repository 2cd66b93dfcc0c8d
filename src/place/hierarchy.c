#include "place/hierarchy.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/fabric.h"

#include <string.h>

static VertexId find_root(VertexId *parents, VertexId vertex) {
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

static void join_groups(const Network *network, uint32_t link_level, VertexId *groups) {
    for (ChannelId channel = 0; channel < network->channel_slots; channel += 2) {
        if (network_channel_dimension(network, channel) != link_level)
            continue;
        VertexId one = find_root(groups, network_channel_from(network, channel));
        VertexId other = find_root(groups, network_channel_to(network, channel));
        groups[GREATER(one, other)] = LESSER(one, other);
    }
    for (VertexId vertex = 0; vertex < network_vertex_count(network); vertex++)
        groups[vertex] = find_root(groups, vertex);
}

static bool is_divided(const Allocation *allocation, const VertexId *groups) {
    for (uint32_t node = 1; node < allocation->node_count; node++)
        if (groups[allocation->ids[node]] != groups[allocation->ids[0]])
            return true;
    return false;
}

static int compare_keys(const void *a, const void *b) {
    return COMPARED(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* A stable sort by each level in turn. */
static bool order_nodes(const Allocation *allocation, Hierarchy *self, Error *error) {
    uint32_t count = allocation->node_count;
    uint64_t *keys = memory_new(count, sizeof *keys, error);
    self->nodes = keys ? memory_new(count, sizeof *self->nodes, error) : NULL;
    for (uint32_t i = 0; self->nodes && i < count; i++)
        self->nodes[i] = i;
    for (uint32_t level = 1; self->nodes && level < self->level_count; level++) {
        for (uint32_t i = 0; i < count; i++)
            keys[i] = (uint64_t)self->groups[level][allocation->ids[self->nodes[i]]] << 32 | i;
        qsort(keys, count, sizeof *keys, compare_keys);
        for (uint32_t i = 0; i < count; i++)
            keys[i] = self->nodes[(uint32_t)keys[i]];
        for (uint32_t i = 0; i < count; i++)
            self->nodes[i] = (uint32_t)keys[i];
    }
    free(keys);
    return self->nodes != NULL;
}

bool hierarchy_build(const Allocation *allocation, Hierarchy *hierarchy, Error *error) {
    const Network *network = allocation->network;
    uint32_t vertices = network_vertex_count(network);
    uint32_t most_levels = network_is_fabric(network) ? network->dimensions : 1;
    *hierarchy = (Hierarchy){0};
    for (uint32_t level = 0; level < most_levels; level++) {
        VertexId *groups = hierarchy->groups[level] = memory_new(vertices, sizeof *groups, error);
        if (!groups)
            return false;
        for (VertexId vertex = 0; vertex < vertices; vertex++)
            groups[vertex] = level ? hierarchy->groups[level - 1][vertex] : vertex;
        if (level > 0)
            join_groups(network, level - 1, groups);
        if (!is_divided(allocation, groups))
            break;
        hierarchy->level_count++;
    }
    return order_nodes(allocation, hierarchy, error);
}

void hierarchy_free(Hierarchy *hierarchy) {
    for (size_t level = 0; level < COUNT_OF(hierarchy->groups); level++)
        free(hierarchy->groups[level]);
    free(hierarchy->nodes);
    *hierarchy = (Hierarchy){0};
}

/* By vertex, for the lowest of each group: its number in the graph, from 1. The groups that routes
 * cannot reach are left out, as Scotch needs a connected graph. */
static int32_t *number_groups(const Allocation *allocation, const Hierarchy *hierarchy,
                              GroupGraph *graph, Error *error) {
    const Network *network = allocation->network;
    const VertexId *groups = hierarchy->groups[hierarchy->level_count - 1];
    uint32_t vertices = network_vertex_count(network);
    int32_t *numbers = memory_new(vertices, sizeof *numbers, error);
    VertexId *parts = memory_new(vertices, sizeof *parts, error);
    graph->slots = memory_new(vertices, sizeof *graph->slots, error);
    if (!numbers || !parts || !graph->slots) {
        free(numbers);
        free(parts);
        return NULL;
    }
    for (uint32_t i = 0; i < allocation->node_count; i++) {
        int32_t *number = &numbers[groups[allocation->ids[hierarchy->nodes[i]]]];
        *number = *number ? *number : ++graph->count;
        graph->slots[*number - 1] += (int32_t)allocation_slots(allocation, hierarchy->nodes[i]);
    }
    graph->allocated = graph->count;
    if (network_is_fabric(network)) {
        memcpy(parts, groups, vertices * sizeof *parts);
        for (uint32_t level = hierarchy->level_count - 1; level < network->dimensions; level++)
            join_groups(network, level, parts);
    }
    for (VertexId vertex = 0; vertex < vertices; vertex++) {
        if (groups[vertex] != vertex || numbers[vertex] ||
            parts[vertex] != parts[allocation->ids[0]])
            continue;
        graph->slots[graph->count] = 1;
        numbers[vertex] = ++graph->count;
    }
    free(parts);
    return numbers;
}

static bool list_peers(const Network *network, const VertexId *groups, const int32_t *numbers,
                       GroupGraph *graph, Error *error) {
    uint64_t *pairs = memory_new(network->channel_count, sizeof *pairs, error);
    graph->first = memory_new((size_t)graph->count + 1, sizeof *graph->first, error);
    graph->peers = memory_new(network->channel_count, sizeof *graph->peers, error);
    bool ok = pairs && graph->first && graph->peers;
    size_t count = 0, kept = 0;
    for (ChannelId channel = 0; ok && channel < network->channel_slots; channel++) {
        if (!network_has_channel(network, channel))
            continue;
        int32_t from = numbers[groups[network_channel_from(network, channel)]];
        int32_t to = numbers[groups[network_channel_to(network, channel)]];
        if (from != to)
            pairs[count++] = (uint64_t)(from - 1) << 32 | (uint32_t)(to - 1);
    }
    if (ok)
        qsort(pairs, count, sizeof *pairs, compare_keys);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && pairs[i] == pairs[i - 1])
            continue;
        graph->peers[kept++] = (int32_t)(uint32_t)pairs[i];
        graph->first[(pairs[i] >> 32) + 1]++;
    }
    for (int32_t group = 0; ok && group < graph->count; group++)
        graph->first[group + 1] += graph->first[group];
    free(pairs);
    return ok;
}

/* A breadth-first search: whether the other allocated groups are all as far from this one. Both
 * arrays have room for every group. */
static bool is_equidistant_from(const GroupGraph *graph, int32_t start, int32_t *queue,
                                int32_t *depths) {
    int32_t queued = 0, distance = 0;
    memset(depths, 0, (size_t)graph->count * sizeof *depths);
    depths[queue[queued++] = start] = 1;
    for (int32_t taken = 0; taken < queued; taken++) {
        for (int32_t i = graph->first[queue[taken]]; i < graph->first[queue[taken] + 1]; i++) {
            int32_t next = graph->peers[i];
            if (depths[next])
                continue;
            depths[queue[queued++] = next] = depths[queue[taken]] + 1;
            if (next < graph->allocated && distance && depths[next] != distance)
                return false;
            distance = next < graph->allocated ? depths[next] : distance;
        }
    }
    return true;
}

bool group_graph_build(const Allocation *allocation, const Hierarchy *hierarchy, GroupGraph *graph,
                       Error *error) {
    *graph = (GroupGraph){0};
    int32_t *numbers = number_groups(allocation, hierarchy, graph, error);
    int32_t *queue = numbers ? memory_new((size_t)graph->count, sizeof *queue, error) : NULL;
    bool ok =
        queue && list_peers(allocation->network, hierarchy->groups[hierarchy->level_count - 1],
                            numbers, graph, error);
    graph->equidistant = ok && is_equidistant_from(graph, 0, queue, numbers) &&
                         is_equidistant_from(graph, graph->allocated - 1, queue, numbers);
    free(numbers);
    free(queue);
    return ok;
}

void group_graph_free(GroupGraph *graph) {
    free(graph->first);
    free(graph->peers);
    free(graph->slots);
    *graph = (GroupGraph){0};
}
