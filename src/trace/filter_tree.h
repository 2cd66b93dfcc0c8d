/* A compiled filter, as its parser builds it and its evaluator reads it. */
#ifndef SEECUBE_TRACE_FILTER_TREE_H
#define SEECUBE_TRACE_FILTER_TREE_H

#include "trace/filter.h"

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
} FilterField;

/* A comparison is the set of outcomes that it accepts. */
enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4 };

/* Both ends belong to it. Regions are numbers too: their NameIds. */
typedef struct {
    int64_t low, high;
} Interval;

#define TERM_NONE SIZE_MAX

typedef struct {
    enum { TERM_ANY, TERM_ALL, TERM_WITHIN, TERM_FIELDS } kind;
    bool negated;
    size_t next;              /* under the same parent, or TERM_NONE */
    size_t first;             /* ANY, ALL: its first term. WITHIN: its first interval. */
    size_t count;             /* WITHIN: its intervals, which are sorted and disjoint */
    FilterField field, other; /* WITHIN has no other */
    unsigned orders;          /* FIELDS */
} Term;

struct Filter {
    Term *terms;
    size_t term_count, term_capacity;
    Interval *intervals;
    size_t interval_count, interval_capacity;
    size_t root;
};

#endif
