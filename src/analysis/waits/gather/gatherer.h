/* What the files that gather wait intervals share. Private to this folder. */
#ifndef SEECUBE_ANALYSIS_WAITS_GATHER_GATHERER_H
#define SEECUBE_ANALYSIS_WAITS_GATHER_GATHERER_H

#include "analysis/waits/gather/posts.h"
#include "analysis/waits/gather/probes.h"
#include "analysis/walk.h"

typedef struct {
    Walk *walk;
    WaitIntervals *intervals;
    bool has_probes; /* blocking or not */
    Probes probes;
    PostFinder posts;
    Nanos posted;          /* for the receive that is being visited: as in FoundPost */
    uint64_t recount_at;   /* the position at which the index next counts open receives, or 0 */
    uint32_t *post_counts; /* for reading those; the caller frees it */
} IntervalGatherer;

/* gather.c: once the walk is at the window's start. */
void gatherer_begin(IntervalGatherer *self);

/* gather.c: the walk's `visit`, whose context is the gatherer. */
bool gatherer_visit(void *context, const Event *event, Error *error);

/* gather.c: after the last event of the trace. */
bool gatherer_end_trace(IntervalGatherer *self, Error *error);

/* explain.c: decides each interval's parts and cause, which may depend on events after its end. */
bool wait_intervals_explain(WaitIntervals *intervals, const Progress *progress, Error *error);

#endif
