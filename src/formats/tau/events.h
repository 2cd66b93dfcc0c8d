/* TAU's event definitions: what the ids in a .trc file stand for. */
#ifndef SEECUBE_FORMATS_TAU_EVENTS_H
#define SEECUBE_FORMATS_TAU_EVENTS_H

#include "base/map.h"
#include "formats/mpi/calls.h"

typedef enum {
    TAU_OTHER, /* counters and bookkeeping */
    TAU_FUNCTION,
    TAU_SEND,
    TAU_RECEIVE,
    TAU_COLLECTIVE_SIZE, /* a counter that gives the bytes of the collective it is in */
} TauMeaning;

typedef struct {
    TauMeaning meaning;
    CallInfo call;
} TauEvent;

/* Set `reader`, and zero the rest. */
typedef struct {
    ReaderContext *reader;
    Map positions;
    TauEvent *events;
    size_t count, capacity;
    bool makes_subgroups; /* the program calls something like MPI_Comm_split */
} TauEvents;

bool tau_events_read(TauEvents *events, const char *path, Error *error);

/* For when there is no .edf file: the ids that sends and receives have in per-node files. */
bool tau_events_assume(TauEvents *events, Error *error);

/* NULL if the id is not defined. */
const TauEvent *tau_events_find(const TauEvents *events, int64_t id);
void tau_events_free(TauEvents *events);

#endif
