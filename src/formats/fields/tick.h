/* The length of a clock's tick, kept as an exact fraction, and times counted in ticks. */
#ifndef SEECUBE_FORMATS_FIELDS_TICK_H
#define SEECUBE_FORMATS_FIELDS_TICK_H

#include "base/error.h"
#include "base/nanos.h"
#include "base/span.h"

/* One tick lasts numerator / denominator nanoseconds. Both are above 0. */
typedef struct {
    int64_t numerator, denominator;
} Tick;

/* "us", "62.5 ns", or a frequency such as "2.4 GHz". */
bool tick_parse(Span text, Tick *tick, Error *error);

/* `count` is a number of ticks with no thousands separators, and may have a fraction. False if it
 * is not a number. A time past NANOS_LIMIT comes out as NANOS_NEVER. */
bool tick_time(Tick tick, Span count, Nanos *time);

#endif
