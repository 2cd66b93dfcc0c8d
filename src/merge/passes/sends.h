/* Makes an unpaired match for every send, with the region that it was sent from. It reads each
 * rank's stream alone, and writes to the matches of that rank's destinations. */
#ifndef SEECUBE_MERGE_PASSES_SENDS_H
#define SEECUBE_MERGE_PASSES_SENDS_H

#include "merge/anomalies.h"
#include "merge/matches.h"
#include "merge/runner.h"
#include "trace/info.h"

/* All that matching needs to know of a send, so that it never reads the sender's stream. */
typedef struct {
    Nanos time;
    uint64_t bytes;
    uint64_t id; /* if the match has one */
    int32_t tag;
    uint32_t comm;
} SendHeader;

typedef struct {
    Nanos time;
    uint32_t record, match;
} SendTime;

/* The sends of each stream, in its order. It owns both members. */
typedef struct {
    Scratch times;   /* SendTimes */
    uint32_t *first; /* by stream, and one more for the end */
} Sends;

/* Fills `sends`, `matches`, `headers` (a SendHeader by match) and `info->byte_count`. In `streams`
 * it links each send to its match, and makes a send with no destination one to its own rank. */
bool sends_list(PassRunner *runner, TraceInfo *info, Streams *streams, Sends *sends,
                Matches *matches, Scratch *headers, Anomalies *anomalies, Error *error);

#endif
