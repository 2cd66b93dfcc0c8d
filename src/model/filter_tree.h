/* A compiled filter, as its parser builds it and its evaluator reads it. */
#ifndef SEECUBE_MODEL_FILTER_TREE_H
#define SEECUBE_MODEL_FILTER_TREE_H

#include "model/filter.h"

/* A comparison is the set of outcomes that it accepts. */
enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4 };

#define TERM_NONE SIZE_MAX

typedef struct {
    enum { TERM_ANY, TERM_ALL, TERM_WITHIN, TERM_FIELDS } kind;
    bool negated;
    size_t next;         /* under the same parent, or TERM_NONE */
    size_t first;        /* ANY, ALL: its first term. WITHIN: its first interval. */
    size_t count;        /* WITHIN: its intervals, which are sorted and disjoint */
    size_t field, other; /* WITHIN has no other */
    unsigned orders;     /* FIELDS */
} Term;

struct Filter {
    Vocabulary vocabulary;
    uint32_t used; /* a bit for each field */
    Term *terms;
    size_t term_count, term_capacity;
    Interval *intervals; /* names are numbers too: their NameIds */
    size_t interval_count, interval_capacity;
    size_t root;
    FilterWarning warning;
};

#endif
