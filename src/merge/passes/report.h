/* Puts the anomalies into words: what each is, where it is, and what it means for the pictures. It
 * reads only the few records that are their examples. */
#ifndef SEECUBE_MERGE_PASSES_REPORT_H
#define SEECUBE_MERGE_PASSES_REPORT_H

#include "merge/anomalies.h"
#include "merge/matches.h"
#include "trace/info.h"

/* Adds findings to the leader's `info->health`. It follows totals_find. */
bool report_anomalies(const PassRunner *runner, const Matches *matches, const Anomalies *anomalies,
                      TraceInfo *info, Error *error);

#endif
