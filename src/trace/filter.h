/* The filter language, which selects whole messages: tag == 3 && bytes > 4k && source in 0..15 */
#ifndef SEECUBE_TRACE_FILTER_H
#define SEECUBE_TRACE_FILTER_H

#include "trace/info.h"

typedef struct Filter Filter;

/* `info` gives region names and the duration, and must outlive the filter. A mistake is a usage
 * error that gives its column and what would be valid there. */
Filter *filter_compile(const char *text, const TraceInfo *info, Error *error);
void filter_free(Filter *filter);

/* Safe from any thread. `placement` gives `hops`. */
bool filter_accepts(const Filter *filter, const Message *message, const Placement *placement);

#endif
