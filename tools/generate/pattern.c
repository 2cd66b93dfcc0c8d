#include "tools/generate/pattern.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/cycles.h"
#include "text/choice.h"

/* With a node count that is not a power of two, some partners do not exist. */
static Rank partner(const Participants *group, uint32_t node, uint32_t other) {
    return other < group->nodes && other != node ? (Rank)other : RANK_NONE;
}

static uint32_t cube_size(const Participants *group) {
    return UINT32_C(1) << group->dimensions;
}

static bool exchange(const Participants *group, uint32_t node, uint32_t number, PatternStep *step) {
    Rank other = partner(group, node, node ^ (UINT32_C(1) << number));
    *step = (PatternStep){true, other, other, number, (int32_t)number};
    return number < group->dimensions;
}

/* Addresses relative to the root. On a whole cube, XOR keeps every edge of the tree on a link. */
static uint32_t from_root(const Participants *group, uint32_t node) {
    bool whole = group->nodes == cube_size(group);
    return whole ? node ^ group->root : (node + group->nodes - group->root) % group->nodes;
}

static Rank relative_node(const Participants *group, uint32_t relative) {
    bool whole = group->nodes == cube_size(group);
    return (Rank)(whole ? relative ^ group->root : (relative + group->root) % group->nodes);
}

static bool broadcast(const Participants *group, uint32_t node, uint32_t number,
                      PatternStep *step) {
    uint32_t relative = from_root(group, node), reached = UINT32_C(1) << number;
    *step =
        (PatternStep){relative == 0 && number == 0, RANK_NONE, RANK_NONE, number, (int32_t)number};
    if (relative + reached < group->nodes && relative < reached)
        step->to = relative_node(group, relative + reached);
    if (relative >= reached && relative < 2 * reached)
        step->from = relative_node(group, relative - reached);
    return number < group->dimensions;
}

/* An order of all the cube's nodes: the node at a position. */
typedef uint32_t (*RingOrder)(const Participants *group, uint32_t position);

/* The next node that exists, going `stride` positions at a time around the ring. */
static Rank ring_neighbor(const Participants *group, RingOrder order, uint32_t position,
                          uint32_t stride) {
    uint32_t node = order(group, position);
    do
        position = (position + stride) % cube_size(group);
    while (order(group, position) >= group->nodes);
    return partner(group, node, order(group, position));
}

static PatternStep ring_step(const Participants *group, RingOrder order, uint32_t position) {
    return (PatternStep){true, ring_neighbor(group, order, position, 1),
                         ring_neighbor(group, order, position, cube_size(group) - 1)};
}

static uint32_t gray_order(const Participants *group, uint32_t position) {
    (void)group;
    return gray_encode(position);
}

static bool ring_gray(const Participants *group, uint32_t node, uint32_t number,
                      PatternStep *step) {
    *step = ring_step(group, gray_order, gray_decode(node));
    return number == 0;
}

/* Folding the high half onto the low undoes itself, and so the inverse factor undoes the whole. */
static uint32_t shuffle(const Participants *group, uint32_t number, uint32_t odd_factor) {
    uint32_t half = (group->dimensions + 1) / 2;
    number = (number ^ number >> half) * odd_factor % cube_size(group);
    return number ^ number >> half;
}

static uint32_t shuffled_order(const Participants *group, uint32_t position) {
    return shuffle(group, position, 3);
}

static bool ring_shuffled(const Participants *group, uint32_t node, uint32_t number,
                          PatternStep *step) {
    static const uint32_t a_third = 0xaaaaaaab; /* modulo any power of two */
    *step = ring_step(group, shuffled_order, shuffle(group, node, a_third));
    return number == 0;
}

static PatternStep shift_step(const Participants *group, uint32_t node, uint32_t distance) {
    uint32_t count = group->nodes;
    return (PatternStep){true, partner(group, node, (node + distance) % count),
                         partner(group, node, (node + count - distance % count) % count)};
}

static bool ring_natural(const Participants *group, uint32_t node, uint32_t number,
                         PatternStep *step) {
    *step = shift_step(group, node, 1);
    return number == 0;
}

static bool shift(const Participants *group, uint32_t node, uint32_t number, PatternStep *step) {
    *step = shift_step(group, node, group->distance);
    return number == 0;
}

static Rank rotated(const Participants *group, uint32_t node, uint32_t bits) {
    uint32_t other = (node << bits | node >> (group->dimensions - bits)) % cube_size(group);
    return partner(group, node, other);
}

static bool transpose(const Participants *group, uint32_t node, uint32_t number,
                      PatternStep *step) {
    uint32_t half = group->dimensions / 2;
    *step = (PatternStep){true, rotated(group, node, half),
                          rotated(group, node, group->dimensions - half)};
    return number == 0;
}

static bool hotspot(const Participants *group, uint32_t node, uint32_t number, PatternStep *step) {
    if (node != group->root) {
        *step = (PatternStep){true, (Rank)group->root, RANK_NONE};
        return number == 0;
    }
    *step = (PatternStep){false, RANK_NONE, relative_node(group, number + 1)};
    return number + 1 < group->nodes;
}

static bool alltoall_xor(const Participants *group, uint32_t node, uint32_t number,
                         PatternStep *step) {
    Rank other = partner(group, node, node ^ (number + 1));
    *step = (PatternStep){number == 0, other, other, number};
    return number + 1 < cube_size(group);
}

static bool alltoall_naive(const Participants *group, uint32_t node, uint32_t number,
                           PatternStep *step) {
    Rank other = partner(group, node, number % group->nodes);
    if (number < group->nodes)
        *step = (PatternStep){number == 0, other, RANK_NONE};
    else
        *step = (PatternStep){false, RANK_NONE, other, node};
    return number < 2 * group->nodes;
}

static bool alltoall_shift(const Participants *group, uint32_t node, uint32_t number,
                           PatternStep *step) {
    *step = shift_step(group, node, number + 1);
    step->computes = number == 0;
    step->sender_step = number;
    return number + 1 < group->nodes;
}

/* A ring shift along the rows of a grid, and then down its columns. The root's row receives before
 * it sends, so its nodes wait for one another, and round by round the other rows come to wait. */
static bool deadlock(const Participants *group, uint32_t node, uint32_t number, PatternStep *step) {
    uint32_t width = UINT32_C(1) << (group->dimensions + 1) / 2;
    uint32_t row = node / width, column = node % width, first = row * width;
    uint32_t across = LESSER(width, group->nodes - first);
    uint32_t down = (group->nodes - column - 1) / width + 1;
    uint32_t sending = row == group->root / width; /* the step in which this row sends */
    *step = (PatternStep){number != 1, RANK_NONE, RANK_NONE, sending};
    if (number == sending)
        step->to = partner(group, node, first + (column + 1) % across);
    if (number == 0)
        step->from = partner(group, node, first + (column + across - 1) % across);
    if (number == 2)
        *step = (PatternStep){true, partner(group, node, (row + 1) % down * width + column),
                              partner(group, node, (row + down - 1) % down * width + column), 2, 1};
    return number < 3;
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
    {"alltoall-xor", "in step k, swap with node XOR k: no contention on a cube", alltoall_xor},
    {"alltoall-naive", "every node sends to 0, then to 1, and so on", alltoall_naive},
    {"alltoall-shift", "in step k, send to the node k further on", alltoall_shift},
    {"shift", "every node sends to the one that is --distance further on", shift},
    {"deadlock", "shift along rows and columns, but the root's row receives first", deadlock},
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
