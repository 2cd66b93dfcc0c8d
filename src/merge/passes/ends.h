/* Once times are final, notes by match when each message arrives and is received, and tells the
 * process of its source. No later pass then reads one stream on behalf of another. */
#ifndef SEECUBE_MERGE_PASSES_ENDS_H
#define SEECUBE_MERGE_PASSES_ENDS_H

#include "merge/matches.h"

typedef struct {
    Nanos *times; /* by match: that of its receive, and then that of its arrival */
    size_t width; /* 1 if the trace has no arrivals */
} EndTimes;

/* NANOS_NEVER if the message has no such end. */
static inline Nanos end_time(const EndTimes *ends, uint32_t match, MatchEnd end) {
    size_t place = end == END_ARRIVE;
    return place < ends->width ? ends->times[match * ends->width + place] : NANOS_NEVER;
}

/* The times take the place of the matches' `send_times`. */
bool ends_find(PassRunner *runner, const RecordCounts *counts, Matches *matches, EndTimes *ends,
               Error *error);

#endif
