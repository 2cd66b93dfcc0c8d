/* The run's span is the model's range without start-up and shut-down. Times and shares in every
 * analysis refer to it. It holds every send, and does not depend on the network, the placement or
 * the filter. For most traces, finding it reads only their first and last events. */
#ifndef SEECUBE_ANALYSIS_RUN_SPAN_H
#define SEECUBE_ANALYSIS_RUN_SPAN_H

#include "index/index.h"

typedef struct {
    TimeRange range;
    Nanos startup, shutdown; /* the rest of the model's range, before and after it */
    Rank last_rank;          /* the last to begin its shut-down; RANK_NONE if none is set apart */
} RunSpan;

/* If the user chose an end of the range, that end stays as it is. */
bool run_span_find(const Index *index, const Progress *progress, RunSpan *span, Error *error);

static inline Nanos run_span_length(const RunSpan *span) {
    return span->range.to - span->range.from;
}

enum { RUN_SPAN_TEXT_SIZE = 256 };

/* A sentence on what was set apart, or "" if nothing was. */
void run_span_describe(const RunSpan *span, char text[RUN_SPAN_TEXT_SIZE]);

#endif
