#include "tools/generate/pattern.h"

#include "base/memory.h"
#include "network/cycles.h"

/* With a node count that is not a power of two, some partners do not exist. */
static Rank partner(const Team *team, uint32_t node, uint32_t other) {
    return other < team->nodes && other != node ? (Rank)other : RANK_NONE;
}

static uint32_t cube_size(const Team *team) {
    return UINT32_C(1) << team->dimensions;
}

static bool exchange(const Team *team, uint32_t node, uint32_t number, Step *step) {
    Rank other = partner(team, node, node ^ (UINT32_C(1) << number));
    *step = (Step){true, other, other, number, (int32_t)number};
    return number < team->dimensions;
}

/* Addresses relative to the root. On a whole cube, XOR keeps every edge of the tree on a link. */
static uint32_t from_root(const Team *team, uint32_t node) {
    bool whole = team->nodes == cube_size(team);
    return whole ? node ^ team->root : (node + team->nodes - team->root) % team->nodes;
}

static Rank relative_node(const Team *team, uint32_t relative) {
    bool whole = team->nodes == cube_size(team);
    return (Rank)(whole ? relative ^ team->root : (relative + team->root) % team->nodes);
}

static bool broadcast(const Team *team, uint32_t node, uint32_t number, Step *step) {
    uint32_t relative = from_root(team, node), reached = UINT32_C(1) << number;
    *step = (Step){relative == 0 && number == 0, RANK_NONE, RANK_NONE, number, (int32_t)number};
    if (relative + reached < team->nodes && relative < reached)
        step->to = relative_node(team, relative + reached);
    if (relative >= reached && relative < 2 * reached)
        step->from = relative_node(team, relative - reached);
    return number < team->dimensions;
}

/* An order of all the cube's nodes: the node at a position. */
typedef uint32_t (*RingOrder)(const Team *team, uint32_t position);

/* The next node that exists, going `stride` positions at a time around the ring. */
static Rank ring_neighbor(const Team *team, RingOrder order, uint32_t position, uint32_t stride) {
    uint32_t node = order(team, position);
    do
        position = (position + stride) % cube_size(team);
    while (order(team, position) >= team->nodes);
    return partner(team, node, order(team, position));
}

static Step ring_step(const Team *team, RingOrder order, uint32_t position) {
    return (Step){true, ring_neighbor(team, order, position, 1),
                  ring_neighbor(team, order, position, cube_size(team) - 1)};
}

static uint32_t gray_order(const Team *team, uint32_t position) {
    (void)team;
    return gray_encode(position);
}

static bool ring_gray(const Team *team, uint32_t node, uint32_t number, Step *step) {
    *step = ring_step(team, gray_order, gray_decode(node));
    return number == 0;
}

/* Folding the high half onto the low undoes itself, and so the inverse factor undoes the whole. */
static uint32_t shuffle(const Team *team, uint32_t number, uint32_t odd_factor) {
    uint32_t half = (team->dimensions + 1) / 2;
    number = (number ^ number >> half) * odd_factor % cube_size(team);
    return number ^ number >> half;
}

static uint32_t shuffled_order(const Team *team, uint32_t position) {
    return shuffle(team, position, 3);
}

static bool ring_shuffled(const Team *team, uint32_t node, uint32_t number, Step *step) {
    static const uint32_t a_third = 0xaaaaaaab; /* modulo any power of two */
    *step = ring_step(team, shuffled_order, shuffle(team, node, a_third));
    return number == 0;
}

static bool ring_natural(const Team *team, uint32_t node, uint32_t number, Step *step) {
    uint32_t count = team->nodes;
    *step = (Step){true, partner(team, node, (node + 1) % count),
                   partner(team, node, (node + count - 1) % count)};
    return number == 0;
}

static Rank rotated(const Team *team, uint32_t node, uint32_t bits) {
    uint32_t other = (node << bits | node >> (team->dimensions - bits)) % cube_size(team);
    return partner(team, node, other);
}

static bool transpose(const Team *team, uint32_t node, uint32_t number, Step *step) {
    uint32_t half = team->dimensions / 2;
    *step = (Step){true, rotated(team, node, half), rotated(team, node, team->dimensions - half)};
    return number == 0;
}

static bool hotspot(const Team *team, uint32_t node, uint32_t number, Step *step) {
    if (node != team->root) {
        *step = (Step){true, (Rank)team->root, RANK_NONE};
        return number == 0;
    }
    *step = (Step){false, RANK_NONE, relative_node(team, number + 1)};
    return number + 1 < team->nodes;
}

static bool alltoall_xor(const Team *team, uint32_t node, uint32_t number, Step *step) {
    Rank other = partner(team, node, node ^ (number + 1));
    *step = (Step){number == 0, other, other, number};
    return number + 1 < cube_size(team);
}

static bool alltoall_naive(const Team *team, uint32_t node, uint32_t number, Step *step) {
    Rank other = partner(team, node, number % team->nodes);
    if (number < team->nodes)
        *step = (Step){number == 0, other, RANK_NONE};
    else
        *step = (Step){false, RANK_NONE, other, node};
    return number < 2 * team->nodes;
}

static const Pattern patterns[] = {
    {"exchange", "swap with the neighbour in each dimension in turn", exchange},
    {"fft", "the same: the butterflies of an FFT", exchange},
    {"broadcast", "a binomial tree from the root", broadcast},
    {"ring-gray", "shift around a ring in Gray-code order: one hop a message", ring_gray},
    {"ring-natural", "shift around the ring 0, 1, 2, ...: up to d hops", ring_natural},
    {"ring-shuffled", "shift around a ring in a scattered order: routes collide", ring_shuffled},
    {"transpose", "swap the high and low halves of the address", transpose},
    {"hotspot", "every node sends to the root", hotspot},
    {"alltoall-xor", "in step k, swap with node XOR k: no contention", alltoall_xor},
    {"alltoall-naive", "every node sends to 0, then to 1, and so on", alltoall_naive},
};

size_t pattern_count(void) {
    return COUNT_OF(patterns);
}

const Pattern *pattern_at(size_t position) {
    return &patterns[position];
}

const Pattern *pattern_find(Span name, Error *error) {
    const char *names[COUNT_OF(patterns)];
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        names[i] = patterns[i].name;
    size_t chosen;
    return span_choose(name, names, COUNT_OF(names), "pattern", &chosen, error) ? &patterns[chosen]
                                                                                : NULL;
}
