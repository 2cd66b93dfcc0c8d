/* At any time the ranks that wait for late ranks form trees, whose roots do not themselves wait for
 * a late rank. This follows the trees through the intervals of a window. Private to src/analysis.
 */
#ifndef SEECUBE_ANALYSIS_WAITS_WAIT_TREES_H
#define SEECUBE_ANALYSIS_WAITS_WAIT_TREES_H

#include "analysis/waits/forest.h"
#include "analysis/waits/intervals.h"
#include "base/event_queue.h"

/* The kinds of waiting that are passed along a chain, indexed by the label of an edge. */
extern const WaitKind late_kinds[FOREST_LABELS];

/* One rank. They are indexed by rank_number. */
typedef struct WaitTreeNode {
    ForestNode node;               /* first, so that a ForestNode pointer can be cast back */
    struct WaitTreeNode *directly; /* whom it waits for, where an edge would close a cycle */
    LabelCounts wait;              /* its own wait; all 0 for the front end */
    LabelCounts below;             /* the waits in its tree, if it is the root */
    LabelCounts direct;            /* the waits of ranks that wait `directly` for it */
    Nanos since;                   /* for the caller */
} WaitTreeNode;

/* The caller sets the first four fields, and zeroes the rest. Both functions may be NULL. */
typedef struct {
    const WaitIntervals *intervals;
    bool (*reach)(void *context, Nanos time, Error *error); /* before anything happens then */
    bool (*touch)(void *context, WaitTreeNode *node, Nanos time,
                  Error *error); /* before it changes */
    void *context;

    WaitTreeNode *nodes;
    EventQueue releases;
    uint32_t direct_count; /* of ranks that wait `directly` */
} WaitTrees;

/* The caller calls wait_trees_end even on failure. */
bool wait_trees_begin(WaitTrees *trees, Error *error);
void wait_trees_end(WaitTrees *trees);

/* Whether the interval waits for a late rank within the run's span. */
static inline bool wait_interval_is_late(const WaitIntervals *intervals,
                                         const WaitInterval *interval) {
    TimeRange range = intervals->facts->span.range;
    return activity_blocks((Activity)interval->activity) &&
           LESSER(interval->ready, range.to) > GREATER(interval->from, range.from);
}

static inline WaitKind wait_interval_lateness(const WaitInterval *interval) {
    return interval->activity == ACTIVITY_SEND ? WAIT_HELD_IN_SEND : (WaitKind)interval->lateness;
}

/* Takes the next late interval. */
bool wait_trees_add(WaitTrees *trees, const WaitInterval *interval, Error *error);

/* Ends the waits that end by `time`. */
bool wait_trees_advance(WaitTrees *trees, Nanos time, Error *error);

/* Gives when the earliest wait began that is in the trees at the stretch's start, within the run's
 * span. It is NANOS_NEVER if the trees may by then still depend on what is unsure. */
bool wait_trees_find_start(const WaitIntervals *intervals, Nanos *start, Error *error);

#endif
