/* Time: a signed 64-bit count of nanoseconds. text/times.h parses and prints it. */
#ifndef SEECUBE_BASE_NANOS_H
#define SEECUBE_BASE_NANOS_H

#include "base/minmax.h"

#include <stdint.h>

typedef int64_t Nanos;

#define NANOS_PER_SECOND INT64_C(1000000000)
#define NANOS_NEVER INT64_MAX

/* Times in a trace lie within this of 0 (146 years), so that any two can be subtracted. */
#define NANOS_LIMIT (INT64_MAX / 2)

/* Both ends are included. */
typedef struct {
    Nanos from, to;
} TimeRange;

/* time * numerator / denominator, rounded down, with no overflow on the way. */
static inline Nanos nanos_scale(Nanos time, int64_t numerator, int64_t denominator) {
    __extension__ typedef __int128 Wide;
    Wide product = (Wide)time * numerator;
    Wide quotient = product / denominator;
    if (quotient * denominator != product && (product < 0) != (denominator < 0))
        quotient--;
    return (Nanos)CLAMPED(quotient, INT64_MIN, INT64_MAX);
}

#endif
