#include "views/network/fabric_map.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/topologies/dragonfly.h"

#include <stdlib.h>

enum { POD_LEVEL = 2, MOST_SORTING_LEVELS = 8 };

/* What can be drawn as lines at all, and what reads better so than as matrices. */
enum { MOST_LINES = 4096, MOST_TREE_LEAVES = 128 };
enum { BEST_LINES = 160, BEST_LEAVES = 32, BEST_HOSTS = 400 };

static uint32_t level_of(const FabricMap *map, VertexId vertex) {
    return fabric_vertex_level(map->network, vertex);
}

uint32_t fabric_map_hosts(const FabricMap *map, VertexId leaf, ChannelId *channels) {
    uint32_t count, found = 0;
    const ChannelId *own = fabric_channels_of(map->network, leaf, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (network_channel_to(map->network, own[i]) >= map->network->node_count)
            break;
        if (channels && part_has_channel(map->part, own[i]))
            channels[found] = own[i];
        found += part_has_channel(map->part, own[i]);
    }
    return found;
}

static void survey_vertex(FabricMap *map, VertexId vertex) {
    uint32_t count, links = 0, parents = 0, level = level_of(map, vertex);
    const ChannelId *own = fabric_channels_of(map->network, vertex, &count);
    VertexId last = vertex;
    for (uint32_t i = 0; i < count; i++) {
        if (!part_has_channel(map->part, own[i]))
            continue;
        VertexId peer = network_channel_to(map->network, own[i]);
        links++;
        parents += level_of(map, peer) > level && peer != last;
        last = peer;
        map->switch_links += level > 0 && peer > vertex;
        map->links_across |= level > 0 && level_of(map, peer) == level;
        map->layered &= level > 0 || level_of(map, peer) > 0;
    }
    map->height = GREATER(map->height, level);
    if (level > 0) {
        map->several_parents |= parents > 1;
        map->most_hosts = GREATER(map->most_hosts, fabric_map_hosts(map, vertex, NULL));
        return;
    }
    map->host_count++;
    map->several_links |= links > 1;
    map->layered &= links > 0;
}

static void list_switches(FabricMap *map) {
    const Network *network = map->network;
    for (VertexId vertex = network->node_count; vertex < network_vertex_count(network); vertex++)
        if (part_has_vertex(map->part, vertex))
            map->places[vertex] = map->first[level_of(map, vertex) + 1]++;
    for (uint32_t level = 1; level <= map->height; level++)
        map->first[level + 1] += map->first[level];
    for (VertexId vertex = network->node_count; vertex < network_vertex_count(network); vertex++)
        if (part_has_vertex(map->part, vertex)) {
            map->places[vertex] += map->first[level_of(map, vertex)];
            map->switches[map->places[vertex]] = vertex;
        }
    map->leaf_count = map->first[2];
}

typedef struct {
    double key;
    uint32_t place;
    VertexId vertex;
} SortedSwitch;

static int compare_switches(const void *one, const void *other) {
    const SortedSwitch *a = one, *b = other;
    return a->key != b->key ? COMPARED(a->key, b->key) : COMPARED(a->place, b->place);
}

/* Sorts a level by the keys in `sorted`, which is indexed like map->switches. */
static void sort_level(FabricMap *map, uint32_t level, SortedSwitch *sorted) {
    uint32_t first = map->first[level], end = map->first[level + 1];
    for (uint32_t i = first; i < end; i++)
        sorted[i] = (SortedSwitch){sorted[i].key, i, map->switches[i]};
    qsort(sorted + first, end - first, sizeof *sorted, compare_switches);
    for (uint32_t i = first; i < end; i++) {
        map->switches[i] = sorted[i].vertex;
        map->places[sorted[i].vertex] = i;
    }
}

static VertexId find_root(VertexId *roots, VertexId vertex) {
    while (roots[vertex] != vertex)
        vertex = roots[vertex] = roots[roots[vertex]];
    return vertex;
}

/* Joins the sets of a level's switches with those of their neighbours that are no higher. A set's
 * root is its first switch. */
static void join_level(const FabricMap *map, uint32_t level, VertexId *roots) {
    for (uint32_t i = map->first[level]; i < map->first[level + 1]; i++) {
        uint32_t count;
        const ChannelId *own = fabric_channels_of(map->network, map->switches[i], &count);
        for (uint32_t k = 0; k < count; k++) {
            VertexId peer = network_channel_to(map->network, own[k]);
            if (!part_has_channel(map->part, own[k]) || level_of(map, peer) == 0 ||
                level_of(map, peer) > level)
                continue;
            VertexId one = find_root(roots, map->switches[i]), other = find_root(roots, peer);
            if (map->places[one] < map->places[other])
                roots[other] = one;
            else
                roots[one] = other;
        }
    }
}

