/* Clock repair: changes times so that no message or collective runs backwards. It needs all ranks
 * at once. doc/methods.md explains the method. */
#ifndef SEECUBE_MERGE_CLOCKS_REPAIR_H
#define SEECUBE_MERGE_CLOCKS_REPAIR_H

#include "merge/anomalies.h"
#include "merge/matches.h"
#include "merge/runner.h"
#include "trace/info.h"

/* `backwards` is from match_messages. It changes the times and links in `streams`, undoes wrong
 * `matches`, and sets the flags and health of `info`. With `keep_clocks` it only reports. */
bool clocks_repair(PassRunner *runner, const RecordCounts *counts, uint64_t backwards,
                   bool keep_clocks, TraceInfo *info, Streams *streams, Matches *matches,
                   Anomalies *anomalies, Error *error);

#endif
