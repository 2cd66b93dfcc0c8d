#include "text/times.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "text/notation.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *symbol, *ascii;
    Nanos length;
    int scale;
} TimeUnit;

static const TimeUnit units[] = {{"s", "s", NANOS_PER_SECOND, 9},
                                 {"ms", "ms", 1000000, 6},
                                 {"µs", "us", 1000, 3},
                                 {"ns", "ns", 1, 0}};

bool nanos_unit_scale(Span unit, int *scale) {
    static const struct {
        const char *text;
        int scale;
    } prefixes[] = {{"", 9},  {"m", 6},    {"milli", 6}, {"u", 3}, {"µ", 3},
                    {"μ", 3}, {"\xb5", 3}, {"micro", 3}, {"n", 0}, {"nano", 0}};
    static const char *const stems[] = {"s", "sec", "secs", "second", "seconds"};
    for (size_t p = 0; p < COUNT_OF(prefixes); p++) {
        if (!span_starts_with(unit, prefixes[p].text))
            continue;
        size_t skip = strlen(prefixes[p].text);
        for (size_t s = 0; s < COUNT_OF(stems); s++) {
            if (span_is((Span){unit.start + skip, unit.length - skip}, stems[s])) {
                *scale = prefixes[p].scale;
                return true;
            }
        }
    }
    return false;
}

bool nanos_parse(Span text, Nanos *time, Error *error) {
    text = span_trim(text);
    Span digits = text, unit = number_take_unit(&digits);
    char buffer[NOTATION_TEXT_SIZE];
    if (!notation_resolve(&digits, QUANTITY_REAL, buffer, error))
        return false;
    int scale = 9;
    Nanos value = 0;
    NumberStatus status = unit.length == 0 || nanos_unit_scale(unit, &scale)
                              ? number_parse_scaled(digits, scale, &value)
                              : NUMBER_MALFORMED;
    if (status == NUMBER_MALFORMED)
        return FAIL_USAGE(error, "'%.*s' is not a time; write a number with s, ms, us or ns",
                          SPAN_SHOWN(text));
    if (status == NUMBER_TOO_LARGE || value > NANOS_LIMIT || value < -NANOS_LIMIT)
        return FAIL_USAGE(error, "the time '%.*s' is past the limit of 146 years",
                          SPAN_SHOWN(text));
    *time = value;
    return true;
}

static uint64_t magnitude_of(Nanos time) {
    return time < 0 ? 0 - (uint64_t)time : (uint64_t)time;
}

char *nanos_put(char *out, Nanos time) {
    if (time < 0)
        *out++ = '-';
    uint64_t magnitude = magnitude_of(time);
    out = number_put(out, (int64_t)(magnitude / NANOS_PER_SECOND));
    *out = '.';
    uint32_t fraction = (uint32_t)(magnitude % NANOS_PER_SECOND);
    for (size_t i = 9; i > 0; i--, fraction /= 10)
        out[i] = (char)('0' + fraction % 10);
    return out + 10;
}

ShortText nanos_seconds(Nanos time) {
    ShortText result;
    *nanos_put(result.text, time) = '\0';
    return result;
}

static const TimeUnit *unit_for(Nanos time) {
    const TimeUnit *unit = units;
    while (unit->length > 1 && magnitude_of(time) < (uint64_t)unit->length)
        unit++;
    return unit;
}

/* The number alone, rounded to `decimals`, which is at most the unit's scale. */
static ShortText in_unit(Nanos time, const TimeUnit *unit, int decimals) {
    uint64_t parts = 1;
    for (int i = 0; i < decimals; i++)
        parts *= 10;
    uint64_t last_place = (uint64_t)unit->length / parts;
    uint64_t count = (magnitude_of(time) + last_place / 2) / last_place;
    ShortText result = {""};
    text_append(result.text, sizeof result.text, "%s%" PRIu64, time < 0 ? "-" : "", count / parts);
    if (decimals > 0)
        text_append(result.text, sizeof result.text, ".%0*" PRIu64, decimals, count % parts);
    return result;
}

static ShortText without_trailing_zeros(ShortText number) {
    if (strchr(number.text, '.')) {
        size_t length = strlen(number.text);
        while (number.text[length - 1] == '0')
            length--;
        number.text[number.text[length - 1] == '.' ? length - 1 : length] = '\0';
    }
    return number;
}

ShortText nanos_brief(Nanos time) {
    const TimeUnit *unit = time == 0 ? units : unit_for(time);
    uint64_t whole = magnitude_of(time) / (uint64_t)unit->length;
    int decimals = whole < 10 ? 3 : whole < 100 ? 2 : whole < 1000 ? 1 : 0;
    ShortText result = without_trailing_zeros(in_unit(time, unit, LESSER(decimals, unit->scale)));
    text_append(result.text, sizeof result.text, " %s", unit->symbol);
    return result;
}

ShortText nanos_clock(Nanos time, Nanos whole, Nanos step) {
    const TimeUnit *unit = unit_for(whole);
    int decimals = 0;
    for (Nanos place = unit->length; place > GREATER(step, 1); place /= 10)
        decimals++;
    ShortText result = in_unit(time, unit, decimals);
    text_append(result.text, sizeof result.text, " %s", unit->symbol);
    return result;
}

static bool parse_percentage(Span text, TimeSpec *spec, Error *error) {
    int64_t share = 0;
    NumberStatus status =
        number_parse_scaled(span_trim((Span){text.start, text.length - 1}), 7, &share);
    if (status > NUMBER_ROUNDED || share < 0)
        return FAIL_USAGE(error, "'%.*s' is not a percentage of the trace", SPAN_SHOWN(text));
    *spec = (TimeSpec){TIME_SHARE, share};
    return true;
}

bool time_spec_parse(Span text, TimeSpec *spec, Error *error) {
    text = span_trim(text);
    if (span_is(text, "end") || span_is(text, "start")) {
        *spec = (TimeSpec){TIME_SHARE, span_is(text, "end") ? TIME_WHOLE_SHARE : 0};
        return true;
    }
    if (text.length > 0 && text.start[text.length - 1] == '%')
        return parse_percentage(text, spec, error);
    Nanos time = 0;
    if (!nanos_parse(text, &time, error))
        return false;
    if (time < 0)
        return FAIL_USAGE(error, "'%.*s' is negative, and a trace starts at 0", SPAN_SHOWN(text));
    *spec = (TimeSpec){TIME_ABSOLUTE, time};
    return true;
}

Nanos time_spec_resolve(TimeSpec spec, Nanos duration, Nanos if_unset) {
    if (spec.kind == TIME_UNSET)
        return if_unset;
    Nanos time =
        spec.kind == TIME_SHARE ? nanos_scale(duration, spec.value, TIME_WHOLE_SHARE) : spec.value;
    return LESSER(time, NANOS_LIMIT);
}

ShortText time_spec_text(TimeSpec spec) {
    static const TimeUnit percent = {"%", "%", TIME_WHOLE_SHARE / 100, 7};
    if (spec.kind == TIME_UNSET)
        return (ShortText){""};
    const TimeUnit *unit = spec.kind == TIME_SHARE ? &percent : unit_for(spec.value);
    ShortText result = without_trailing_zeros(in_unit(spec.value, unit, unit->scale));
    text_append(result.text, sizeof result.text, "%s", unit->ascii);
    return result;
}
