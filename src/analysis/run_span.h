/* The part of the model's range that is left once start-up and shut-down are set apart. Times and
 * shares in every analysis are of this part. It holds every send, and does not depend on the
 * network, the placement or the filter. Finding it reads only the two ends of most traces. */
#ifndef SEECUBE_ANALYSIS_RUN_SPAN_H
#define SEECUBE_ANALYSIS_RUN_SPAN_H

#include "index/index.h"

typedef struct {
    TimeRange range;
    Nanos startup, shutdown; /* the rest of the model's range, before and after it */
    Rank last_rank;          /* the last to begin its shut-down; RANK_NONE if none is set apart */
} RunSpan;

/* Nothing is set apart at an end of the range that the user chose. */
bool run_span_find(const Index *index, const Progress *progress, RunSpan *span, Error *error);

static inline Nanos run_span_length(const RunSpan *span) {
    return span->range.to - span->range.from;
}

enum { RUN_SPAN_TEXT_SIZE = 256 };

/* A sentence on what was set apart, or "" if nothing was. */
void run_span_describe(const RunSpan *span, char text[RUN_SPAN_TEXT_SIZE]);

#endif
