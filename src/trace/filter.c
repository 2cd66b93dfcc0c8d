#include "trace/filter_tree.h"

#include "base/bounds.h"

#include <stdlib.h>

static Nanos time_until(const Message *message, Nanos end) {
    return end == NANOS_NEVER ? NANOS_NEVER : end - message->send;
}

static int64_t value_of(FilterField field, const Message *message, const Placement *placement) {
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
        return time_until(message, message->receive);
    case FIELD_FLIGHT:
        return time_until(message,
                          message->arrive != NANOS_NEVER ? message->arrive : message->receive);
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
static bool is_ordered(FilterField field, int64_t value) {
    return value != NANOS_NEVER && (field > FIELD_DESTINATION || value != RANK_HOST);
}

static bool fields_compare(const Term *term, const Message *message, const Placement *placement) {
    int64_t a = value_of(term->field, message, placement);
    int64_t b = value_of(term->other, message, placement);
    if (term->orders != ORDER_EQUAL && !(is_ordered(term->field, a) && is_ordered(term->other, b)))
        return false;
    return term->orders & (a < b ? ORDER_LESS : a > b ? ORDER_GREATER : ORDER_EQUAL);
}

/* It recurses no deeper than parentheses nest, which the parser bounds. */
static bool holds(const Filter *filter, size_t position, const Message *message,
                  const Placement *placement) {
    const Term *term = &filter->terms[position];
    if (term->kind == TERM_WITHIN)
        return is_within(filter, term, value_of(term->field, message, placement)) != term->negated;
    if (term->kind == TERM_FIELDS)
        return fields_compare(term, message, placement) != term->negated;
    bool decisive = term->kind == TERM_ANY;
    for (size_t part = term->first; part != TERM_NONE; part = filter->terms[part].next)
        if (holds(filter, part, message, placement) == decisive)
            return decisive != term->negated;
    return decisive == term->negated;
}

bool filter_accepts(const Filter *filter, const Message *message, const Placement *placement) {
    return holds(filter, filter->root, message, placement);
}

void filter_free(Filter *filter) {
    if (!filter)
        return;
    free(filter->terms);
    free(filter->intervals);
    free(filter);
}
