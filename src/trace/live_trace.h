/* A merged trace that grows, in working files. One thread adds to it and takes snapshots. A
 * snapshot is a Trace like any other: it owns its maps, and may outlive the LiveTrace on any
 * thread. */
#ifndef SEECUBE_TRACE_LIVE_TRACE_H
#define SEECUBE_TRACE_LIVE_TRACE_H

#include "trace/trace.h"

typedef struct LiveTrace LiveTrace;

LiveTrace *live_trace_new(Error *error);
void live_trace_free(LiveTrace *trace);

/* Events come in time order, in the merged form that trace.h describes. */
bool live_trace_add_event(LiveTrace *trace, const Event *event, Error *error);

/* Messages come in the order of their ids, each before any event that names it. */
bool live_trace_add_message(LiveTrace *trace, const Message *message, Error *error);

/* Valid until the next message is added. */
const Message *live_trace_message(const LiveTrace *trace, MessageId id);

/* Sets a message's arrival time or receive time, as `kind` says. */
void live_trace_end_message(LiveTrace *trace, MessageId id, EventKind kind, Nanos time);

/* A trace of all that has been added, which the caller closes. It copies `info`, whose totals must
 * agree with what was added. */
Trace *live_trace_snapshot(LiveTrace *trace, const TraceInfo *info, const char *name, Error *error);

/* Reads a message of a snapshot, as it stood at the snapshot's end. */
void live_trace_read_message(const Trace *snapshot, MessageId id, Message *message);

#endif
