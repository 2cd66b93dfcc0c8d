/* Adds up the totals of the trace, and finds the anomalies that show only after matching and clock
 * repair. Each process checks its own streams and the messages that they sent. */
#ifndef SEECUBE_MERGE_PASSES_TOTALS_H
#define SEECUBE_MERGE_PASSES_TOTALS_H

#include "merge/anomalies.h"
#include "merge/passes/outcomes.h"
#include "trace/info.h"

/* Sets the origin, the duration and the counts in `info` and its health. The extents of the streams
 * are up to date. */
bool totals_find(PassRunner *runner, const RecordCounts *counts, const Matches *matches,
                 const Outcomes *outcomes, TraceInfo *info, Anomalies *anomalies, Error *error);

#endif
