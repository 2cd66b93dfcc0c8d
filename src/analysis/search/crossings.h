/* Finds the times at which a condition on parameters becomes true for a node, channel or pair. That
 * happens when the object changes, or when a value that moves continuously, such as a time or a
 * windowed mean, crosses a bound. A hit at t means that it holds at t and did not at t - 1 ns. */
#ifndef SEECUBE_ANALYSIS_SEARCH_CROSSINGS_H
#define SEECUBE_ANALYSIS_SEARCH_CROSSINGS_H

#include "analysis/search/condition.h"

typedef struct Crossings Crossings;

/* The index and the condition must outlive it. */
Crossings *crossings_new(const Index *index, const Condition *condition, Nanos window,
                         Error *error);
void crossings_free(Crossings *crossings);

/* As search_visit. */
bool crossings_visit(Crossings *self, TimeRange range, HitVisitor visit, void *context,
                     const Progress *progress, Error *error);

#endif
