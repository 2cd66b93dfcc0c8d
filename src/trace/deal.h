/* Gives the processes of a group their shares of a trace that only the leader has, so that they
 * need no file system in common. */
#ifndef SEECUBE_TRACE_DEAL_H
#define SEECUBE_TRACE_DEAL_H

#include "trace/segments.h"

/* Collective. `share` has the segments divided among `threads` members for each process, and its
 * trace is the leader's. In each other process, `*own` gets a trace in a working file. That has the
 * whole summary, but only the events and messages of the process's members. */
bool trace_deal(Group *processes, const TraceShare *share, uint32_t threads, const char *name,
                Trace **own, Error *error);

#endif
