/* What the two halves of a comparison share: compare.c measures, compare_words.c tells. */
#ifndef SEECUBE_ANALYSIS_COMPARE_PARTS_H
#define SEECUBE_ANALYSIS_COMPARE_PARTS_H

#include "analysis/compare.h"
#include "analysis/top.h"

typedef struct {
    CompareSide side;
    TopTotals totals;
    uint64_t pairs;         /* of ranks, with traffic */
    ChannelId peak_channel; /* where the peak is first reached */
    Nanos peak_at;
    uint32_t nodes; /* the ranks, over which the times are summed */
    double sending; /* nanoseconds in the activity `send`, summed over ranks */
} Measures;

/* `differing_pairs` of ranks are sent other bytes on one side than on the other. */
void compare_write_sentences(const Measures sides[2], uint64_t differing_pairs,
                             Comparison *comparison);

#endif
