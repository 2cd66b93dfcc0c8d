/* Finds which ranks share a clock. Those on one host do, unless traffic between them runs
 * backwards: some tracers count from the start of each process, or correct each process's times
 * separately. */
#ifndef SEECUBE_MERGE_CLOCKS_FIT_HOSTS_H
#define SEECUBE_MERGE_CLOCKS_FIT_HOSTS_H

#include "merge/clocks/fit/bounds.h"

/* Follows bounds_find_hulls. For each stream that shares a clock, sets `clock_of` to the lowest
 * stream on its host. */
bool hosts_share_clocks(const TraceInfo *info, const ClockBounds *bounds, uint32_t *clock_of,
                        Error *error);

#endif
