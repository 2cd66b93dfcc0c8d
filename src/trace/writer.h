/* Writes a .sct file from events and messages that are already merged. */
#ifndef SEECUBE_TRACE_WRITER_H
#define SEECUBE_TRACE_WRITER_H

#include "base/group/group.h"
#include "base/progress.h"
#include "trace/event_record.h"
#include "trace/info.h"

enum { TRACE_BLOCK_ITEMS = 2048 };

/* A stretch of the trace that one thread encodes. */
typedef struct TracePart TracePart;

/* Each adds a block of 1 to TRACE_BLOCK_ITEMS items, in the merged form that trace.h describes.
 * The records are all there, and their times do not count from the origin yet. */
bool trace_part_add_events(TracePart *part, const RecordRun *events, Error *error);
bool trace_part_add_messages(TracePart *part, const Message *messages, uint32_t count,
                             Error *error);

/* The parts are made in rounds. One after another, by round and within that by process, they hold
 * all events and all messages in their order. */
typedef struct {
    Group *group;

    /* Called in all processes. It gives the number of this process's parts in the round. */
    bool (*begin_round)(void *context, size_t round, size_t *part_count, Error *error);

    /* Called from up to `workers` threads at once, each of which asks for rising numbers. */
    bool (*fill)(void *context, size_t number, size_t worker, TracePart *part, Error *error);
    void *context;
    size_t round_count, workers;
} TraceSource;

/* All processes encode their parts, and the leader writes them to an empty file. The others need
 * no descriptor. `name` is used in errors. `info` gives the numbers of events and messages, and its
 * communicators are sorted by id. */
bool trace_write(const TraceInfo *info, const TraceSource *source, int descriptor, const char *name,
                 const Progress *progress, Error *error);

#endif
