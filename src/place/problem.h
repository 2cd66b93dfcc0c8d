/* What the methods of the search share: the problem, what a mapping costs, and swaps of two ranks.
 * allocation.h says what a mapping is. */
#ifndef SEECUBE_PLACE_PROBLEM_H
#define SEECUBE_PLACE_PROBLEM_H

#include "base/random.h"
#include "place/allocation.h"
#include "place/rank_graph.h"

/* All is borrowed, and threads may share it. */
typedef struct {
    const RankGraph *graph;
    const Allocation *allocation;
} MappingProblem;

/* The sum of weight times distance over all pairs of ranks: hop-bytes, on links of one speed. */
double mapping_cost(MappingProblem problem, const uint32_t *mapping);

/* A mapping with its inverse. It borrows `node_of`, and changes it in place. */
typedef struct {
    uint32_t *node_of, *slot_of; /* by rank */
    uint32_t *rank_in;           /* by slot */
} SlotTable;

/* Free it also after a failure. */
bool slot_table_init(SlotTable *table, const Allocation *allocation, uint32_t *mapping,
                     Error *error);
void slot_table_free(SlotTable *table);

void slot_table_swap(SlotTable *table, uint32_t one, uint32_t other);

/* In [0, limit), with no division. */
static inline uint32_t random_index(Random *random, size_t limit) {
    return (uint32_t)((random_next(random) >> 32) * limit >> 32);
}

/* A rank with which a swap may pay: mostly one on or near the node of one of this rank's peers. */
uint32_t mapping_pick_partner(MappingProblem problem, const SlotTable *table, uint32_t rank,
                              Random *random);

#endif
