#include "trace/filter_value.h"

#include "trace/size.h"

const char *const filter_field_names[FIELD_COUNT] = {
    [FIELD_SOURCE] = "source",   [FIELD_DESTINATION] = "destination",
    [FIELD_TAG] = "tag",         [FIELD_BYTES] = "bytes",
    [FIELD_COMM] = "comm",       [FIELD_HOPS] = "hops",
    [FIELD_LATENCY] = "latency", [FIELD_FLIGHT] = "flight",
    [FIELD_TIME] = "time",       [FIELD_REGION] = "region",
};

ValueType filter_field_type(FilterField field) {
    static const ValueType types[FIELD_COUNT] = {
        [FIELD_SOURCE] = VALUE_NODE,  [FIELD_DESTINATION] = VALUE_NODE,
        [FIELD_TAG] = VALUE_INTEGER,  [FIELD_BYTES] = VALUE_SIZE,
        [FIELD_COMM] = VALUE_INTEGER, [FIELD_HOPS] = VALUE_INTEGER,
        [FIELD_LATENCY] = VALUE_TIME, [FIELD_FLIGHT] = VALUE_TIME,
        [FIELD_TIME] = VALUE_TIME,    [FIELD_REGION] = VALUE_NAME,
    };
    return types[field];
}

const char *filter_field_hint(FilterField field) {
    static const char *const hints[] = {
        [VALUE_NODE] = "a node number or host",
        [VALUE_INTEGER] = "a whole number",
        [VALUE_SIZE] = "a size, such as 512, 4k or 1MiB",
        [VALUE_TIME] = "a time, such as 10us, 0.5s or 50%",
        [VALUE_NAME] = "a name, such as \"solve\" or \"MPI_*\"",
    };
    return hints[filter_field_type(field)];
}

static bool parse_time(FilterField field, Span text, Nanos duration, int64_t *value) {
    Error ignored;
    TimeSpec spec;
    if (field != FIELD_TIME && span_is(text, "never"))
        *value = NANOS_NEVER;
    else if (time_spec_parse(text, &spec, &ignored))
        *value = time_spec_resolve(spec, duration, 0);
    else /* the latency of a message that runs backwards is negative */
        return nanos_parse(text, value, &ignored);
    return true;
}

/* Values stay clear of the ends of int64_t, so that the parser can add or take 1. */
static bool parse_value(FilterField field, Span text, Nanos duration, int64_t *value) {
    Error ignored;
    switch (filter_field_type(field)) {
    case VALUE_NODE:
        *value = RANK_HOST;
        return span_is(text, "host") || number_parse_integer(text, 0, INT64_MAX / 2, value);
    case VALUE_SIZE:
        return size_parse(text, value, &ignored) && *value < INT64_MAX;
    case VALUE_TIME:
        return parse_time(field, text, duration, value);
    default:
        return number_parse_integer(text, INT64_MIN / 2, INT64_MAX / 2, value);
    }
}

bool filter_parse_value(FilterField field, Token token, Nanos duration, int64_t *value,
                        Error *error) {
    return parse_value(field, token.text, duration, value) ||
           FAIL_USAGE(error, "%s takes %s, not '%.*s'", filter_field_names[field],
                      filter_field_hint(field), SPAN_SHOWN(token.text));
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
