/* Makes an unpaired match for every send, with the region that it was sent from. It reads each
 * rank's stream alone, and writes to the matches of that rank's destinations, in whichever
 * process they are. */
#ifndef SEECUBE_MERGE_PASSES_SENDS_H
#define SEECUBE_MERGE_PASSES_SENDS_H

#include "merge/anomalies.h"
#include "merge/matches.h"
#include "merge/runner.h"
#include "trace/info.h"

/* Fills `matches`, `info->byte_count`, and `send_counts` by own stream. In `streams` it links each
 * send to its match, and makes a send with no destination one to its own rank. */
bool sends_list(PassRunner *runner, TraceInfo *info, Streams *streams, uint32_t *send_counts,
                Matches *matches, Anomalies *anomalies, Error *error);

#endif
