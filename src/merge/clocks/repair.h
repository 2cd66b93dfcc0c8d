/* Clock repair: changes times so that no message or collective runs backwards. It needs all ranks
 * at once. Each process sums up the evidence of its own streams, the leader fits the clocks to all
 * of it (fit/), and each corrects its streams. doc/methods.md explains the method. */
#ifndef SEECUBE_MERGE_CLOCKS_REPAIR_H
#define SEECUBE_MERGE_CLOCKS_REPAIR_H

#include "merge/anomalies.h"
#include "merge/passes/match.h"
#include "trace/info.h"

typedef struct {
    const RecordCounts *counts;
    const NameId *merged_names; /* by name: a number on which all processes agree */
    MatchDoubts doubts;         /* from match_messages */
    bool keep_clocks;           /* only report */
} ClockInput;

/* It changes the times and links in `streams` and brings their extents up to date, undoes wrong
 * `matches`, and sets the flags and health of `info`. */
bool clocks_repair(PassRunner *runner, const ClockInput *input, TraceInfo *info, Streams *streams,
                   Matches *matches, Anomalies *anomalies, Error *error);

#endif
