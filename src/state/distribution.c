#include "state/distribution.h"

#include <math.h>

/* The low end of a scale leaves out this share of the values. A window that just touches a flight
 * gives a tiny value, and those would stretch the scale over many empty decades. */
#define LOW_TAIL 0.03

static double bin_start(size_t bin) {
    return (DoubleBits){.bits = (uint64_t)(bin + VALUE_COUNTS_FIRST_BIN) << VALUE_COUNTS_SHIFT}
        .real;
}

/* From 0 to DISTRIBUTION_BINS. */
static double place_on_scale(const Distribution *distribution, double value) {
    if (value >= distribution->most)
        return DISTRIBUTION_BINS;
    if (value <= distribution->least)
        return 0;
    return DISTRIBUTION_BINS * log(value / distribution->least) /
           log(distribution->most / distribution->least);
}

static void spread_share(Distribution *distribution, size_t bin, double share) {
    double from = place_on_scale(distribution, bin_start(bin));
    double to = place_on_scale(distribution, bin_start(bin + 1));
    size_t first = (size_t)LESSER(from, DISTRIBUTION_BINS - 1);
    if (to <= from) {
        distribution->bins[first] += share;
        return;
    }
    for (size_t i = first; i < DISTRIBUTION_BINS && (double)i < to; i++)
        distribution->bins[i] +=
            share * (fmin(to, (double)i + 1) - fmax(from, (double)i)) / (to - from);
}

void value_counts_merge(ValueCounts *sum, const ValueCounts *other) {
    sum->samples += other->samples;
    sum->nonzero += other->nonzero;
    if (other->most == 0)
        return;
    sum->least = sum->most == 0 ? other->least : LESSER(sum->least, other->least);
    sum->most = GREATER(sum->most, other->most);
    for (size_t bin = 0; bin < VALUE_COUNTS_BINS; bin++)
        sum->bins[bin] += other->bins[bin];
}

void distribution_of_values(const ValueCounts *counts, Distribution *distribution) {
    *distribution = (Distribution){.zero_share = 1};
    uint64_t total = 0;
    for (size_t bin = 0; bin < VALUE_COUNTS_BINS; bin++)
        total += counts->bins[bin];
    if (total == 0)
        return;
    size_t low = 0;
    for (uint64_t below = counts->bins[0]; (double)below <= LOW_TAIL * (double)total;)
        below += counts->bins[++low];
    distribution->least = fmax(counts->least, fmin(bin_start(low), counts->most));
    distribution->most = counts->most;
    double above_zero =
        fmin(fmax((double)counts->nonzero, 1) / fmax((double)counts->samples, 1), 1);
    distribution->zero_share = 1 - above_zero;
    for (size_t bin = 0; bin < VALUE_COUNTS_BINS; bin++)
        if (counts->bins[bin])
            spread_share(distribution, bin, above_zero * (double)counts->bins[bin] / (double)total);
}

static bool is_commoner(MapEntry a, MapEntry b) {
    return a.value != b.value ? a.value > b.value : (int64_t)a.key < (int64_t)b.key;
}

void distribution_add_categories(const Map *weights, Distribution *distribution) {
    MapEntry commonest[DISTRIBUTION_CATEGORIES + 1], entry;
    uint32_t count = 0;
    for (size_t position = 0; map_next(weights, &position, &entry);) {
        uint32_t i = count;
        for (; i > 0 && is_commoner(entry, commonest[i - 1]); i--)
            commonest[i] = commonest[i - 1];
        commonest[i] = entry;
        count += count < DISTRIBUTION_CATEGORIES;
    }
    for (uint32_t i = 0; i < count && distribution->category_count < DISTRIBUTION_CATEGORIES; i++) {
        double code = (double)(int64_t)commonest[i].key;
        uint32_t place = 0;
        while (place < distribution->category_count && distribution->categories[place] != code)
            place++;
        distribution->categories[place] = code;
        distribution->category_count += place == distribution->category_count;
    }
}
