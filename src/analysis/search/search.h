/* A search finds the moments at which one condition is met, within the index's model. The hits do
 * not depend on the ranges that are asked for, or on their order. */
#ifndef SEECUBE_ANALYSIS_SEARCH_SEARCH_H
#define SEECUBE_ANALYSIS_SEARCH_SEARCH_H

#include "analysis/search/condition.h"
#include "analysis/table.h"

typedef struct Search Search;

/* `window` is the length in nanoseconds over which windowed parameters are averaged. The index must
 * outlive the search, and only one thread may use it at a time. */
Search *search_new(const Index *index, const char *condition, Nanos window, Error *error);
void search_free(Search *search);

/* Visits the hits in `range`, in time order. The cost is that of the changes in the range, plus a
 * seek unless the range starts just after the previous one. A leave with no name also costs reading
 * the events before it, once. */
bool search_visit(Search *search, TimeRange range, HitVisitor visit, void *context,
                  const Progress *progress, Error *error);

/* The first `limit` hits (all, for 0) as the table "hits", whose columns suit the condition.
 * `*more` tells whether there are others. */
bool search_list(Search *search, size_t limit, const Progress *progress, Table *table, bool *more,
                 Error *error);

#endif
