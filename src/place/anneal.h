/* Lowers the cost of a mapping by simulated annealing, with swaps of two ranks. */
#ifndef SEECUBE_PLACE_ANNEAL_H
#define SEECUBE_PLACE_ANNEAL_H

#include "place/problem.h"

typedef struct {
    uint64_t seed;
    uint64_t work; /* about how many distances it looks up */
    double heat;   /* the first temperature, as a share of what a typical bad swap costs */
} AnnealPlan;

/* The mapping never ends worse than it began. `progress` is only asked whether to go on. */
bool anneal(MappingProblem problem, AnnealPlan plan, const Progress *progress, uint32_t *mapping,
            Error *error);

#endif
