/* Where a merge gets its events from. */
#ifndef SEECUBE_MERGE_INPUT_H
#define SEECUBE_MERGE_INPUT_H

#include "base/group/group.h"
#include "base/progress.h"
#include "trace/info.h"
#include "trace/sink.h"

typedef struct {
    /* Sends all events to `sink` and fills in the readers' part of `info`, as formats_read does. */
    bool (*read)(void *context, const EventSink *sink, TraceInfo *info, const Progress *progress,
                 Error *error);
    void *context;
    bool keep_clocks; /* --clock none */

    /* The processes that merge together, or NULL for this one alone. Each reads a share of the
     * sources, and lower processes read lower ones. Only the leader's `info` need be whole, but
     * each has the names that its own events use. */
    Group *group;

    /* The number of the first event and of the first message. Files in which it is not 0 are only
     * for tests of large numbers. */
    uint64_t first_number;
    bool saves_disk; /* also for tests: working files are given back early, as for a large trace */
} MergeInput;

#endif
