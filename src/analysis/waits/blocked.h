/* Finds the ranks that are still blocked at the end of a trace, whom each waits for, and the cycles
 * among them. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_BLOCKED_H
#define SEECUBE_ANALYSIS_WAITS_BLOCKED_H

#include "analysis/table.h"
#include "analysis/waits/intervals.h"

/* Adds at most `limit` rows to `table`, and sets `blocked_ranks` and `cycle_ranks` in `totals`. */
bool blocked_list(WaitIntervals *intervals, size_t limit, Table *table, WaitTotals *totals,
                  Error *error);

#endif
