#include "model/filter_value.h"

#include "text/notation.h"
#include "text/size.h"
#include "text/times.h"

const char *filter_field_hint(const FilterField *field) {
    static const char time[] = "a time, such as 10us, 0.5s or 50%";
    static const char *const hints[] = {
        [FILTER_NODE] = "a node number or host",
        [FILTER_INTEGER] = "a whole number",
        [FILTER_SIZE] = "a size, such as 512, 4k or 1MiB",
        [FILTER_TIME] = time,
        [FILTER_LATENCY] = time,
        [FILTER_NAME] = "a name, such as \"solve\" or \"MPI_*\"",
        [FILTER_ACTIVITY] = "compute, send, wait, collective, io, idle or none",
        [FILTER_MEAN] = "a number, such as 2 or 0.5",
        [FILTER_FRACTION] = "a fraction, such as 0.9 or 90%",
        [FILTER_RATE] = "bytes a second, such as 100M or 1GB/s",
        [FILTER_SPAN] = time,
    };
    return hints[field->type];
}

static bool parse_time(Span text, Nanos duration, int64_t *value) {
    Error ignored;
    TimeSpec spec;
    if (!time_spec_parse(text, &spec, &ignored))
        return nanos_parse(text, value, &ignored); /* a backwards message's latency is negative */
    *value = time_spec_resolve(spec, duration, 0);
    return true;
}

static bool parse_units(FilterType type, Span text, Nanos duration, int64_t *units) {
    enum { DIGITS_OF_ONE = 9, DIGITS_OF_PERCENT = 7 };
    Error ignored;
    if (type == FILTER_SPAN)
        return parse_time(text, duration, units);
    if (type == FILTER_RATE) {
        span_take_ending(&text, "/s");
        return size_parse(text, units, &ignored);
    }
    char buffer[NOTATION_TEXT_SIZE];
    if (type == FILTER_MEAN && !notation_resolve(&text, QUANTITY_REAL, buffer, &ignored))
        return false;
    bool percent = type == FILTER_FRACTION && span_take_ending(&text, "%");
    return number_parse_scaled(text, percent ? DIGITS_OF_PERCENT : DIGITS_OF_ONE, units) <=
               NUMBER_ROUNDED &&
           (type != FILTER_FRACTION || *units <= FILTER_UNITS_IN_ONE);
}

static bool parse_activity(Span text, int64_t *value) {
    if (text.length > 1 && (*text.start == '"' || *text.start == '\''))
        text = (Span){text.start + 1, text.length - 2};
    for (*value = 0; *value < ACTIVITY_COUNT; ++*value)
        if (span_is(text, activity_names[*value]))
            return true;
    return false;
}

/* Values stay clear of the ends of int64_t, so that the parser can add or take 1. */
static bool parse_value(FilterType type, Span text, Nanos duration, int64_t *value) {
    Error ignored;
    switch (type) {
    case FILTER_NODE:
        *value = RANK_FRONT_END;
        return span_is(text, "host") ||
               notation_parse_integer(text, 0, INT64_MAX / 2, value, &ignored);
    case FILTER_INTEGER:
        return notation_parse_integer(text, INT64_MIN / 2, INT64_MAX / 2, value, &ignored);
    case FILTER_SIZE:
        return size_parse(text, value, &ignored) && *value < INT64_MAX;
    case FILTER_TIME:
        return parse_time(text, duration, value);
    case FILTER_LATENCY:
        *value = NANOS_NEVER;
        return span_is(text, "never") || parse_time(text, duration, value);
    case FILTER_ACTIVITY:
        return parse_activity(text, value);
    default:
        if (!parse_units(type, text, duration, value) || *value < 0 || *value >= INT64_MAX / 4)
            return false;
        *value *= 2;
        return true;
    }
}

/* Sets the error if it returns true. */
static bool is_ambiguous(FilterType type, Span text, Error *error) {
    char buffer[NOTATION_TEXT_SIZE];
    bool has_unit = number_take_unit(&text).length > 0;
    bool whole = type == FILTER_NODE || type == FILTER_INTEGER ||
                 (!has_unit && (type == FILTER_SIZE || type == FILTER_RATE));
    return !notation_resolve(&text, whole ? QUANTITY_WHOLE : QUANTITY_REAL, buffer, error);
}

bool filter_parse_value(const FilterField *field, Token token, Nanos duration, int64_t *value,
                        Error *error) {
    if (parse_value(field->type, token.text, duration, value))
        return true;
    return !is_ambiguous(field->type, token.text, error) &&
           FAIL_USAGE(error, "%s takes %s, not '%.*s'", field->name, filter_field_hint(field),
                      SPAN_SHOWN(token.text));
}

/* After a mismatch only the last star need take more, so this is never exponential. */
bool filter_name_matches(Span pattern, Span name) {
    Span after_star = {NULL, 0}, unclaimed = name;
    while (name.length > 0) {
        uint32_t wanted = pattern.length > 0 ? utf8_next(&pattern) : 0;
        if (wanted == '*') {
            after_star = pattern;
            unclaimed = name;
        } else if (utf8_next(&name) != wanted && wanted != '?') {
            if (!after_star.start)
                return false;
            utf8_next(&unclaimed);
            pattern = after_star;
            name = unclaimed;
        }
    }
    while (pattern.length > 0)
        if (utf8_next(&pattern) != '*')
            return false;
    return true;
}
