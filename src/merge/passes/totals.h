/* Adds up the totals of the trace, and finds the anomalies that show only after matching and clock
 * repair. Its checks of messages read the records at both ends. */
#ifndef SEECUBE_MERGE_PASSES_TOTALS_H
#define SEECUBE_MERGE_PASSES_TOTALS_H

#include "merge/anomalies.h"
#include "merge/matches.h"
#include "merge/runner.h"
#include "trace/info.h"

/* Sets the origin, the duration and the counts in `info` and its health. */
bool totals_find(PassRunner *runner, const RecordCounts *counts, const Streams *streams,
                 const Matches *matches, TraceInfo *info, Anomalies *anomalies, Error *error);

#endif
