/* The entry point of this folder: reads a trace in any supported format, which is recognized by its
 * content.
 *
 * inputs/ finds the files, and each format has a folder with its reader. Readers deliver to
 * context/. They share fields/, which parses the values in text records, and mpi/, which turns the
 * calls in other tools' MPI traces into regions and activities. */
#ifndef SEECUBE_FORMATS_FORMATS_H
#define SEECUBE_FORMATS_FORMATS_H

#include "base/group/group.h"
#include "base/progress.h"
#include "trace/info.h"
#include "trace/sink.h"

typedef struct {
    const char *const *paths; /* files, folders and archives, in any order */
    size_t path_count;
    const char *description; /* the path of a trace description to read them by, or NULL */
    bool lenient;            /* skip and count bad records */

    /* The processes that read together, or NULL. Each gets the events of its share of the files,
     * with their names. The rest of `info` is whole only in the leader. */
    Group *group;

    /* Unless this is NULL, only the start of a large trace is read. It is set to whether that left
     * anything out. Archives are always read whole. */
    bool *partial;
} ReadRequest;

/* Sends every event to `sink`, and fills in the readers' part of `info`, which has been set up by
 * trace_info_init. Files are read in parallel, so the numbers of names vary from run to run;
 * all else depends only on the files. */
bool formats_read(const ReadRequest *request, const EventSink *sink, TraceInfo *info,
                  const Progress *progress, Error *error);

#endif
