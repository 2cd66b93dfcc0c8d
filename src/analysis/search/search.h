/* A search finds the moments at which one condition is met, within the index's model. The moments
 * do not depend on the range that is asked for, so any way through time gives the same. */
#ifndef SEECUBE_ANALYSIS_SEARCH_SEARCH_H
#define SEECUBE_ANALYSIS_SEARCH_SEARCH_H

#include "analysis/search/condition.h"
#include "analysis/table.h"

typedef struct Search Search;

/* `window` is that of windowed parameters. The index must outlive it. One thread at a time. */
Search *search_new(const Index *index, const char *condition, Nanos window, Error *error);
void search_free(Search *search);

/* Visits the hits in `range`, in time order. The cost follows what happens in the range, plus a
 * seek unless it starts just after the last. To name a leave that has no name, the events before
 * it are read, but only once. */
bool search_visit(Search *search, TimeRange range, HitVisitor visit, void *context,
                  const Progress *progress, Error *error);

/* The first `limit` hits (all, for 0) as the table "hits", whose columns suit the condition.
 * `*more` tells whether there are others. */
bool search_list(Search *search, size_t limit, const Progress *progress, Table *table, bool *more,
                 Error *error);

#endif
