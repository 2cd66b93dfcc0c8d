/* Reads traces in any format that we know, each told by its content. */
#ifndef SEECUBE_FORMATS_FORMATS_H
#define SEECUBE_FORMATS_FORMATS_H

#include "base/progress.h"
#include "trace/info.h"
#include "trace/sink.h"

typedef struct {
    const char *const *paths; /* files, folders and archives, in any order */
    size_t path_count;
    const char *description; /* the path of a trace description to read them by, or NULL */
    bool lenient;            /* skip and count bad records */
} ReadRequest;

/* Sends every event to `sink`, and fills in the readers' part of `info`, which has been set up by
 * trace_info_init. Files are read in parallel, so the numbers of names vary from run to run;
 * all else depends only on the files. */
bool formats_read(const ReadRequest *request, const EventSink *sink, TraceInfo *info,
                  const Progress *progress, Error *error);

#endif
