/* Mappings that are built rank by rank. They find the exact fits that partitioning misses. */
#ifndef SEECUBE_PLACE_GREEDY_H
#define SEECUBE_PLACE_GREEDY_H

#include "place/problem.h"

/* Follows the heaviest traffic from rank to rank, and lays that path along a path from each node to
 * a nearest free one. The latter is the Gray code on a cube, and a snake on a torus or a mesh. */
bool greedy_follow_path(MappingProblem problem, uint32_t *mapping, Error *error);

/* Searches for a mapping in which all heavy pairs of ranks are on neighbouring nodes, as when a
 * stencil fits a torus. It looks up about `work` distances. Unless it sets `*found`, the mapping
 * holds nothing of use. */
bool greedy_embed(MappingProblem problem, uint64_t work, uint32_t *mapping, bool *found,
                  Error *error);

#endif
