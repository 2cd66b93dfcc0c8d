/* The passes of the analysis of waits, in the order in which they run. The first two build the wait
 * intervals, from which the others work. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_PASSES_H
#define SEECUBE_ANALYSIS_WAITS_PASSES_H

#include "analysis/table.h"
#include "analysis/waits/intervals.h"
#include "analysis/waits/path.h"
#include "analysis/waits/snapshot.h"

/* gather.c: records the intervals in a zeroed WaitIntervals, to be freed even on failure. */
bool wait_intervals_gather(const Index *index, const Progress *progress, WaitIntervals *intervals,
                           Error *error);
void wait_intervals_free(WaitIntervals *intervals);

/* explain.c: decides each interval's parts and cause, which may depend on events after its end. */
bool wait_intervals_explain(WaitIntervals *intervals, const Progress *progress, Error *error);

/* path_trace.c: fills a zeroed path, whose segments the caller frees even on failure. */
bool path_trace(const WaitIntervals *intervals, const Progress *progress, CriticalPath *path,
                Error *error);

typedef struct {
    WaitTotals *totals;
    Table *kinds, *causes;
    Table *path; /* the three tables that path_time_list fills */
} BlameOutput;

/* blame.c: charges all blocked time to its causes, and sums the path's time on the way. */
bool blame_assign(const WaitIntervals *intervals, const CriticalPath *path, size_t limit,
                  const Progress *progress, BlameOutput output, Error *error);

/* contention.c: measures how much of the blocked time is due to shared channels. */
bool contention_measure(const WaitIntervals *intervals, const Progress *progress,
                        Contention *contention, Error *error);

/* open_requests.c: sets each rank's `request_peer`, in another pass over the events. */
bool open_requests_examine(WaitIntervals *intervals, const Progress *progress, Error *error);

/* blocked.c: fills a zeroed snapshot with the calls that never return. The caller frees it even on
 * failure. */
bool blocked_find(WaitIntervals *intervals, const Progress *progress, WaitSnapshot *end,
                  Error *error);

typedef struct {
    WaitTotals *totals;
    Table *ranks, *cycles;
} BlockedOutput;

/* blocked.c: lists the ranks that are blocked at the end and their cycles, and counts them. */
bool blocked_list(WaitIntervals *intervals, size_t limit, const Progress *progress,
                  BlockedOutput output, Error *error);

#endif
