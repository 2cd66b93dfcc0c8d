/* The critical path's time by activity, rank and region, summed beside a walk through the events.
 * Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_PATH_TIME_H
#define SEECUBE_ANALYSIS_WAITS_PATH_TIME_H

#include "analysis/keyed_totals.h"
#include "analysis/waits/intervals.h"

enum { PATH_BY_PART, PATH_BY_RANK, PATH_BY_REGION, PATH_LEDGERS };

typedef struct {
    const WaitIntervals *stints;
    const Walk *walk;
    const PathSegment *segment, *end;
    Nanos summed; /* up to here */
    KeyedTotals ledgers[PATH_LEDGERS];
} PathTime;

PathTime path_time_begin(const WaitIntervals *stints, const Walk *walk, const CriticalPath *path);
void path_time_end(PathTime *sums);

/* Call it before each event takes effect. */
bool path_time_visit(PathTime *sums, const Event *event, Error *error);

/* Once the walk has passed the range, fills the three tables. */
bool path_time_list(PathTime *sums, size_t limit, Waits *waits, Error *error);

#endif
