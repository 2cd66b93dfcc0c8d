/* What is worked out from the wait intervals of a stretch, besides the blame and the critical
 * path. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_PASSES_H
#define SEECUBE_ANALYSIS_WAITS_PASSES_H

#include "analysis/table.h"
#include "analysis/waits/intervals.h"
#include "analysis/waits/snapshot.h"

/* When the flights of the model's range ended, and would have without sharing channels. */
typedef struct {
    MessageId first;
    Scratch ends; /* by message, from that one */
} FlightDelays;

/* contention.c: measures the delays, and fills in all of `contention` but the blocked time. The
 * caller frees the zeroed delays' `ends`, even on failure. */
bool contention_measure(const Index *index, const Progress *progress, FlightDelays *delays,
                        Contention *contention, Error *error);

/* contention.c: adds the blocked time of a stretch that those delays account for. */
bool contention_add_waiting(const FlightDelays *delays, const WaitIntervals *intervals,
                            Nanos *waited, Error *error);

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

/* blocked.c: lists the ranks that are blocked at the end and their cycles, and counts them. The
 * stretch must reach the end of the trace. */
bool blocked_list(WaitIntervals *intervals, size_t limit, const Progress *progress,
                  BlockedOutput output, Error *error);

#endif
