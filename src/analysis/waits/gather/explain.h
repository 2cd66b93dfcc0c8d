/* Decides who held up each wait interval, and until when. Private to this folder. */
#ifndef SEECUBE_ANALYSIS_WAITS_GATHER_EXPLAIN_H
#define SEECUBE_ANALYSIS_WAITS_GATHER_EXPLAIN_H

#include "analysis/waits/intervals.h"

/* That may depend on events after an interval's end, so call it once the window has been read. */
bool wait_intervals_explain(WaitIntervals *intervals, const Progress *progress, Error *error);

#endif
