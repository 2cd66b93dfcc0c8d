/* Maps ranks with Scotch. It divides them among the highest groups of the network's hierarchy,
 * minding the distances between those, then among the groups within each, and so down to nodes. */
#ifndef SEECUBE_PLACE_PARTITION_H
#define SEECUBE_PLACE_PARTITION_H

#include "place/problem.h"

/* It does not change once it is made, so threads may share it. */
typedef struct Partitioner Partitioner;

/* The allocation has at least two nodes. The problem must outlive the result. */
Partitioner *partitioner_new(MappingProblem problem, Error *error);
void partitioner_free(Partitioner *self);

/* Each seed gives a mapping of its own, always the same. */
bool partitioner_map(const Partitioner *self, uint32_t seed, uint32_t *mapping, Error *error);

#endif
