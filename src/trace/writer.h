/* Writes a .sct file from facts that are already merged. */
#ifndef SEECUBE_TRACE_WRITER_H
#define SEECUBE_TRACE_WRITER_H

#include "base/progress.h"
#include "trace/info.h"

/* Each function fills in `count` items from number `first` on, as trace.h gives them back. They
 * are called from several threads at once, in any order. */
typedef struct {
    void (*events)(const void *context, uint64_t first, uint32_t count, Event *events);
    void (*messages)(const void *context, uint64_t first, uint32_t count, Message *messages);
    const void *context;
} TraceSource;

/* Writes to an empty file, for which `name` stands in errors. `info` gives the numbers of events
 * and messages, and its communicators are sorted by id. */
bool trace_write(const TraceInfo *info, const TraceSource *source, int descriptor, const char *name,
                 const Progress *progress, Error *error);

#endif
