#include "place/allocation.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/fabric.h"
#include "network/topologies/cartesian.h"

enum { MOST_ANCHORS = 2048, MOST_VISITED = 1024 };

static bool list_nodes(Allocation *self, const Placement *placement, Error *error) {
    size_t room = (size_t)placement->rank_count + 1;
    self->ids = memory_new(room, sizeof *self->ids, error);
    self->first_slot = memory_new(room, sizeof *self->first_slot, error);
    self->present = memory_new(room, sizeof *self->present, error);
    if (!self->ids || !self->first_slot || !self->present)
        return false;
    for (uint32_t slot = 0; slot < self->slot_count; slot++) {
        Rank rank = placement->ranks[slot];
        if (slot == 0 || placement->node_of[rank] != self->ids[self->node_count - 1]) {
            self->first_slot[self->node_count] = slot;
            self->ids[self->node_count++] = placement->node_of[rank];
        }
        self->present[rank] = self->node_count - 1;
    }
    self->first_slot[self->node_count] = self->slot_count;
    return true;
}

/* A breadth-first search from one node. Both arrays are by vertex. */
typedef struct {
    uint32_t *numbers; /* in the allocation, from 1 */
    uint32_t *visitor; /* the node whose search came here last, from 1 */
    VertexId queue[MOST_VISITED];
    size_t queued;
} NearSearch;

/* Each node starts at another of a switch's channels, so that the lists of its nodes differ. */
static void visit_neighbours(Allocation *self, NearSearch *search, uint32_t node, VertexId vertex) {
    const Network *network = self->network;
    ChannelId listed[NETWORK_MOST_DIMENSIONS];
    const ChannelId *channels = listed;
    uint32_t count, *found = &self->near_count[node];
    if (network_is_fabric(network))
        channels = fabric_channels_of(network, vertex, &count);
    else
        count = network_channels_of(network, vertex, listed);
    for (uint32_t i = 0; i < count && *found < ALLOCATION_MOST_NEAR; i++) {
        VertexId next = network_channel_to(network, channels[(i + node) % count]);
        if (search->visitor[next] == node + 1)
            continue;
        search->visitor[next] = node + 1;
        if (search->numbers[next])
            self->near[(size_t)node * ALLOCATION_MOST_NEAR + (*found)++] =
                search->numbers[next] - 1;
        else if (search->queued < MOST_VISITED)
            search->queue[search->queued++] = next;
    }
}

static bool list_near(Allocation *self, Error *error) {
    uint32_t vertices = network_vertex_count(self->network);
    NearSearch search = {memory_new(vertices, sizeof(uint32_t), error),
                         memory_new(vertices, sizeof(uint32_t), error)};
    self->near = memory_new(self->node_count, ALLOCATION_MOST_NEAR * sizeof *self->near, error);
    self->near_count = memory_new(self->node_count, sizeof *self->near_count, error);
    bool ok = search.numbers && search.visitor && self->near && self->near_count;
    for (uint32_t node = 0; ok && node < self->node_count; node++)
        search.numbers[self->ids[node]] = node + 1;
    for (uint32_t node = 0; ok && node < self->node_count; node++) {
        search.queue[0] = self->ids[node];
        search.queued = 1;
        search.visitor[self->ids[node]] = node + 1;
        for (size_t taken = 0; taken < search.queued && self->near_count[node] == 0;)
            for (size_t ring_end = search.queued; taken < ring_end; taken++)
                visit_neighbours(self, &search, node, search.queue[taken]);
    }
    free(search.numbers);
    free(search.visitor);
    return ok;
}

static bool list_coordinates(Allocation *self, Error *error) {
    const Network *network = self->network;
    self->coordinates = memory_new(self->node_count, sizeof *self->coordinates, error);
    for (uint32_t axis = 0; self->coordinates && axis < network->dimensions; axis++) {
        self->periods[axis] =
            (int32_t)cartesian_size(network, axis) * (cartesian_wraps(network, axis) ? 1 : 2);
        for (uint32_t node = 0; node < self->node_count; node++)
            self->coordinates[node][axis] =
                (int32_t)cartesian_coordinate(network, self->ids[node], axis);
    }
    return self->coordinates != NULL;
}

static float route_length(const Network *network, NodeId from, NodeId to) {
    double length = 0;
    ChannelId channel;
    for (Route route = route_between(network, from, to); route_next(&route, &channel);)
        length += 1 / network_capacity(network, channel);
    return (float)length;
}

float allocation_measure(const Allocation *self, uint32_t one, uint32_t other) {
    return (route_length(self->network, self->ids[one], self->ids[other]) +
            route_length(self->network, self->ids[other], self->ids[one])) /
           2;
}

/* The switch to which all of a node's links lead, or else the node itself. */
static VertexId find_anchor(const Network *network, NodeId node, float *distance) {
    uint32_t count;
    const ChannelId *channels = fabric_channels_of(network, node, &count);
    VertexId first = count ? network_channel_to(network, channels[0]) : node;
    if (first < network->node_count || network_channel_to(network, channels[count - 1]) != first)
        return node;
    *distance = (float)(1 / network_capacity(network, channels[0]));
    return first;
}

/* `samples` has a node for each anchor. */
static bool measure_anchors(Allocation *self, const uint32_t *samples, Error *error) {
    size_t count = self->anchor_count;
    self->between = memory_new(count * count, sizeof *self->between, error);
    for (size_t a = 0; self->between && a < count; a++) {
        for (size_t b = 0; b < a; b++) {
            float between = allocation_measure(self, samples[a], samples[b]) -
                            self->to_anchor[samples[a]] - self->to_anchor[samples[b]];
            self->between[a * count + b] = self->between[b * count + a] = GREATER(between, 0);
        }
    }
    return self->between != NULL;
}

static bool list_anchors(Allocation *self, Error *error) {
    uint32_t *numbers = memory_new(network_vertex_count(self->network), sizeof *numbers, error);
    uint32_t *samples = memory_new(self->node_count, sizeof *samples, error);
    self->anchors = memory_new(self->node_count, sizeof *self->anchors, error);
    self->to_anchor = memory_new(self->node_count, sizeof *self->to_anchor, error);
    bool ok = numbers && samples && self->anchors && self->to_anchor;
    for (uint32_t node = 0; ok && node < self->node_count; node++) {
        VertexId anchor = find_anchor(self->network, self->ids[node], &self->to_anchor[node]);
        if (numbers[anchor] == 0) {
            samples[self->anchor_count++] = node;
            numbers[anchor] = self->anchor_count;
        }
        self->anchors[node] = numbers[anchor] - 1;
    }
    ok = ok && (self->anchor_count > MOST_ANCHORS || measure_anchors(self, samples, error));
    free(numbers);
    free(samples);
    return ok;
}

bool allocation_build(const Placement *placement, Allocation *allocation, Error *error) {
    const Network *network = placement->network;
    *allocation = (Allocation){network, .slot_count = placement->rank_count};
    return list_nodes(allocation, placement, error) && list_near(allocation, error) &&
           (network->is_hypercube ||
            (network_is_fabric(network) ? list_anchors : list_coordinates)(allocation, error));
}

void allocation_free(Allocation *allocation) {
    free(allocation->ids);
    free(allocation->first_slot);
    free(allocation->present);
    free(allocation->near);
    free(allocation->near_count);
    free(allocation->coordinates);
    free(allocation->anchors);
    free(allocation->to_anchor);
    free(allocation->between);
    *allocation = (Allocation){0};
}
