/* A recursive-descent parser for the filter language, and the tree of terms that it builds.
 * doc/scripts.md has the grammar. Private to src/model. */
#ifndef SEECUBE_MODEL_FILTER_PARSE_H
#define SEECUBE_MODEL_FILTER_PARSE_H

#include "model/filter_token.h"
#include "model/filter_types.h"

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
    FilterInterval *intervals; /* names are numbers too: their NameIds */
    size_t interval_count, interval_capacity;
    size_t root;
    FilterWarning warning;
};

/* Fills a filter that has only its vocabulary set. The caller frees it even on failure. */
bool filter_parse(Filter *filter, const char *text, const TraceInfo *info, Error *error);

#endif
