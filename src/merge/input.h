/* Where a merge gets its events from. */
#ifndef SEECUBE_MERGE_INPUT_H
#define SEECUBE_MERGE_INPUT_H

#include "base/progress.h"
#include "trace/info.h"
#include "trace/sink.h"

typedef struct {
    /* Sends all events to `sink` and fills in the readers' part of `info`, as formats_read does. */
    bool (*read)(void *context, const EventSink *sink, TraceInfo *info, const Progress *progress,
                 Error *error);
    void *context;
    bool keep_clocks; /* --clock none */
} MergeInput;

#endif
