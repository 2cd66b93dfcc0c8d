/* doc/methods.md tells what the cycles are for. A d-cube splits into floor(d / 2) Hamiltonian
 * cycles that share no link, plus a perfect matching if d is odd. They are built from those of a
 * smaller cube, starting with the square 0, 1, 3, 2. */
#include "network/cycles.h"

#include "base/memory.h"
#include "network/topologies/cartesian.h"

#include <stdlib.h>

enum { SQUARE_DIMENSIONS = 2, SQUARE_NODES = 4 };

uint32_t gray_decode(uint32_t code) {
    for (unsigned shift = 1; shift < 32; shift *= 2)
        code ^= code >> shift;
    return code;
}

static NodeId *cycle_at(const CubeCycles *cycles, uint32_t number) {
    return cycles->nodes + (size_t)number * cycles->length;
}

/* A cycle in a subcube, as one factor of a torus. Its length is a power of two. */
typedef struct {
    const NodeId *nodes;
    uint32_t length;
} Factor;

/* Splits the torus of two cycles into two Hamiltonian cycles. `high` is no longer than `low`. Call
 * (x, y) diagonal if x + y = n - 1 modulo n, the length of `high`. One cycle steps along x, except
 * at diagonal points, where it steps along y. The other does the opposite. So each point gives one
 * of its two forward edges to each. */
static void split_torus(Factor low, Factor high, NodeId *mostly_low, NodeId *mostly_high) {
    NodeId *results[] = {mostly_low, mostly_high};
    for (uint32_t which = 0; which < 2; which++) {
        uint32_t x = 0, y = 0;
        for (uint32_t i = 0; i < low.length * high.length; i++) {
            results[which][i] = low.nodes[x] + high.nodes[y] * low.length;
            bool on_diagonal = (x + y) % high.length == high.length - 1;
            if (on_diagonal == (which == 1))
                x = (x + 1) % low.length;
            else
                y = (y + 1) % high.length;
        }
    }
}

/* For d = 4k, the cube is the product of two cubes of dimension d / 2. Each of their cycles is
 * multiplied by itself, and each torus is split. */
static void split_doubled(const CubeCycles *half, CubeCycles *cycles) {
    for (uint32_t c = 0; c < half->count; c++) {
        Factor factor = {cycle_at(half, c), half->length};
        split_torus(factor, factor, cycle_at(cycles, 2 * c), cycle_at(cycles, 2 * c + 1));
    }
}

/* Cycles whose edges are being exchanged. For each node, `sides` holds its two neighbours. */
typedef struct {
    NodeId (*sides)[2];
} Loops;

static void loops_add(Loops loops, const NodeId *cycle, uint32_t length, NodeId offset) {
    for (uint32_t i = 0; i < length; i++) {
        NodeId from = cycle[i] + offset, to = cycle[(i + 1) % length] + offset;
        loops.sides[from][1] = to;
        loops.sides[to][0] = from;
    }
}

/* Replaces the edges a-b and c-d by a-c and b-d. */
static void loops_swap(Loops loops, NodeId a, NodeId b, NodeId c, NodeId d) {
    const NodeId changes[4][3] = {{a, b, c}, {b, a, d}, {c, d, a}, {d, c, b}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        NodeId *sides = loops.sides[changes[i][0]];
        sides[sides[1] == changes[i][1]] = changes[i][2];
    }
}

/* Lists the loop through node 0, and turns each of its nodes so that side 1 is the next. */
static void loops_walk(Loops loops, NodeId *cycle, uint32_t length) {
    NodeId at = 0, before = loops.sides[0][0];
    for (uint32_t i = 0; i < length; i++) {
        NodeId *sides = loops.sides[at];
        NodeId after = sides[sides[0] == before];
        sides[0] = before;
        sides[1] = after;
        cycle[i] = before = at;
        at = after;
    }
}

/* Whether a walked loop holds both a-b and c-d, and runs along them the same way. */
static bool loops_run_parallel(Loops loops, NodeId a, NodeId b, NodeId c, NodeId d) {
    return (loops.sides[a][0] == b && loops.sides[c][0] == d) ||
           (loops.sides[a][1] == b && loops.sides[c][1] == d);
}

/* Makes one cycle of the four copies of `part`, with rungs that `donor` gives in exchange.
 * It takes three swaps:
 *
 *     copy 1   u'--v'          u'  v'     The two copies become one cycle.
 *                       ->     |   |      The donor, which held the two rungs,
 *     copy 0   u---v           u   v      gets u-v and u'-v'.
 *
 * The donor stays in one piece if it ran along both rungs the same way, so each swap takes the next
 * edge u-v for which it does. */
