/* Arithmetic for the analyses. Sums stop at INT64_MAX, so absurd sizes and times cannot wrap. */
#ifndef SEECUBE_ANALYSIS_SUMS_H
#define SEECUBE_ANALYSIS_SUMS_H

#include "base/minmax.h"
#include "base/nanos.h"

static inline void sum_add(int64_t *sum, uint64_t amount) {
    if (__builtin_add_overflow(*sum, amount, sum))
        *sum = INT64_MAX;
}

static inline void sum_add_times(int64_t *sum, uint64_t amount, uint64_t times) {
    uint64_t product;
    sum_add(sum, __builtin_mul_overflow(amount, times, &product) ? UINT64_MAX : product);
}

/* Returns 0 if the whole is not positive. */
static inline double share_of(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

/* How much of the time from `from` to `to` lies in the range. */
static inline uint64_t time_within(TimeRange range, Nanos from, Nanos to) {
    from = GREATER(from, range.from);
    to = LESSER(to, range.to);
    return to > from ? (uint64_t)(to - from) : 0;
}

#endif
