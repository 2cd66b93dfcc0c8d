/* The first pass over the events, which records the wait intervals. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_GATHER_H
#define SEECUBE_ANALYSIS_WAITS_GATHER_H

#include "analysis/waits/intervals.h"

/* Fills a zeroed WaitIntervals, which the caller frees even on failure. */
bool wait_intervals_gather(const Index *index, const Progress *progress, WaitIntervals *intervals,
                           Error *error);
void wait_intervals_free(WaitIntervals *intervals);

#endif