static bool join_copies(Factor part, Loops copies, Loops donor, NodeId *donor_cycle) {
    for (uint32_t copy = 0; copy < SQUARE_NODES; copy++)
        loops_add(copies, part.nodes, part.length, copy * part.length);
    uint32_t joins = 0;
    for (uint32_t edge = 0; edge + 1 < part.length && joins < SQUARE_NODES - 1; edge++) {
        NodeId near = gray_encode(joins) * part.length, far = gray_encode(joins + 1) * part.length;
        NodeId u = part.nodes[edge], v = part.nodes[edge + 1];
        if (!loops_run_parallel(donor, u + near, u + far, v + near, v + far))
            continue;
        loops_swap(donor, u + near, u + far, v + near, v + far);
        loops_swap(copies, u + near, v + near, u + far, v + far);
        loops_walk(donor, donor_cycle, SQUARE_NODES * part.length);
        joins++;
    }
    return joins == SQUARE_NODES - 1;
}

/* For d = 4k + 2, the cube is the product of a (d - 2)-cube and the square. The first cycle times
 * the square is a torus, which gives two cycles and uses all the rungs (the links between the four
 * copies of the smaller cube). Each other cycle is left in four copies, which are then joined. */
static bool split_with_square(const CubeCycles *smaller, CubeCycles *cycles, Error *error) {
    static const NodeId square[SQUARE_NODES] = {0, 1, 3, 2};
    NodeId *donor_cycle = cycle_at(cycles, 1);
    split_torus((Factor){smaller->nodes, smaller->length}, (Factor){square, SQUARE_NODES},
                cycle_at(cycles, 0), donor_cycle);

    Loops donor = {memory_new(2 * (size_t)cycles->length, sizeof *donor.sides, error)};
    if (!donor.sides)
        return false;
    Loops copies = {donor.sides + cycles->length};
    loops_add(donor, donor_cycle, cycles->length, 0);
    bool ok = true;
    for (uint32_t c = 1; ok && c < smaller->count; c++) {
        Factor part = {cycle_at(smaller, c), smaller->length};
        ok = join_copies(part, copies, donor, donor_cycle);
        if (ok)
            loops_walk(copies, cycle_at(cycles, c + 1), cycles->length);
    }
    free(donor.sides);
    return ok || FAIL(error, "found no square swap that keeps the cycles whole");
}

/* The cube is two (d - 1)-cubes. An edge is chosen from each of their cycles, no two with a node in
 * common. It is cut in both halves, which are joined by the two rungs at its ends. The cut edges
 * and the other rungs are the matching. */
static bool split_odd(const CubeCycles *half, CubeCycles *cycles, Error *error) {
    uint32_t top = half->length;
    NodeId *partner = cycles->partner = memory_new(cycles->length, sizeof *partner, error);
    if (!partner)
        return false;
    for (NodeId node = 0; node < cycles->length; node++)
        partner[node] = node ^ top;

    for (uint32_t c = 0; c < half->count; c++) {
        const NodeId *part = cycle_at(half, c);
        uint32_t cut = top - 2; /* the edge after this position; neither end may be taken yet */
        while (partner[part[cut]] < top || partner[part[cut + 1]] < top)
            cut--;
        NodeId u = part[cut], v = part[cut + 1];
        partner[u] = v;
        partner[v] = u;
        partner[u + top] = v + top;
        partner[v + top] = u + top;

        NodeId *out = cycle_at(cycles, c);
        for (uint32_t i = 0; i <= cut; i++)
            *out++ = part[i];
        for (uint32_t i = 0; i < top; i++)
            *out++ = part[(cut + top - i) % top] + top;
        for (uint32_t i = cut + 1; i < top; i++)
            *out++ = part[i];
    }
    return true;
}

static bool split(uint32_t dimensions, CubeCycles *cycles, Error *error) {
    if (dimensions == 0 || dimensions == SQUARE_DIMENSIONS) {
        for (uint32_t i = 0; i < cycles->count * cycles->length; i++)
            cycles->nodes[i] = gray_encode(i);
        return true;
    }
    bool odd = dimensions % 2 == 1, doubled = dimensions % 4 == 0;
    uint32_t fewer = odd ? dimensions - 1 : doubled ? dimensions / 2 : dimensions - 2;
    CubeCycles smaller;
    if (!cycles_build(fewer, &smaller, error))
        return false;
    bool ok = true;
    if (odd)
        ok = split_odd(&smaller, cycles, error);
    else if (doubled)
        split_doubled(&smaller, cycles);
    else
        ok = split_with_square(&smaller, cycles, error);
    cycles_free(&smaller);
    return ok;
}

bool cycles_build(uint32_t dimensions, CubeCycles *cycles, Error *error) {
    *cycles = (CubeCycles){0};
    if (!hypercube_check(dimensions, error))
        return false;
    cycles->count = dimensions / 2;
    cycles->length = UINT32_C(1) << dimensions;
    cycles->nodes = memory_new((size_t)cycles->count * cycles->length, sizeof(NodeId), error);
    if (cycles->nodes && split(dimensions, cycles, error))
        return true;
    cycles_free(cycles);
    return false;
}

void cycles_free(CubeCycles *cycles) {
    if (!cycles)
        return;
    free(cycles->nodes);
    free(cycles->partner);
    *cycles = (CubeCycles){0};
}
