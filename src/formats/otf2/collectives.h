/* Turns OTF2's records of collective operations into collective states. Only with
 * SEECUBE_WITH_OTF2.
 *
 * The communicator, root and sizes of a non-blocking collective are in the record of its
 * completion, but belong to the state that starts it. So at a rank's first start, all its
 * completions are read ahead. */
#ifndef SEECUBE_FORMATS_OTF2_COLLECTIVES_H
#define SEECUBE_FORMATS_OTF2_COLLECTIVES_H

#include "base/storage/scratch.h"
#include "formats/mpi/collective_bytes.h"
#include "formats/mpi/threads.h"
#include "formats/otf2/definitions.h"

/* The fields of a record that ends a collective, blocking or not. */
typedef struct {
    OTF2_CollectiveOp operation;
    OTF2_CommRef comm;
    uint32_t root;
    uint64_t sent, received;
} Otf2Collective;

typedef struct {
    uint64_t request;
    OTF2_TimeStamp ticks;
    Otf2Collective collective;
} Otf2Completion;

/* Set the first three fields, and zero the rest. */
typedef struct {
    Otf2Definitions *definitions;
    bool (*read_ahead)(void *context, Error *error); /* fills `completions` for the rank */
    void *context;

    bool has_read_ahead;
    Scratch completions; /* Otf2Completion */
    InPlaceHistory history;
} Otf2Collectives;

/* False for the operations that make and free handles, which are not counted as collectives. */
bool otf2_is_collective(OTF2_CollectiveOp operation);

/* Fills in the state of the blocking collective that the thread is in, if any. */
bool otf2_collectives_end(Otf2Collectives *collectives, Thread *thread, Rank rank,
                          const Otf2Collective *record, Error *error);

/* Makes the thread's call a collective state, and delivers `post`, which has the time and the
 * request. A start that is never completed stays a plain call. */
bool otf2_collectives_start(Otf2Collectives *collectives, Thread *thread, Rank rank,
                            OTF2_TimeStamp ticks, Event *post, Error *error);

/* Forgets the current rank, and frees all memory. */
void otf2_collectives_reset(Otf2Collectives *collectives);

#endif
