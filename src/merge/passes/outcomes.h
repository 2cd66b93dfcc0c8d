/* Once times are final, notes by match all that the merged trace needs of each message, in one row,
 * and tells the process of its source. No later pass then reads one stream on behalf of another. */
#ifndef SEECUBE_MERGE_PASSES_OUTCOMES_H
#define SEECUBE_MERGE_PASSES_OUTCOMES_H

#include "merge/matches.h"

typedef struct __attribute__((packed, aligned(4))) {
    MessageId id;   /* number_messages gives it */
    NameId region;  /* as in its match */
    Nanos receive;  /* NANOS_NEVER if it has no such end */
    Nanos arrive[]; /* the same, if the trace has arrivals */
} MessageOutcome;

typedef struct {
    char *rows;
    size_t row_size;
} Outcomes;

static inline MessageOutcome *outcome_of(const Outcomes *outcomes, uint32_t match) {
    return (MessageOutcome *)(outcomes->rows + match * outcomes->row_size);
}

static inline Nanos outcome_arrival(const Outcomes *outcomes, const MessageOutcome *outcome) {
    return outcomes->row_size > sizeof *outcome ? outcome->arrive[0] : NANOS_NEVER;
}

/* The rows take the place of the matches' `headers`, and their `send_times` are freed. The sources'
 * matches get their ends. */
bool outcomes_find(PassRunner *runner, const RecordCounts *counts, Matches *matches,
                   Outcomes *outcomes, Error *error);

#endif
