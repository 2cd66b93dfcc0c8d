#include "network/files/shortest_paths.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "network/fabric.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_DISTANCES = 1 << 28, MOST_STRIDE = 1 << 20 };

/* A relay is a vertex that forwards: a switch, or any node if there are no switches. Relays are
 * numbered from 0. Nodes on the same switches share a row of distances. */
struct ShortestPaths {
    const Network *network;
    VertexId first_relay;
    uint32_t relay_count;

    /* The channels from each vertex to relays, and the relays that they lead to. */
    uint32_t *first_link, *link_relays;
    ChannelId *link_channels;

    uint32_t *rows;    /* by node */
    uint32_t *places;  /* by node: its number if the nodes are counted switch by switch */
    uint32_t *strides; /* by relay: how many ways up there are below it */
    uint32_t *parts;   /* by relay: 1 + the first relay that it is connected to */

    /* By row and relay: the number of relays on the way to the destination, or 0 for no way. */
    uint16_t *distances;
    atomic_bool *ready;   /* by row */
    pthread_mutex_t lock; /* for `queue`, and for rows that are not ready */
    uint32_t *queue;
};

void shortest_paths_free(ShortestPaths *paths) {
    if (!paths)
        return;
    pthread_mutex_destroy(&paths->lock);
    void *arrays[] = {paths->first_link, paths->link_relays, paths->link_channels, paths->rows,
                      paths->places,     paths->strides,     paths->parts,         paths->distances,
                      paths->ready,      paths->queue};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    free(paths);
}

static void list_links(ShortestPaths *paths) {
    const Network *network = paths->network;
    uint32_t links = 0, count;
    for (VertexId vertex = 0; vertex < network_vertex_count(network); vertex++) {
        const ChannelId *channels = fabric_channels_of(network, vertex, &count);
        for (uint32_t i = 0; i < count; i++) {
            VertexId next = network_channel_to(network, channels[i]);
            if (next >= paths->first_relay) {
                paths->link_channels[links] = channels[i];
                paths->link_relays[links++] = next - paths->first_relay;
            }
        }
        paths->first_link[vertex + 1] = links;
    }
}

static bool assign_rows(ShortestPaths *paths, size_t *row_count, Error *error) {
    Map rows = {0};
    bool ok = true;
    for (NodeId node = 0; ok && node < paths->network->node_count; node++) {
        uint64_t key = paths->first_relay ? 0 : node;
        for (uint32_t i = paths->first_link[node];
             paths->first_relay && i < paths->first_link[node + 1]; i++)
            key = map_mix(key + 1) + paths->link_relays[i];
        uint64_t *row = map_insert(&rows, key, error);
        ok = row != NULL;
        if (ok) {
            *row = *row ? *row : rows.count;
            paths->rows[node] = (uint32_t)*row - 1;
        }
    }
    *row_count = rows.count;
    map_free(&rows);
    return ok;
}

/* A counting sort of the nodes by row. `starts` is zeroed, and has one more entry than rows. */
static void assign_places(ShortestPaths *paths, uint32_t *starts, size_t row_count) {
    for (NodeId node = 0; node < paths->network->node_count; node++)
        starts[paths->rows[node] + 1]++;
    for (size_t row = 0; row < row_count; row++)
        starts[row + 1] += starts[row];
    for (NodeId node = 0; node < paths->network->node_count; node++)
        paths->places[node] = starts[paths->rows[node]]++;
}

static uint32_t level_of(const ShortestPaths *paths, uint32_t relay) {
    return fabric_vertex_level(paths->network, paths->first_relay + relay);
}

/* As in D-mod-k, each level chooses by another digit of the destination. Otherwise the choices of
 * two levels would agree, and most of the top switches would stay idle. */
static void assign_strides(ShortestPaths *paths) {
    const uint32_t *first = paths->first_link + paths->first_relay;
    for (uint32_t relay = 0; relay < paths->relay_count; relay++)
        paths->strides[relay] = 1;
    for (uint32_t level = 1; level < paths->network->dimensions; level++)
        for (uint32_t relay = 0; relay < paths->relay_count; relay++) {
            if (level_of(paths, relay) != level)
                continue;
            uint64_t ways = 0;
            for (uint32_t i = first[relay]; i < first[relay + 1]; i++)
                ways += level_of(paths, paths->link_relays[i]) > level;
            uint32_t stride = (uint32_t)LESSER(ways * paths->strides[relay], MOST_STRIDE);
            for (uint32_t i = first[relay]; i < first[relay + 1]; i++) {
                uint32_t above = paths->link_relays[i];
                if (level_of(paths, above) > level)
                    paths->strides[above] = GREATER(paths->strides[above], stride);
            }
        }
}

static void find_parts(ShortestPaths *paths) {
    const uint32_t *first = paths->first_link + paths->first_relay;
    for (uint32_t start = 0; start < paths->relay_count; start++) {
        if (paths->parts[start])
            continue;
        paths->parts[start] = start + 1;
        paths->queue[0] = start;
        for (uint32_t taken = 0, queued = 1; taken < queued; taken++)
            for (uint32_t i = first[paths->queue[taken]]; i < first[paths->queue[taken] + 1]; i++)
                if (!paths->parts[paths->link_relays[i]]) {
                    paths->parts[paths->link_relays[i]] = start + 1;
                    paths->queue[queued++] = paths->link_relays[i];
                }
    }
}

