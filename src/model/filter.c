#include "model/filter.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "model/filter_parse.h"

#include <stdlib.h>

typedef enum {
    FIELD_SOURCE,
    FIELD_DESTINATION,
    FIELD_TAG,
    FIELD_BYTES,
    FIELD_COMM,
    FIELD_HOPS,
    FIELD_LATENCY,
    FIELD_FLIGHT,
    FIELD_TIME,
    FIELD_REGION,
    FIELD_COUNT
} MessageField;

const Vocabulary message_vocabulary = {
    .subject = "filter",
    .fields =
        {
            [FIELD_SOURCE] = {"source", FILTER_NODE},
            [FIELD_DESTINATION] = {"destination", FILTER_NODE},
            [FIELD_TAG] = {"tag", FILTER_INTEGER},
            [FIELD_BYTES] = {"bytes", FILTER_SIZE},
            [FIELD_COMM] = {"comm", FILTER_INTEGER},
            [FIELD_HOPS] = {"hops", FILTER_INTEGER},
            [FIELD_LATENCY] = {"latency", FILTER_LATENCY},
            [FIELD_FLIGHT] = {"flight", FILTER_LATENCY},
            [FIELD_TIME] = {"time", FILTER_TIME},
            [FIELD_REGION] = {"region", FILTER_NAME},
        },
    .count = FIELD_COUNT,
};

Filter *filter_compile_in(const Vocabulary *vocabulary, const char *text, const TraceInfo *info,
                          Error *error) {
    Filter *filter = memory_new(1, sizeof *filter, error);
    if (!filter)
        return NULL;
    filter->vocabulary = *vocabulary;
    if (filter_parse(filter, text, info, error))
        return filter;
    filter_free(filter);
    return NULL;
}

Filter *filter_compile(const char *text, const TraceInfo *info, Error *error) {
    return filter_compile_in(&message_vocabulary, text, info, error);
}

static int64_t value_of(MessageField field, const Message *message, Nanos flight,
                        const Placement *placement) {
    switch (field) {
    case FIELD_SOURCE:
        return message->source;
    case FIELD_DESTINATION:
        return message->destination;
    case FIELD_TAG:
        return message->tag;
    case FIELD_BYTES:
        return (int64_t)LESSER(message->bytes, (uint64_t)INT64_MAX - 1);
    case FIELD_COMM:
        return message->comm;
    case FIELD_HOPS:
        return placement_hops(placement, message->source, message->destination);
    case FIELD_LATENCY:
        return message->receive == NANOS_NEVER ? NANOS_NEVER : message->receive - message->send;
    case FIELD_FLIGHT:
        return flight;
    case FIELD_TIME:
        return message->send;
    default:
        return message->region;
    }
}

static bool is_within(const Filter *filter, const Term *term, int64_t value) {
    size_t low = term->first, high = term->first + term->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (value < filter->intervals[middle].low)
            high = middle;
        else if (value > filter->intervals[middle].high)
            low = middle + 1;
        else
            return true;
    }
    return false;
}

/* `host` and `never` equal themselves, but are neither less nor greater than anything. */
static bool is_ordered(const Filter *filter, size_t field, int64_t value) {
    return value != NANOS_NEVER &&
           (filter->vocabulary.fields[field].type != FILTER_NODE || value != RANK_FRONT_END);
}

static bool fields_compare(const Filter *filter, const Term *term, const int64_t *values) {
    int64_t a = values[term->field], b = values[term->other];
    if (term->orders != ORDER_EQUAL &&
        !(is_ordered(filter, term->field, a) && is_ordered(filter, term->other, b)))
        return false;
    return term->orders & (a < b ? ORDER_LESS : a > b ? ORDER_GREATER : ORDER_EQUAL);
}

/* It recurses no deeper than parentheses nest, which the parser bounds. */
static bool holds(const Filter *filter, size_t position, const int64_t *values) {
    const Term *term = &filter->terms[position];
    if (term->kind == TERM_WITHIN)
        return is_within(filter, term, values[term->field]) != term->negated;
    if (term->kind == TERM_FIELDS)
        return fields_compare(filter, term, values) != term->negated;
    bool decisive = term->kind == TERM_ANY;
    for (size_t part = term->first; part != TERM_NONE; part = filter->terms[part].next)
        if (holds(filter, part, values) == decisive)
            return decisive != term->negated;
    return decisive == term->negated;
}

bool filter_holds(const Filter *filter, const int64_t *values) {
    return holds(filter, filter->root, values);
}

bool filter_uses(const Filter *filter, size_t field) {
    return filter->used >> field & 1;
}

FilterWarning filter_warning(const Filter *filter) {
    return filter ? filter->warning : (FilterWarning){""};
}

bool filter_needs_flights(const Filter *filter) {
    return filter && filter_uses(filter, FIELD_FLIGHT);
}

bool filter_accepts(const Filter *filter, const Message *message, Nanos flight,
                    const Placement *placement) {
    int64_t values[FIELD_COUNT] = {0};
    for (uint32_t rest = filter->used; rest; rest &= rest - 1) {
        MessageField field = (MessageField)__builtin_ctz(rest);
        values[field] = value_of(field, message, flight, placement);
    }
    return filter_holds(filter, values);
}

FilterInterval filter_same_result(const Filter *filter, size_t field, int64_t value) {
    FilterInterval alike = {INT64_MIN, INT64_MAX};
    for (const Term *term = filter->terms; term < filter->terms + filter->term_count; term++) {
        for (size_t i = 0; term->kind == TERM_WITHIN && term->field == field && i < term->count;
             i++) {
            FilterInterval test = filter->intervals[term->first + i];
            if (value < test.low)
                test = (FilterInterval){INT64_MIN, test.low - 1};
            else if (value > test.high)
                test = (FilterInterval){test.high + 1, INT64_MAX};
            alike = (FilterInterval){GREATER(alike.low, test.low), LESSER(alike.high, test.high)};
        }
    }
    return alike;
}

void filter_free(Filter *filter) {
    if (!filter)
        return;
    free(filter->terms);
    free(filter->intervals);
    free(filter);
}
