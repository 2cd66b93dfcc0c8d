#include "settings/speed.h"

#include "base/minmax.h"
#include "text/notation.h"

#include <math.h>
#include <string.h>

/* Takes the sign of a multiple off the text, and returns what the number is to be divided by; or 0
 * if there is no such sign. */
static double take_multiple(Span *text) {
    static const char *const signs[] = {"x", "×", "*"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        if (span_take_ending(text, signs[i]))
            return 1;
        if (span_starts_with(*text, signs[i])) {
            size_t length = strlen(signs[i]);
            *text = span_trim((Span){text->start + length, text->length - length});
            return 1;
        }
    }
    return span_take_ending(text, "%") ? 100 : 0;
}

bool speed_parse(Span text, SpeedSpec *speed, Error *error) {
    Span whole = span_trim(text), number = whole;
    double divisor = take_multiple(&number);
    SpeedSpec parsed = {0};
    char buffer[NOTATION_TEXT_SIZE];
    if (divisor > 0) {
        if (!notation_resolve(&number, QUANTITY_REAL, buffer, error))
            return false;
        if (!number_parse_real(number, &parsed.factor))
            return FAIL_USAGE(error, "'%.*s' is not a multiple such as 2x or 0.5x",
                              SPAN_SHOWN(whole));
        parsed.factor /= divisor;
    } else if (whole.length > 0) {
        span_take_ending(&number, "/s");
        if (!nanos_parse(number, &parsed.per_second, error))
            return FAIL_USAGE(error, "%s; or write a multiple such as 2x", error->text);
    }
    if (whole.length > 0 && parsed.per_second <= 0 && parsed.factor <= 0)
        return FAIL_USAGE(error, "it must be above 0");
    *speed = parsed;
    return true;
}

ShortText speed_spec_text(SpeedSpec speed) {
    if (speed.factor <= 0)
        return time_spec_text(
            (TimeSpec){speed.per_second > 0 ? TIME_ABSOLUTE : TIME_UNSET, speed.per_second});
    ShortText text = number_exact(speed.factor);
    text_append(text.text, sizeof text.text, "x");
    return text;
}

Nanos speed_resolve(SpeedSpec speed, Nanos normal) {
    if (speed.factor <= 0)
        return speed.per_second > 0 ? speed.per_second : normal;
    double scaled = round((double)normal * speed.factor);
    return scaled >= (double)NANOS_LIMIT ? NANOS_LIMIT : GREATER((Nanos)scaled, 1);
}
