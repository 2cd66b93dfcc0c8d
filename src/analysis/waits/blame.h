/* The second pass over the events, which charges waiting to its cause. At any time the ranks that
 * wait for late ranks form trees. The waiting of a whole tree is charged to its root, the rank that
 * is not itself waiting for a late rank, in the region where that rank then is. Private to
 * src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_BLAME_H
#define SEECUBE_ANALYSIS_WAITS_BLAME_H

#include "analysis/table.h"
#include "analysis/waits/intervals.h"
#include "analysis/waits/path.h"

/* Where the results go. `path` points to the three tables that path_time_list fills. */
typedef struct {
    WaitTotals *totals;
    Table *kinds, *causes, *path;
} BlameOutput;

bool blame_assign(const WaitIntervals *intervals, const CriticalPath *path, size_t limit,
                  const Progress *progress, BlameOutput output, Error *error);

#endif
