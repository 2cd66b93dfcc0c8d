/* The interface through which readers pass unmerged events to the merger. */
#ifndef SEECUBE_TRACE_SINK_H
#define SEECUBE_TRACE_SINK_H

#include "trace/event_record.h"

enum { SINK_RUN_SIZE = 256 };

typedef struct {
    /* Takes a batch of any ranks' events, in any order of time; they are copied. Calls with
     * different `worker` numbers (below PARALLEL_MOST_WORKERS) may run at once. `source` numbers
     * the input file: all events of one rank in one source come from one worker, and where a rank
     * has events in several, the lower source counts as earlier in the input.
     *
     * The caller has checked that times are within NANOS_LIMIT, that ranks and peers are below
     * NETWORK_MOST_NODES, and that names are in the TraceInfo's table. */
    bool (*put)(void *context, size_t worker, uint32_t source, const Event *events, size_t count,
                Error *error);
    void *context;

    /* May be NULL. It is the same but faster, and takes up to SINK_RUN_SIZE events. The `stream` of
     * a bare record is its rank, which is not the front end. Every rank that one awaits is
     * also among the TraceInfo's. */
    bool (*put_run)(void *context, size_t worker, uint32_t source, const RecordRun *run,
                    Error *error);
} EventSink;

#endif
