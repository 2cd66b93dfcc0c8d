/* The distribution of a parameter's values, for color scales, and the counts that it is made from.
 */
#ifndef SEECUBE_STATE_DISTRIBUTION_H
#define SEECUBE_STATE_DISTRIBUTION_H

#include "base/map.h"
#include "base/minmax.h"
#include "model/model.h"

enum { DISTRIBUTION_BINS = 128, DISTRIBUTION_CATEGORIES = 64 };

/* A parameter's values over the whole range, at the default window. */
typedef struct {
    double least; /* a low end for logarithmic scales: above 0 unless all values are 0 */
    double most;
    double zero_share;              /* of all values; the rest are in the bins */
    double bins[DISTRIBUTION_BINS]; /* shares, in equal ratios from `least` to `most` */
    uint32_t category_count;        /* for a category: the commonest codes, the commonest first */
    double categories[DISTRIBUTION_CATEGORIES];
} Distribution;

/* The default window is 1/100 of the model's range. While a trace is `growing` it is at least 0.2
 * s, since a young run would otherwise be judged by windows far shorter than its later ones. */
static inline Nanos default_window_of(const Model *model, bool growing) {
    return GREATER((model->range.to - model->range.from) / 100, growing ? NANOS_PER_SECOND / 5 : 1);
}

typedef union {
    double real;
    uint64_t bits;
} DoubleBits;

/* A bin is the exponent of a double and the first four bits of its fraction, from 2^-88 up. */
enum {
    VALUE_COUNTS_SHIFT = 48,
    VALUE_COUNTS_FIRST_BIN = (1023 - 88) * 16,
    VALUE_COUNTS_BINS = 184 * 16,
};

#define VALUE_COUNTS_LEAST 0x1p-88 /* the start of the first bin */
#define VALUE_COUNTS_LIMIT 0x1p96  /* the end of the last */

/* A histogram of values above 0. Zeroed, it is empty and ready. */
typedef struct {
    uint64_t samples, nonzero; /* values sampled, and those above 0: they give the share of zeros */
    double least, most;
    uint64_t bins[VALUE_COUNTS_BINS];
} ValueCounts;

/* Takes a value above 0. */
static inline void value_counts_add(ValueCounts *counts, double value) {
    int64_t bin =
        (int64_t)((DoubleBits){value}.bits >> VALUE_COUNTS_SHIFT) - VALUE_COUNTS_FIRST_BIN;
    counts->bins[CLAMPED(bin, 0, VALUE_COUNTS_BINS - 1)]++;
    if (value < counts->least || counts->most == 0)
        counts->least = value;
    counts->most = GREATER(counts->most, value);
}

void value_counts_merge(ValueCounts *sum, const ValueCounts *other);

void distribution_of_values(const ValueCounts *counts, Distribution *distribution);

/* Appends the commonest codes that are not listed yet. `weights` is by code, as a signed 64-bit
 * number. */
void distribution_add_categories(const Map *weights, Distribution *distribution);

#endif
