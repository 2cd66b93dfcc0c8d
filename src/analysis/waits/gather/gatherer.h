/* The state of a pass that gathers wait intervals. Before an event acts on the intervals, this
 * notes what it tells of its message and its post, and which ranks are unsure. Private to this
 * folder. */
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

/* Call it once the walk is at the window's start. */
void gatherer_begin(IntervalGatherer *self);

bool gatherer_note_event(IntervalGatherer *self, const Event *event, Error *error);

#endif
