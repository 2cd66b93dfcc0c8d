/* One pass over a trace's events, which a background thread decodes ahead of their use. */
#ifndef SEECUBE_TRACE_READ_AHEAD_H
#define SEECUBE_TRACE_READ_AHEAD_H

#include "trace/trace.h"

/* It is called on the caller's thread, with at least one event. */
typedef bool (*EventRunVisitor)(void *context, const Event *events, size_t count, Error *error);

/* Visits the events from the one numbered `position` to the last. */
bool read_ahead_visit(const Trace *trace, uint64_t position, EventRunVisitor visit, void *context,
                      Error *error);

#endif
