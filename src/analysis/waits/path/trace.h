/* Finds the critical path by going backwards, following each wait to the rank that ended it.
 * Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_PATH_TRACE_H
#define SEECUBE_ANALYSIS_WAITS_PATH_TRACE_H

#include "analysis/waits/intervals.h"
#include "analysis/waits/path.h"

/* How far back a path has been traced. */
typedef struct {
    Nanos time;
    Rank rank;
    bool has_ended;   /* it has reached the first event of a rank */
    bool has_crossed; /* it came here by `crossing`, and not by the rank's own work */
    PathSegment crossing;
} PathPosition;

/* The intervals by which a path can cross to another rank within one stretch. Zeroed, it is empty
 * and ready. */
typedef struct {
    const WaitIntervals *intervals;
    Scratch list;    /* by rank, and then by time */
    Scratch ranks;   /* where each rank's are */
    uint64_t traced; /* how many paths have been */
} PathCrossings;

/* The intervals must outlive their use. */
bool path_crossings_find(PathCrossings *crossings, const WaitIntervals *intervals, Error *error);
void path_crossings_free(PathCrossings *crossings);

/* Adds a segment before those of a path whose latest comes first, as far as it is in the range. */
bool path_prepend(CriticalPath *path, TimeRange range, PathSegment segment, Error *error);

/* Moves a position at or before the stretch's end to before its start, and prepends the segments on
 * the way. */
bool path_trace(PathCrossings *crossings, PathPosition *position, CriticalPath *path, Error *error);

/* Does the same for many positions, with no segments. Paths that meet are followed only once. */
void path_trace_all(PathCrossings *crossings, PathPosition *positions, size_t count);

/* Puts the segments in time order. */
void path_reverse(CriticalPath *path);

#endif
