/* Charges all blocked time to its causes, stretch by stretch. The waiting of a whole tree of late
 * ranks is charged to its root, in the region where that rank then is. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_BLAME_H
#define SEECUBE_ANALYSIS_WAITS_BLAME_H

#include "analysis/waits/path/time.h"

enum { CAUSE_KIND_BITS = 4 };

typedef struct {
    KeyedTotal time; /* by rank number, kind and region, from the highest bits down */
    int64_t worst;
    Nanos worst_at;
    Nanos worst_in;    /* the start of the stretch that charged it */
    SourceLine source; /* where the rank was then */
} CauseTotal;

/* The sums of some stretches, which may come in any order. */
typedef struct {
    KeyedTotals causes;
    int64_t by_kind[BLOCKED_KIND_COUNT], passed_on[BLOCKED_KIND_COUNT]; /* as in WaitTotals */
    int64_t waits[BLOCKED_KIND_COUNT]; /* how many there were of each kind */
} BlameTotals;

#define NO_BLAME ((BlameTotals){{sizeof(CauseTotal)}})

/* blame.c: adds a stretch, and sums the path's time on the way. `from` is as by
 * wait_trees_find_start. The walk has begun, and is moved. */
bool blame_stretch(const WaitIntervals *intervals, Walk *walk, Nanos from, PathTime *path,
                   BlameTotals *totals, Error *error);
bool blame_add(BlameTotals *totals, const BlameTotals *more, Error *error);

typedef struct {
    WaitTotals *totals;
    Table *kinds, *causes;
} BlameOutput;

/* blame_list.c: nothing can be added afterwards. */
bool blame_list(const WaitFacts *facts, BlameTotals *blame, size_t limit, BlameOutput output,
                Error *error);

#endif
