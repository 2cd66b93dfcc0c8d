/* Pairs arrivals and receives with sends: first by id, then the rest by their order for each
 * source, communicator and tag. Time plays no part. It works on one destination at a time, and
 * reads no other rank's stream. */
#ifndef SEECUBE_MERGE_PASSES_MATCH_H
#define SEECUBE_MERGE_PASSES_MATCH_H

#include "merge/matches.h"
#include "merge/runner.h"

/* Fills the ends of `matches` and their links in `streams`. `headers` is from sends_list.
 * `*backwards` gets the number of messages that end before they are sent, by the input's clocks. */
bool match_messages(PassRunner *runner, const RecordCounts *counts, const Scratch *headers,
                    Streams *streams, Matches *matches, uint64_t *backwards, Error *error);

#endif