/* Puts the leaves of each subtree side by side, and leaves each pod's root in `pods`. */
static void sort_leaves(FabricMap *map, VertexId *roots, SortedSwitch *sorted) {
    for (uint32_t i = 0; i < map->first[map->height + 1]; i++)
        roots[map->switches[i]] = map->switches[i];
    for (uint32_t level = 1; level <= LESSER(map->height, MOST_SORTING_LEVELS); level++) {
        join_level(map, level, roots);
        for (uint32_t i = 0; level <= POD_LEVEL && i < map->first[level + 1]; i++)
            map->pods[map->switches[i]] = find_root(roots, map->switches[i]);
        for (uint32_t i = 0; i < map->leaf_count; i++)
            sorted[i].key = map->places[find_root(roots, map->switches[i])];
        sort_level(map, 1, sorted);
    }
}

/* `numbers` is working memory, by vertex. */
static void number_pods(FabricMap *map, uint32_t *numbers) {
    uint32_t end = map->first[LESSER(map->height, POD_LEVEL) + 1];
    for (uint32_t i = 0; i < end; i++)
        numbers[map->switches[i]] = UINT32_MAX;
    for (uint32_t i = 0; i < end; i++) {
        uint32_t *pod = &map->pods[map->switches[i]];
        if (numbers[*pod] == UINT32_MAX)
            numbers[*pod] = map->pod_count++;
        *pod = numbers[*pod];
    }
}

/* Each switch goes over the middle of its children. One that is above the pods joins that of its
 * children's pods which has the fewest so far. `counts` is working memory, by pod. */
static void sort_over_children(FabricMap *map, uint32_t level, SortedSwitch *sorted,
                               uint32_t *counts) {
    for (uint32_t pod = 0; pod < map->pod_count; pod++)
        counts[pod] = 0;
    for (uint32_t i = map->first[level]; i < map->first[level + 1]; i++) {
        uint32_t count, children = 0, pod = 0;
        const ChannelId *own = fabric_channels_of(map->network, map->switches[i], &count);
        double low = 0, high = 0;
        for (uint32_t k = 0; k < count; k++) {
            VertexId child = network_channel_to(map->network, own[k]);
            if (!part_has_channel(map->part, own[k]) || level_of(map, child) >= level)
                continue;
            if (!children || counts[map->pods[child]] < counts[pod])
                pod = map->pods[child];
            low = children++ ? LESSER(low, map->places[child]) : map->places[child];
            high = GREATER(high, map->places[child]);
        }
        sorted[i].key = (low + high) / 2;
        counts[pod]++;
        if (level > POD_LEVEL)
            map->pods[map->switches[i]] = pod;
    }
    sort_level(map, level, sorted);
}

bool fabric_map_build(const Network *network, const NetworkPart *part, FabricMap *map,
                      Error *error) {
    uint32_t vertices = network_vertex_count(network);
    *map = (FabricMap){network, part, .layered = true};
    for (VertexId vertex = 0; vertex < vertices; vertex++)
        if (part_has_vertex(part, vertex))
            survey_vertex(map, vertex);
    map->switches = memory_new(network->switch_count, sizeof *map->switches, error);
    map->first = memory_new((size_t)map->height + 3, sizeof *map->first, error);
    map->places = memory_new(vertices, sizeof *map->places, error);
    map->pods = memory_new(vertices, sizeof *map->pods, error);
    uint32_t *work = memory_new(vertices, sizeof *work, error);
    SortedSwitch *sorted = memory_new(network->switch_count, sizeof *sorted, error);
    bool ok = map->switches && map->first && map->places && map->pods && work && sorted;
    if (ok) {
        list_switches(map);
        sort_leaves(map, work, sorted);
        number_pods(map, work);
        for (uint32_t level = 2; level <= map->height; level++)
            sort_over_children(map, level, sorted, work);
    }
    free(work);
    free(sorted);
    return ok;
}

void fabric_map_free(FabricMap *map) {
    free(map->switches);
    free(map->first);
    free(map->places);
    free(map->pods);
}

bool fabric_map_fits_lines(const FabricMap *map) {
    return map->switch_links <= MOST_LINES;
}

bool fabric_map_is_small_tree(const FabricMap *map) {
    return map->layered && !map->links_across && map->leaf_count <= MOST_TREE_LEAVES &&
           fabric_map_fits_lines(map);
}

const char *suitable_view_name(const Network *network, const NetworkPart *part) {
    if (!network_is_fabric(network))
        return "torus";
    if (network_dragonfly(network))
        return "groups";
    FabricMap map;
    Error ignored; /* drawing will fail in the same way, and say why */
    const char *name = "levels";
    if (fabric_map_build(network, part, &map, &ignored) && map.layered) {
        if (map.switch_links > BEST_LINES || map.leaf_count > BEST_LEAVES ||
            map.host_count > BEST_HOSTS)
            name = "pods";
        else if (fabric_map_is_small_tree(&map))
            name = "tree";
    }
    fabric_map_free(&map);
    return name;
}
