/* Sums the critical path's time by activity, by rank and by region. It takes its events from the
 * walk of another pass, which saves reading them again. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_PATH_TIME_H
#define SEECUBE_ANALYSIS_WAITS_PATH_TIME_H

#include "analysis/keyed_totals.h"
#include "analysis/table.h"
#include "analysis/waits/intervals.h"
#include "analysis/waits/path.h"
#include "analysis/walk.h"

enum { PATH_BY_PART, PATH_BY_RANK, PATH_BY_REGION, PATH_GROUPING_COUNT };

/* A piece of the path in which nothing happens to the rank that it leads to. */
typedef struct {
    TimeRange time;
    uint64_t keys[PATH_GROUPING_COUNT];
    SourceLine source;
} PathPiece;

/* The sums of some stretches, which may come in any order. */
typedef struct {
    KeyedTotals groupings[PATH_GROUPING_COUNT];
} PathTotals;

PathTotals path_totals_empty(void);
void path_totals_free(PathTotals *totals);
bool path_totals_add(PathTotals *totals, const PathTotals *more, Error *error);

/* The summing of one stretch. */
typedef struct {
    const Walk *walk;
    PathTotals *totals;
    const PathSegment *segments; /* the latest first */
    size_t left;                 /* of those, the ones that are not yet fully summed */
    Nanos cut;                   /* the time just before the stretch */
    Nanos summed;                /* the time up to which it has been summed */
    PathPiece first; /* the piece that may have begun before the stretch; not yet in the totals */
} PathTime;

/* The path has been traced back through the stretch, and its latest segment comes first. All
 * pointers must outlive the result. */
PathTime path_time_begin(const Walk *walk, const CriticalPath *path, TimeRange stretch,
                         PathTotals *totals);

/* Call it before each event takes effect. */
bool path_time_visit(PathTime *sums, const Event *event, Error *error);

/* For the last stretch of the run's span, once the walk has passed that. */
bool path_time_finish(PathTime *sums, Error *error);

/* Call it for each stretch once it has been walked, from the latest on. `open` is zeroed at first,
 * and carries the piece that began before the stretches so far. */
bool path_time_join(const PathTime *sums, PathPiece *open, Error *error);

/* Fills one table for each grouping. Nothing can be added afterwards. */
bool path_totals_list(PathTotals *sums, const WaitFacts *facts, Nanos length, size_t limit,
                      Table tables[PATH_GROUPING_COUNT], Error *error);

#endif
