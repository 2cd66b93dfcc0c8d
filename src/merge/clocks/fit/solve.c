/* A spanning tree gives a first answer in exact whole numbers, however large the differences are.
 * Conjugate gradients then spread what is left, which is small enough for doubles. */
#include "merge/clocks/fit/solve.h"

#include "base/memory.h"
#include "merge/clocks/times.h"

#include <math.h>
#include <stdlib.h>

/* Rounds are limited by the work that they take; a cube needs only a few dozen. */
enum { LEAST_ROUNDS = 50, MOST_WORK = 100000000 };

#define CLOSE_ENOUGH 1e-3

typedef struct {
    double value, residual, direction, product;
    double scale; /* 1 / the weight of its relations; 0 for a value that is held at 0 */
} Unknown;

/* Finds a member's group, leaving it with its value against the group's lowest member. */
static uint32_t find_group(uint32_t member, int64_t *values, uint32_t *groups) {
    uint32_t root = member;
    int64_t total = 0;
    for (; groups[root] != root; root = groups[root])
        total = bounded_sum(total, values[root]);
    while (member != root) {
        uint32_t parent = groups[member];
        int64_t own = values[member];
        groups[member] = root;
        values[member] = total;
        total = bounded_sum(total, -own);
        member = parent;
    }
    return root;
}

static void span_tree(const Relation *relations, const Relation *end, uint32_t count,
                      int64_t *values, uint32_t *groups) {
    for (uint32_t i = 0; i < count; i++) {
        values[i] = 0;
        groups[i] = i;
    }
    for (const Relation *relation = relations; relation < end; relation++) {
        uint32_t a = find_group(relation->a, values, groups);
        uint32_t b = find_group(relation->b, values, groups);
        if (a == b)
            continue;
        int64_t between =
            bounded_sum(relation->difference, values[relation->a] - values[relation->b]);
        groups[GREATER(a, b)] = LESSER(a, b);
        values[GREATER(a, b)] = a < b ? between : -between;
    }
    for (uint32_t i = 0; i < count; i++)
        find_group(i, values, groups);
}

/* Turns the directions towards the residuals. False once the residuals are negligible. */
static bool update_directions(Unknown *unknowns, uint32_t count, double *energy) {
    double last = *energy, largest = 0;
    *energy = 0;
    for (const Unknown *u = unknowns; u < unknowns + count; u++) {
        *energy += u->residual * u->residual * u->scale;
        largest = GREATER(largest, fabs(u->residual * u->scale));
    }
    for (Unknown *u = unknowns; u < unknowns + count; u++) {
        u->direction = u->residual * u->scale + (last > 0 ? *energy / last * u->direction : 0);
        u->product = 0;
    }
    return largest > CLOSE_ENOUGH;
}

static bool descend(const Relation *relations, const Relation *end, Unknown *unknowns,
                    uint32_t count, double energy) {
    double curvature = 0;
    for (const Relation *relation = relations; relation < end; relation++) {
        double stretch = unknowns[relation->b].direction - unknowns[relation->a].direction;
        unknowns[relation->b].product += relation->weight * stretch;
        unknowns[relation->a].product -= relation->weight * stretch;
        curvature += relation->weight * stretch * stretch;
    }
    double length = energy / curvature;
    if (!isfinite(length))
        return false;
    for (Unknown *u = unknowns; u < unknowns + count; u++) {
        u->value += length * u->direction;
        u->residual -= length * u->product;
    }
    return true;
}

bool solve_differences(const Scratch *store, uint32_t count, int64_t *values, uint32_t *groups,
                       const Progress *progress, Error *error) {
    size_t size = store->size / sizeof(Relation);
    const Relation *relations = store->bytes, *end = size > 0 ? relations + size : relations;
    span_tree(relations, end, count, values, groups);
    if (size == 0)
        return true;
    Unknown *unknowns = memory_new(count, sizeof *unknowns, error);
    if (!unknowns)
        return false;
    for (const Relation *relation = relations; relation < end; relation++) {
        int64_t miss = bounded_sum(relation->difference, values[relation->a] - values[relation->b]);
        unknowns[relation->b].residual += relation->weight * (double)miss;
        unknowns[relation->a].residual -= relation->weight * (double)miss;
        unknowns[relation->b].scale += relation->weight;
        unknowns[relation->a].scale += relation->weight;
    }
    for (uint32_t i = 0; i < count; i++)
        unknowns[i].scale = groups[i] == i ? 0 : 1 / unknowns[i].scale;
    size_t rounds = LESSER(MOST_WORK / (size + count), 4 * (size_t)count) + LEAST_ROUNDS;
    double energy = 0;
    bool ok = true;
    for (size_t round = 0; ok && round < rounds && update_directions(unknowns, count, &energy) &&
                           descend(relations, end, unknowns, count, energy);
         round++)
        ok = progress_step(progress, CLOCK_STAGE, round, rounds, error);
    for (uint32_t i = 0; i < count; i++)
        values[i] = bounded_sum(values[i], llround(CLAMPED(unknowns[i].value, -4e18, 4e18)));
    free(unknowns);
    return ok;
}

bool relations_add(Scratch *store, Relation relation, Error *error) {
    return relation.weight == 0 || scratch_append(store, &relation, sizeof relation, error);
}
