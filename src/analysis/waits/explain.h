/* The pass that decides each wait interval's parts and cause. That may depend on events after the
 * interval's end, so it follows wait_intervals_gather. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_EXPLAIN_H
#define SEECUBE_ANALYSIS_WAITS_EXPLAIN_H

#include "analysis/waits/intervals.h"

bool wait_intervals_explain(WaitIntervals *intervals, const Progress *progress, Error *error);

#endif
