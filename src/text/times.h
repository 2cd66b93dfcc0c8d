/* Times to and from text, exactly. */
#ifndef SEECUBE_TEXT_TIMES_H
#define SEECUBE_TEXT_TIMES_H

#include "base/error.h"
#include "base/nanos.h"
#include "text/number.h"

/* The power of ten that turns `unit` (s, ms, us, ns, or spelled out) into nanoseconds. */
bool nanos_unit_scale(Span unit, int *scale);

/* Parses a number with a unit, or a bare number of seconds. Anything else is a usage error. */
bool nanos_parse(Span text, Nanos *time, Error *error);

/* Seconds with nine decimals. nanos_put writes at most 21 bytes, unterminated; returns the end. */
ShortText nanos_seconds(Nanos time);
char *nanos_put(char *out, Nanos time);

/* For people: up to four digits in a unit that suits, as "2.861 ms" or "40 µs". */
ShortText nanos_brief(Nanos time);

/* For a running clock: in the unit that suits `whole`, with a fixed number of decimals, enough to
 * tell apart times that are `step` apart. */
ShortText nanos_clock(Nanos time, Nanos whole, Nanos step);

#define TIME_WHOLE_SHARE INT64_C(1000000000)

/* A time as the user gave it, before the length of the trace is known. Zeroed, it is unset. */
typedef struct {
    enum { TIME_UNSET, TIME_ABSOLUTE, TIME_SHARE } kind;
    int64_t value; /* nanoseconds, or a share of the duration out of TIME_WHOLE_SHARE */
} TimeSpec;

/* What nanos_parse takes, a percentage, "start" or "end". A negative time is a usage error. */
bool time_spec_parse(Span text, TimeSpec *spec, Error *error);

/* The time that it means in a trace of this duration. */
Nanos time_spec_resolve(TimeSpec spec, Nanos duration, Nanos if_unset);

/* Text that reads back the same; empty when unset. */
ShortText time_spec_text(TimeSpec spec);

#endif
