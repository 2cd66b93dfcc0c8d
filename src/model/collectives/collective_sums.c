#include "model/collectives/collective_sums.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "network/topologies/cartesian.h"
#include "network/topologies/dragonfly.h"
#include "network/topologies/fat_tree.h"

#include <stdlib.h>

/* Merged rounds may come to this many messages on a dragonfly. Past it, routers are summed. */
enum { MOST_MERGED_MESSAGES = 1 << 20, MOST_ROUTER_STEPS = 1 << 24 };

typedef struct {
    uint64_t hops;  /* of all its messages */
    uint64_t loads; /* a hash of its bytes on each channel */
    uint32_t number;
} ExchangeRound;

typedef struct {
    Patterns *patterns;
    bool receivers_block;
    const Placement *placement;
    const Dragonfly *fly;   /* if steps are by router; otherwise NULL */
    size_t channels;        /* the steps that stand for channels; they come first */
    uint64_t *left;         /* by step: the bytes that no message carries yet */
    uint64_t channels_left; /* that have some */
    ExchangeRound *rounds;
} ExchangeSum;

/* Walks the steps of a route. On a cube, passing over a dimension is a step too, numbered after the
 * channels. Whatever is left on the steps then always forms whole routes between members, so the
 * sum cannot get stuck at a node that holds none. The same holds for a dragonfly by router, where a
 * route has three steps: its two host links, and its pair of routers. Within one router, it has a
 * step of its own. */
typedef struct {
    Route route;
    uint32_t taken;
} StepWalk;

static StepWalk steps_of(const ExchangeSum *self, Transfer transfer) {
    return (StepWalk){placement_route(self->placement, transfer.source, transfer.destination)};
}

static inline bool next_step_by_router(const Dragonfly *fly, StepWalk *walk, ChannelId *step) {
    uint32_t nodes = walk->route.network->node_count, routers = walk->route.network->switch_count;
    NodeId from = walk->route.from, to = walk->route.to;
    uint32_t first = from / fly->nodes, last = to / fly->nodes, taken = walk->taken++;
    if (first == last) {
        *step = 2 * nodes + routers * routers + from * fly->nodes + to % fly->nodes;
        return taken == 0 && from != to;
    }
    *step = taken == 0 ? from : taken == 1 ? nodes + to : 2 * nodes + first * routers + last;
    return taken < 3;
}

static inline bool next_step(const ExchangeSum *self, StepWalk *walk, ChannelId *step) {
    Route *route = &walk->route;
    const Network *network = route->network;
    if (!network->is_hypercube)
        return self->fly ? next_step_by_router(self->fly, walk, step) : route_next(route, step);
    if (walk->taken == network->dimensions)
        return false;
    uint32_t crossed = (route->at ^ route->to) & UINT32_C(1) << walk->taken;
    *step =
        route->at * network->dimensions + walk->taken++ + (crossed ? 0 : network->channel_slots);
    route->at ^= crossed;
    return true;
}

static void measure_by_route(ExchangeSum *self) {
    const Patterns *patterns = self->patterns;
    for (uint32_t round = 0; round < patterns->size - 1; round++) {
        uint64_t hops = 0, loads = 0;
        for (uint32_t member = 0; member < patterns->size; member++) {
            Transfer transfer =
                pattern_exchange_transfer(patterns, self->receivers_block, round, member);
            ChannelId step;
            for (StepWalk walk = steps_of(self, transfer); next_step(self, &walk, &step);) {
                self->left[step] += transfer.bytes;
                loads += map_mix(step + UINT64_C(1)) * transfer.bytes;
                hops += step < self->channels;
            }
        }
        self->rounds[round] = (ExchangeRound){hops, loads, round};
    }
}

/* Whether routes to one destination that have met go on together, and so form a tree. */
static bool routes_form_trees(const Network *network) {
    const FatTree *tree = network_fat_tree(network);
    for (uint32_t level = 1; tree && level <= tree->height; level++)
        if (tree->levels[level].cables > 1)
            return false;
    return tree || network_dragonfly(network) ||
           (network_is_cartesian(network) && !network->is_hypercube);
}

