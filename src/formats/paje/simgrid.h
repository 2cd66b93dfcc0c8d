/* Turns SimGrid's links into the program's messages.
 *
 * A key is source_destination_tag_counter, with actors, which are ranks plus 1. The counter only
 * pairs ends whose other parts are equal, and those parts depend on the call that wrote them:
 *
 *   MPI_Sendrecv  names the other side by its rank.
 *   MPI_Start     takes the other side's actor for a rank of the communicator, and names the actor
 *                 of that, or -1. It also writes an end for a receive that it has only posted.
 *
 * With tracing/smpi/internals, each message is written once more where it really starts and ends.
 */
#ifndef SEECUBE_FORMATS_PAJE_SIMGRID_H
#define SEECUBE_FORMATS_PAJE_SIMGRID_H

#include "formats/paje/digest.h"
#include "formats/paje/receives.h"

typedef enum {
    SIMGRID_OTHER_CALL,
    SIMGRID_SEND, /* with one message, of any mode */
    SIMGRID_SENDRECV,
    SIMGRID_START,
    SIMGRID_IRECV,
    SIMGRID_WAIT,
    SIMGRID_WAITANY,
    SIMGRID_WAITALL,
    SIMGRID_TEST,
} SimgridCall;

SimgridCall simgrid_call_named(Span name);

/* A rank's latest MPI call. */
typedef struct {
    uint8_t call; /* SimgridCall */
    bool is_open;
    Nanos entry;
    uint32_t start_count, end_count; /* of the links since it began */
    SimgridReceive *ends;            /* of an open MPI_Waitall */
    size_t end_capacity;
    Thread *thread; /* that wrote those */
} SimgridRank;

typedef enum { SIMGRID_UNKNOWN, SIMGRID_NO, SIMGRID_YES } SimgridAnswer;

/* Set `path` and `receives.threads`, and zero the rest. */
typedef struct {
    const char *path;
    bool is_writer; /* SimGrid wrote the file. Others that use its keys do not have its faults. */
    SimgridAnswer has_internals, sendrecv_names_ranks;
    Receives receives;
    SimgridRank *ranks;
    size_t rank_count, rank_capacity;
    Map started_receives; /* channel keys, were all communicators MPI_COMM_WORLD */
    bool is_replay;       /* of a time-independent trace */
    bool has_sendrecv;
    bool has_mixed_sizes; /* among a rank's open sends that name no peer */
    uint64_t repeat_count, put_count;
} Simgrid;

/* Looks for SimGrid's name and version in a comment. */
void simgrid_read_comment(Simgrid *simgrid, Span line);

/* The calls below are for ranks below this count. */
bool simgrid_add_ranks(Simgrid *simgrid, size_t count, Error *error);

/* Call these for MPI calls, and simgrid_leave before thread_leave. */
bool simgrid_enter(Simgrid *simgrid, Rank rank, SimgridCall call, Nanos time, Error *error);
bool simgrid_leave(Simgrid *simgrid, Rank rank, Nanos time, Error *error);

static inline bool simgrid_is_in_call(const Simgrid *simgrid, Rank rank) {
    return (size_t)rank < simgrid->rank_count && simgrid->ranks[rank].is_open;
}

/* SimGrid never ends the state of an MPI_Waitany that has no active request. If the rank goes on
 * while this holds, the call returned as it was entered. */
static inline bool simgrid_is_in_empty_waitany(const Simgrid *simgrid, Rank rank) {
    const SimgridRank *own = &simgrid->ranks[rank];
    return own->call == SIMGRID_WAITANY && own->is_open && own->end_count == 0 &&
           simgrid->is_writer;
}

/* Whether this end of a link has a key that the next two functions can read. */
static inline bool simgrid_key_is_valid(const PajeDigest *link, Rank rank) {
    return link->has_actors && link->actors[link->event == PAJE_END_LINK] == rank + 1;
}

/* `send` has all but its peer and id. An id is taken from `*next_id`. */
bool simgrid_start_link(Simgrid *simgrid, Thread *thread, Event *send, int32_t actor,
                        uint64_t *next_id, Error *error);
bool simgrid_end_link(Simgrid *simgrid, Thread *thread, Rank rank, Nanos time,
                      const PajeDigest *link, Error *error);

/* Delivers what is held back, and says what SimGrid left out. Call it before threads_finish. */
bool simgrid_finish(Simgrid *simgrid, Error *error);
void simgrid_free(Simgrid *simgrid);

#endif
