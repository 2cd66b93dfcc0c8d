#include "formats/fields/tick.h"

#include "base/memory.h"
#include "text/notation.h"
#include "text/times.h"

#include <math.h>

enum { THOUSAND = 1000, MOST_DECIMALS = 9 };

static int64_t greatest_common_divisor(int64_t a, int64_t b) {
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static bool parse_fraction(Span amount, Span unit, Tick *tick) {
    static const char *const frequencies[] = {"hz", "khz", "mhz", "ghz"};
    const int64_t attoseconds_in_nanosecond = 1000000000;
    for (size_t i = 0; i < COUNT_OF(frequencies); i++) {
        if (span_is(unit, frequencies[i])) {
            tick->numerator = NANOS_PER_SECOND;
            return number_parse_scaled(amount, 3 * (int)i, &tick->denominator) == NUMBER_OK;
        }
    }
    int scale = -3;
    if (!span_is(unit, "ps") && !nanos_unit_scale(unit, &scale))
        return false;
    tick->denominator = 1;
    if (number_parse_scaled(amount, scale, &tick->numerator) == NUMBER_OK)
        return true;
    tick->denominator = attoseconds_in_nanosecond;
    return number_parse_scaled(amount, scale + 9, &tick->numerator) <= NUMBER_ROUNDED;
}

bool tick_parse(Span text, Tick *tick, Error *error) {
    Span amount = span_trim(text), unit = number_take_unit(&amount);
    amount = amount.length ? amount : span_of("1");
    char buffer[NOTATION_TEXT_SIZE];
    if (!notation_resolve(&amount, span_is(unit, "hz") ? QUANTITY_WHOLE : QUANTITY_REAL, buffer,
                          error))
        return false;
    if (!parse_fraction(amount, unit, tick) || tick->numerator <= 0 || tick->denominator <= 0)
        return FAIL(error,
                    "'%.*s' is not a unit of time; write s, ms, us, ns or ps, a length such as "
                    "'62.5 ns', or a frequency such as '2.4 GHz'",
                    SPAN_SHOWN(text));
    int64_t divisor = greatest_common_divisor(tick->numerator, tick->denominator);
    tick->numerator /= divisor;
    tick->denominator /= divisor;
    return true;
}

bool tick_time(Tick tick, Span count, Nanos *time) {
    int64_t value;
    NumberStatus status = number_parse_scaled(count, 0, &value);
    if (status == NUMBER_MALFORMED)
        return false;
    /* Take three more decimals at a time, for as long as there are more and they fit. */
    for (int decimals = 3; status == NUMBER_ROUNDED && decimals <= MOST_DECIMALS &&
                           tick.denominator <= INT64_MAX / THOUSAND;
         decimals += 3) {
        int64_t finer;
        NumberStatus finer_status = number_parse_scaled(count, decimals, &finer);
        if (finer_status == NUMBER_TOO_LARGE)
            break;
        value = finer;
        status = finer_status;
        tick.denominator *= THOUSAND;
    }
    bool too_large = status == NUMBER_TOO_LARGE ||
                     fabs((double)value) * ((double)tick.numerator / (double)tick.denominator) >
                         (double)NANOS_LIMIT;
    *time = too_large ? NANOS_NEVER : nanos_scale(value, tick.numerator, tick.denominator);
    return true;
}