/* A vertex in the tree of routes to one member. */
typedef struct {
    uint32_t member; /* 1 + the one that the rest holds for */
    VertexId next;
    ChannelId channel;
    uint32_t hops;  /* from here on */
    uint64_t hash;  /* of the channels from here on */
    uint64_t bytes; /* that pass */
} TreeVertex;

typedef struct {
    TreeVertex *vertices;
    VertexId *order; /* each vertex but the root, after its next */
    size_t count;
} RoutesToMember;

/* Follows a route until it meets the tree, and adds the new part to that. */
static void join_tree(RoutesToMember *tree, Route route, uint32_t member) {
    TreeVertex *vertices = tree->vertices;
    VertexId last = route.at;
    size_t end = tree->count;
    for (; vertices[route.at].member != member + 1; end++) {
        TreeVertex *vertex = &vertices[route.at];
        *vertex = (TreeVertex){member + 1, last};
        last = route.at;
        route_next(&route, &vertex->channel);
    }
    /* Until now, `next` led back towards the source. */
    for (VertexId next = route.at; tree->count < end;) {
        TreeVertex *vertex = &vertices[last];
        VertexId before = vertex->next;
        vertex->next = next;
        vertex->hops = vertices[next].hops + 1;
        vertex->hash = vertices[next].hash + map_mix(vertex->channel + UINT64_C(1));
        next = tree->order[tree->count++] = last;
        last = before;
    }
}

/* Does the work of measure_by_route with one step for each vertex and destination. */
static void measure_by_destination(ExchangeSum *self, RoutesToMember *tree) {
    const Patterns *patterns = self->patterns;
    for (uint32_t round = 0; round < patterns->size - 1; round++)
        self->rounds[round].number = round;
    for (uint32_t to = 0; to < patterns->size; to++) {
        tree->vertices[placement_node(self->placement, patterns->ranks[to])] = (TreeVertex){to + 1};
        tree->count = 0;
        for (uint32_t round = 0; round < patterns->size - 1; round++) {
            Transfer transfer =
                pattern_exchange_transfer(patterns, self->receivers_block, round,
                                          pattern_exchange_sender(patterns, round, to));
            Route route = steps_of(self, transfer).route;
            join_tree(tree, route, to);
            TreeVertex *source = &tree->vertices[route.at];
            source->bytes += transfer.bytes;
            self->rounds[round].hops += source->hops;
            self->rounds[round].loads += source->hash * transfer.bytes;
        }
        while (tree->count > 0) {
            const TreeVertex *vertex = &tree->vertices[tree->order[--tree->count]];
            self->left[vertex->channel] += vertex->bytes;
            tree->vertices[vertex->next].bytes += vertex->bytes;
        }
    }
}

static void measure_steps(ExchangeSum *self) {
    const Network *network = self->placement->network;
    if (!self->fly && routes_form_trees(network)) {
        Error *error = self->patterns->error;
        RoutesToMember tree = {memory_new(network_vertex_count(network), sizeof(TreeVertex), error),
                               memory_new(network_vertex_count(network), sizeof(VertexId), error)};
        if (tree.vertices && tree.order)
            measure_by_destination(self, &tree);
        else
            self->patterns->failed = true;
        free(tree.vertices);
        free(tree.order);
    } else {
        measure_by_route(self);
    }
    for (size_t step = 0; step < self->channels; step++)
        self->channels_left += self->left[step] > 0;
}

/* Adds a round's messages with `scale` times their bytes, or as much as their steps have left. A
 * scale of 0 sets no limit, and leaves out the messages that take no step. */
static void add_round(ExchangeSum *self, uint32_t round, uint64_t scale) {
    Patterns *patterns = self->patterns;
    for (uint32_t member = 0; member < patterns->size; member++) {
        Transfer transfer =
            pattern_exchange_transfer(patterns, self->receivers_block, round, member);
        uint64_t bytes = scale ? transfer.bytes * scale : UINT64_MAX;
        ChannelId step;
        for (StepWalk walk = steps_of(self, transfer); bytes > 0 && next_step(self, &walk, &step);)
            bytes = LESSER(bytes, self->left[step]);
        if (bytes == 0 || bytes == UINT64_MAX)
            continue;
        for (StepWalk walk = steps_of(self, transfer); next_step(self, &walk, &step);) {
            self->left[step] -= bytes;
            self->channels_left -= step < self->channels && self->left[step] == 0;
        }
        pattern_add(patterns, transfer.source, transfer.destination, bytes);
    }
}

