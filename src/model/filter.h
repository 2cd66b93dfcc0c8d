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

/* Lists the names and patterns in the text that match nothing. They are not errors, because a live
 * run may still reach them, and one filter may serve many traces. `filter` may be NULL. */
FilterWarning filter_warning(const Filter *filter);

/* Whether a filter of messages tests the time in flight. `filter` may be NULL. */
bool filter_needs_flights(const Filter *filter);

/* A filter of messages has these fields, in this order. */
extern const Vocabulary message_vocabulary;

Filter *filter_compile_in(const Vocabulary *vocabulary, const char *text, const TraceInfo *info,
                          Error *error);

bool filter_uses(const Filter *filter, size_t field);

/* `values` is indexed by field. Only the fields that the filter uses are read. */
bool filter_holds(const Filter *filter, const int64_t *values);

/* The values around `value` for which every test of the field against a constant gives the same
 * result. */
FilterInterval filter_same_result(const Filter *filter, size_t field, int64_t value);

#endif
