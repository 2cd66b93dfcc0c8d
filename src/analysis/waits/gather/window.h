/* Gathers and explains the wait intervals of one stretch of time, from as narrow a window of the
 * events as gives what the whole trace would. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_GATHER_WINDOW_H
#define SEECUBE_ANALYSIS_WAITS_GATHER_WINDOW_H

#include "analysis/waits/intervals.h"
#include "analysis/walk.h"

#define MARGIN_UNLIMITED UINT64_MAX

/* A margin is the part of the window on one side of the stretch. It is measured in the distances
 * between rank checkpoints. */
typedef struct {
    TimeRange stretch;
    uint64_t first_margin; /* to try before the stretch; at least 1 */
    uint64_t most_margin;

    /* If the window must go back far, to the start of the trace, the stretch then starts here. */
    Nanos fallback_from;
} WindowRequest;

typedef struct {
    bool fits;       /* if not, a margin would be too wide, and the intervals are of no use */
    uint64_t margin; /* the wider of the two */
    uint64_t margin_before;
    Nanos charges_from; /* as by wait_trees_find_start */
} WindowResult;

/* The walk has begun, and is moved about. The facts' counts of collectives are at or after the
 * stretch's start. */
bool window_gather(WaitIntervals *intervals, Walk *walk, const WindowRequest *request,
                   WindowResult *result, Error *error);

#endif