static int compare_longest_first(const void *a, const void *b) {
    const ExchangeRound *first = a, *second = b;
    int order = COMPARED(second->hops, first->hops);
    order = order ? order : COMPARED(first->loads, second->loads);
    return order ? order : COMPARED(first->number, second->number);
}

/* Rounds are sampled in mirrored pairs, which between them load a cube's dimensions evenly. */
static bool sum_rounds(ExchangeSum *self) {
    Patterns *patterns = self->patterns;
    uint32_t count = patterns->size - 1, stride = count / SUMMED_ROUNDS;
    measure_steps(self);
    for (uint32_t i = 0; stride > 0 && i < SUMMED_ROUNDS; i++, patterns->round++) {
        uint32_t round = i / 2 * stride + (uint32_t)(map_mix(i / 2 + 1) % stride);
        add_round(self, i % 2 ? count - 2 - round : round, stride);
    }
    qsort(self->rounds, count, sizeof *self->rounds, compare_longest_first);
    for (uint32_t i = 0; i < count && self->channels_left > 0; i++)
        add_round(self, self->rounds[i].number, 0);
    patterns->round++;
    return self->channels_left == 0;
}

/* Makes room for the steps, and sums the rounds. If that leaves bytes that no route can take, it
 * adds nothing and returns false. */
static bool try_sum(ExchangeSum *self, size_t steps) {
    Patterns *patterns = self->patterns;
    size_t before = patterns->transfers->size;
    self->channels_left = 0;
    self->left = memory_new(steps, sizeof *self->left, patterns->error);
    patterns->failed |= !self->left;
    bool exact = !self->left || sum_rounds(self);
    free(self->left);
    if (!exact)
        patterns->failed |= !scratch_resize(patterns->transfers, before, patterns->error);
    return exact;
}

/* The number of rounds from `first` on that load the channels alike, once they are sorted. */
static uint32_t count_equal_rounds(const ExchangeSum *self, uint32_t first) {
    const ExchangeRound *rounds = self->rounds;
    uint32_t end = first;
    while (end < self->patterns->size - 1 && rounds[end].hops == rounds[first].hops &&
           rounds[end].loads == rounds[first].loads)
        end++;
    return end - first;
}

static uint64_t count_merged_messages(const ExchangeSum *self) {
    uint64_t count = 0;
    for (uint32_t at = 0; at < self->patterns->size - 1; at += count_equal_rounds(self, at))
        count += self->patterns->size;
    return count;
}

static bool try_sum_by_router(ExchangeSum *self) {
    const Network *network = self->placement->network;
    if (!(self->fly = network_dragonfly(network)))
        return false;
    self->channels = (size_t)network->node_count * (2 + self->fly->nodes) +
                     (size_t)network->switch_count * network->switch_count;
    return self->channels <= MOST_ROUTER_STEPS &&
           count_merged_messages(self) > MOST_MERGED_MESSAGES && try_sum(self, self->channels);
}

/* One round stands for all that load the channels alike. */
static void merge_equal_rounds(ExchangeSum *self) {
    Patterns *patterns = self->patterns;
    for (uint32_t at = 0, count; at < patterns->size - 1; at += count, patterns->round++) {
        count = count_equal_rounds(self, at);
        for (uint32_t member = 0; member < patterns->size; member++) {
            Transfer transfer = pattern_exchange_transfer(patterns, self->receivers_block,
                                                          self->rounds[at].number, member);
            pattern_add(patterns, transfer.source, transfer.destination, transfer.bytes * count);
        }
    }
}

void pattern_summed_exchange(Patterns *patterns, bool receivers_block, const Placement *placement) {
    const Network *network = placement->network;
    ExchangeSum self = {patterns, receivers_block, placement, .channels = network->channel_slots,
                        .rounds =
                            memory_new(patterns->size, sizeof(ExchangeRound), patterns->error)};
    patterns->failed |= !self.rounds;
    if (self.rounds && !try_sum(&self, 2 * self.channels) && !try_sum_by_router(&self))
        merge_equal_rounds(&self);
    free(self.rounds);
}
