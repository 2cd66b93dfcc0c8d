/* Cuts a range of time into stretches at the index's rank checkpoints, and gathers their intervals
 * in rounds of one stretch for each core. Memory then does not grow with the trace. Stretches grow
 * where their windows need wide margins, so that no event is read many times. Private to
 * src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_STRETCHES_H
#define SEECUBE_ANALYSIS_WAITS_STRETCHES_H

#include "analysis/waits/gather/window.h"
#include "analysis/waits/path/trace.h"
#include "base/parallel.h"

typedef struct {
    _Alignas(64) Walk walk;
    WaitIntervals intervals;
    PathCrossings crossings;
    WindowRequest request;
    WindowResult result;
} StretchWorker;

/* Sizes and margins are in the distances between checkpoints. */
typedef struct {
    WaitFacts *facts;
    const Progress *progress;
    uint64_t usual_size;
    size_t worker_count;
    StretchWorker workers[PARALLEL_MOST_WORKERS];

    /* Private: the workers report the share of the rounds that are done. */
    Progress round_progress;
    const char *stage;
    double done, round_share;
} StretchPool;

/* `usual_size` may be 0 for the default. The pool must not move. */
void stretch_pool_init(StretchPool *pool, WaitFacts *facts, uint64_t usual_size,
                       const Progress *progress);
void stretch_pool_free(StretchPool *pool);

typedef enum {
    STRETCHES_BACK,  /* from the latest on; each round gathers at least one */
    STRETCHES_AHEAD, /* from the earliest on, short at first; a round may only widen the margin */
} StretchOrder;

typedef struct {
    StretchOrder order;
    TimeRange range;     /* what is left, */
    uint64_t first, end; /* from the checkpoint before it to the one after; equal if nothing is */
    uint64_t total;      /* their distance at first */
    uint64_t margin;     /* that the last round needed, */
    uint64_t margin_before;
} StretchPlan;

bool stretch_plan_begin(const StretchPool *pool, TimeRange range, StretchOrder order,
                        StretchPlan *plan, Error *error);

typedef bool (*StretchJob)(void *context, StretchWorker *worker, Error *error);

/* One round. The first `*count` workers then have the intervals and crossings of the plan's next
 * stretches, in its order. Each has run `job` on them, unless that is NULL. */
bool stretches_gather(StretchPool *pool, StretchPlan *plan, StretchJob job, void *context,
                      size_t *count, Error *error);

#endif
