/* Turns the records of OTF2 locations into events. Only with SEECUBE_WITH_OTF2. */
#ifndef SEECUBE_FORMATS_OTF2_EVENTS_H
#define SEECUBE_FORMATS_OTF2_EVENTS_H

#include "formats/otf2/collectives.h"

/* The context of the callbacks. One that fails leaves its cause in `error`, and interrupts. */
typedef struct {
    Otf2Definitions *definitions;
    Error *error;
    uint64_t tick_nanos, tick_fraction; /* a tick is this many nanoseconds and 2^-64ths of one */
    Thread *thread;                     /* of the location being read */
    Rank rank;
    Otf2Collectives collectives; /* of the rank */
    bool bare_collective;        /* a collective has begun outside any MPI region */

    uint64_t sends, receives, waits; /* so far */
    uint64_t posts, completions;
    uint64_t exchanges, exchanged_messages;
} Otf2Events;

/* The caller deletes the result. */
OTF2_EvtReaderCallbacks *otf2_event_callbacks(void);

/* For reading ahead: these only add to the `completions` of the context's collectives. */
OTF2_EvtReaderCallbacks *otf2_completion_callbacks(void);

/* Call this after the definitions have been read. */
void otf2_events_begin(Otf2Events *events);

/* Adds the counts of another share of the locations. */
void otf2_events_add(Otf2Events *events, const Otf2Events *share);

/* Adds up the counts of all processes. */
bool otf2_events_sum(Otf2Events *events, Group *group, Error *error);

/* After the last location: reports what the tracer left out. */
bool otf2_events_finish(const Otf2Events *events, Error *error);

#endif