static bool prepare(ShortestPaths *paths, Error *error) {
    const Network *network = paths->network;
    uint32_t **arrays[] = {&paths->first_link, &paths->rows,  &paths->places,
                           &paths->strides,    &paths->parts, &paths->queue};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        *arrays[i] = memory_new(network_vertex_count(network) + 1, sizeof(uint32_t), error);
        if (!*arrays[i])
            return false;
    }
    paths->link_relays = memory_new(network->channel_count, sizeof(uint32_t), error);
    paths->link_channels = memory_new(network->channel_count, sizeof(ChannelId), error);
    if (!paths->link_relays || !paths->link_channels)
        return false;
    list_links(paths);
    size_t row_count;
    if (!assign_rows(paths, &row_count, error))
        return false;
    if ((uint64_t)row_count * paths->relay_count > MOST_DISTANCES ||
        paths->relay_count > UINT16_MAX)
        return FAIL(error, "it is too large to route: the limit is 16,384 switches, or as many "
                           "nodes if there are no switches");
    assign_places(paths, paths->queue, row_count);
    assign_strides(paths);
    find_parts(paths);
    /* The pages of rows that are never used take no memory. */
    paths->distances = memory_new(row_count * paths->relay_count, sizeof(uint16_t), error);
    paths->ready = memory_new(row_count, sizeof *paths->ready, error);
    return paths->distances && paths->ready;
}

ShortestPaths *shortest_paths_new(const Network *network, Error *error) {
    ShortestPaths *paths = memory_new(1, sizeof *paths, error);
    if (!paths)
        return NULL;
    paths->network = network;
    paths->first_relay = network->switch_count ? network->node_count : 0;
    paths->relay_count = network_vertex_count(network) - paths->first_relay;
    pthread_mutex_init(&paths->lock, NULL);
    if (prepare(paths, error))
        return paths;
    shortest_paths_free(paths);
    return NULL;
}

/* A breadth-first search from the destination. */
static void fill_row(ShortestPaths *paths, NodeId to, uint16_t *row) {
    uint32_t queued = 0, taken = 0;
    uint16_t distance = paths->first_relay == 0;
    if (distance)
        row[to] = distance;
    for (VertexId at = to;; at = paths->first_relay + paths->queue[taken++]) {
        distance = at == to ? distance : row[at - paths->first_relay];
        for (uint32_t i = paths->first_link[at]; i < paths->first_link[at + 1]; i++)
            if (!row[paths->link_relays[i]]) {
                row[paths->link_relays[i]] = (uint16_t)(distance + 1);
                paths->queue[queued++] = paths->link_relays[i];
            }
        if (taken == queued)
            return;
    }
}

static const uint16_t *distances_to(ShortestPaths *paths, NodeId to) {
    uint16_t *row = paths->distances + (size_t)paths->rows[to] * paths->relay_count;
    atomic_bool *ready = &paths->ready[paths->rows[to]];
    if (!atomic_load_explicit(ready, memory_order_acquire)) {
        pthread_mutex_lock(&paths->lock);
        if (!*ready)
            fill_row(paths, to, row);
        *ready = true;
        pthread_mutex_unlock(&paths->lock);
    }
    return row;
}

/* One of the cables from `at` to the node, or CHANNEL_NONE. */
static ChannelId last_hop(const Network *network, VertexId at, NodeId to, uint32_t choice) {
    uint32_t count, first = 0, ways = 0;
    const ChannelId *channels = fabric_channels_of(network, to, &count);
    for (uint32_t i = 0; i < count; i++)
        if (network_channel_to(network, channels[i]) == at && ways++ == 0)
            first = i;
    return ways ? fabric_reverse(channels[first + choice % ways]) : CHANNEL_NONE;
}

ChannelId shortest_paths_next(ShortestPaths *paths, NodeId from, VertexId at, NodeId to) {
    const uint16_t *row = distances_to(paths, to);
    bool is_relay = at >= paths->first_relay;
    uint32_t choice = paths->places[to], both = choice + paths->places[from];
    if (paths->first_relay && (!is_relay || row[at - paths->first_relay] == 1)) {
        ChannelId last = last_hop(paths->network, at, to, both);
        if (is_relay || last != CHANNEL_NONE)
            return last;
    }
    uint32_t least = UINT32_MAX, ways = 0, first = 0;
    for (uint32_t i = paths->first_link[at]; i < paths->first_link[at + 1]; i++) {
        uint32_t distance = row[paths->link_relays[i]];
        if (distance > 0 && distance < least) {
            least = distance;
            first = i;
            ways = 0;
        }
        ways += distance == least;
    }
    if (ways <= 1)
        return ways ? paths->link_channels[first] : CHANNEL_NONE;
    if (is_relay)
        choice /= LESSER(paths->strides[at - paths->first_relay],
                         paths->strides[paths->link_relays[first]]);
    /* The source helps to choose among a host's adapters, so that all of them are used. */
    if (!is_relay)
        choice = both;
    else if (least == 1 && paths->first_link[to + 1] - paths->first_link[to] > 1)
        choice += paths->places[from];
    choice %= ways;
    for (uint32_t i = first;; i++)
        if (row[paths->link_relays[i]] == least && choice-- == 0)
            return paths->link_channels[i];
}

static bool is_in_part(const ShortestPaths *paths, NodeId node, uint32_t part) {
    for (uint32_t i = paths->first_link[node]; i < paths->first_link[node + 1]; i++)
        if (paths->parts[paths->link_relays[i]] == part)
            return true;
    return false;
}

bool shortest_paths_join(const ShortestPaths *paths, const NodeId *nodes, size_t count) {
    if (count == 0)
        return true;
    for (uint32_t i = paths->first_link[nodes[0]]; i < paths->first_link[nodes[0] + 1]; i++) {
        size_t served = 1;
        while (served < count &&
               is_in_part(paths, nodes[served], paths->parts[paths->link_relays[i]]))
            served++;
        if (served == count)
            return true;
    }
    return false;
}
