/* The filter language, which selects whole messages: tag == 3 && bytes > 4k && source in 0..15
 * With another vocabulary, the same language tests other things. */
#ifndef SEECUBE_MODEL_FILTER_H
#define SEECUBE_MODEL_FILTER_H

#include "model/filter_types.h"

/* `info` gives region names and the duration, and must outlive the filter. A mistake is a usage
 * error that gives its column and what would be valid there. */
Filter *filter_compile(const char *text, const TraceInfo *info, Error *error);
void filter_free(Filter *filter);

/* Safe from any thread. `flight` is the message's time in flight, and `placement` gives `hops`. */
bool filter_accepts(const Filter *filter, const Message *message, Nanos flight,
                    const Placement *placement);

/* Lists the names and patterns in the text that match nothing. They are no mistake, because a run
 * that is followed may yet reach them, and one filter serves many traces. `filter` may be NULL. */
FilterWarning filter_warning(const Filter *filter);

/* For a filter of messages, or NULL. */
bool filter_needs_flights(const Filter *filter);

/* A filter of messages has these fields, in this order. */
extern const Vocabulary message_vocabulary;

Filter *filter_compile_in(const Vocabulary *vocabulary, const char *text, const TraceInfo *info,
                          Error *error);

bool filter_uses(const Filter *filter, size_t field);

/* `values` is by field; only those that it uses are read. */
bool filter_holds(const Filter *filter, const int64_t *values);

/* The values around `value` that no test of the field against a constant tells apart from it. */
Interval filter_alike(const Filter *filter, size_t field, int64_t value);

#endif
