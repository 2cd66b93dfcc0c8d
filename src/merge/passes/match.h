/* Pairs arrivals and receives with sends: first by id, then the rest by their order for each
 * source, communicator and tag. Time plays no part. It works on one destination at a time, and
 * reads no other rank's stream. */
#ifndef SEECUBE_MERGE_PASSES_MATCH_H
#define SEECUBE_MERGE_PASSES_MATCH_H

#include "merge/matches.h"
#include "merge/runner.h"

/* Counts of messages, over all processes. */
typedef struct {
    uint64_t backwards; /* they end before they are sent, by the input's clocks */
    uint64_t suspects;
} MatchDoubts;

/* Fills the ends of the matches of own destinations, and their links in `streams`. */
bool match_messages(PassRunner *runner, const RecordCounts *counts, Streams *streams,
                    Matches *matches, MatchDoubts *doubts, Error *error);

#endif
