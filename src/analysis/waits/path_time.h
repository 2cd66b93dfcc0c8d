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

typedef struct {
    const WaitIntervals *intervals;
    const Walk *walk;
    const PathSegment *segment, *end; /* the segments that are not yet fully summed */
    Nanos length;                     /* of the whole path */
    Nanos summed;                     /* the time up to which it has been summed */
    KeyedTotals groupings[PATH_GROUPING_COUNT];
} PathTime;

/* All three arguments must outlive the result. */
PathTime path_time_begin(const WaitIntervals *intervals, const Walk *walk,
                         const CriticalPath *path);
void path_time_end(PathTime *sums);

/* Call it before each event takes effect. */
bool path_time_visit(PathTime *sums, const Event *event, Error *error);

/* Fills one table for each grouping. Call it once the walk has passed the run's span. */
bool path_time_list(PathTime *sums, size_t limit, Table tables[PATH_GROUPING_COUNT], Error *error);

#endif
