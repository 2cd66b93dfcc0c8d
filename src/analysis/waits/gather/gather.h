/* Records the wait intervals of a window, event by event. Private to this folder. */
#ifndef SEECUBE_ANALYSIS_WAITS_GATHER_GATHER_H
#define SEECUBE_ANALYSIS_WAITS_GATHER_GATHER_H

#include "analysis/waits/gather/gatherer.h"

/* The walk's `visit`, whose context is the gatherer. */
bool gatherer_visit(void *context, const Event *event, Error *error);

/* After the last event of the trace. */
bool gatherer_end_trace(IntervalGatherer *self, Error *error);

#endif
