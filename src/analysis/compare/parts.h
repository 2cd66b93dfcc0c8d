/* What the parts of a comparison share: compare.c measures, compare_cause.c judges, and
 * compare_words.c tells. */
#ifndef SEECUBE_ANALYSIS_COMPARE_PARTS_H
#define SEECUBE_ANALYSIS_COMPARE_PARTS_H

#include "analysis/compare/compare.h"
#include "analysis/losses.h"

typedef struct {
    CompareSide side;
    TopTotals totals;
    uint64_t pairs;         /* of ranks, with traffic */
    ChannelId peak_channel; /* where the peak is first reached */
    Nanos peak_at;
    WaitTotals waits;
    Contention contention;
    Losses losses;
} Measures;

/* Ratios below these are not worth a word, and not worth calling a cause. */
#define COMPARE_NOTICEABLE 1.005
#define COMPARE_TELLING 1.2

static inline bool compare_is_one_run(const CompareSide *a, const CompareSide *b) {
    return index_trace(a->index) == index_trace(b->index);
}

static inline double measured_span(const Measures *side) {
    return (double)run_span_length(&side->totals.efficiency.span);
}

/* For each byte or, with no sizes, for each message. */
double measured_hops(const Measures *side);

/* `*stake` is how much of the difference the cause accounts for, in nanoseconds. */
CompareCause compare_find_cause(const Measures *slow, const Measures *fast, double *stake);

/* `differing_pairs` of ranks are sent other bytes on one side than on the other. */
void compare_write_sentences(const Measures sides[2], uint64_t differing_pairs,
                             Comparison *comparison);

#endif
