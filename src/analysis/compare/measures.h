/* What a comparison measures of each side, before it looks for a cause. */
#ifndef SEECUBE_ANALYSIS_COMPARE_MEASURES_H
#define SEECUBE_ANALYSIS_COMPARE_MEASURES_H

#include "analysis/losses.h"
#include "analysis/sums.h"

/* Both pointers are borrowed. */
typedef struct {
    const Index *index;
    const char *title;
} CompareSide;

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

/* A ratio below the first is not mentioned, and one below the second is not called a cause. */
#define COMPARE_NOTICEABLE 1.005
#define COMPARE_SIGNIFICANT 1.2

static inline bool compare_is_one_run(const CompareSide *a, const CompareSide *b) {
    return index_trace(a->index) == index_trace(b->index);
}

static inline double measured_span(const Measures *side) {
    return (double)run_span_length(&side->totals.efficiency.span);
}

/* The mean number of hops per byte or, if the trace has no sizes, per message. */
static inline double measured_hops(const Measures *side) {
    const TopTotals *totals = &side->totals;
    return totals->bytes > 0 ? share_of((double)totals->hop_bytes, (double)totals->bytes)
                             : share_of((double)totals->hops, (double)totals->messages);
}

#endif
