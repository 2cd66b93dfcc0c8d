/* Makes the times of each stream rise. If the input is in program order, the records keep their
 * places and their times are fixed; otherwise they are sorted. It works rank by rank. */
#ifndef SEECUBE_MERGE_PASSES_ORDER_H
#define SEECUBE_MERGE_PASSES_ORDER_H

#include "merge/anomalies.h"
#include "merge/runner.h"
#include "trace/info.h"

bool order_streams(PassRunner *runner, const TraceInfo *info, bool keep_clocks, Streams *streams,
                   Anomalies *anomalies, Error *error);

#endif
