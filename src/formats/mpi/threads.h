/* Follows the calls of every thread, and turns them into region events and one activity for each
 * rank. Calls nest as trace/nesting.h says.
 *
 * Of two nested calls, the one whose activity has the higher priority sets the activity (see
 * thread_activity.h), and on a tie the outer one. A state event is held back until time advances.
 * That lets a wait learn its peer and a collective its communicator, and drops states that last no
 * time. */
#ifndef SEECUBE_FORMATS_MPI_THREADS_H
#define SEECUBE_FORMATS_MPI_THREADS_H

#include "base/map.h"
#include "formats/mpi/calls.h"

typedef struct Thread Thread;

/* Set `reader` and the options, and zero the rest. */
typedef struct {
    ReaderContext *reader;
    uint64_t line;     /* where the reader is, for errors; the reader keeps it up to date */
    uint32_t comm;     /* the communicator of collectives, unless the reader sets another */
    bool late_details; /* a collective's details may come at any time before it ends */

    Map positions; /* in `all`, by rank and number */
    Thread **all;
    size_t count, capacity;
} Threads;

/* Returns the thread, which is made on first use and valid until threads_finish. Number 0 is a
 * rank's main thread. The threads of one rank may be read interleaved, or one after another with
 * the main thread last. */
Thread *threads_get(Threads *threads, Rank rank, uint16_t number, Error *error);

/* Delivers all that is held back and forgets every thread. Calls that are open stay open. */
bool threads_finish(Threads *threads, Error *error);
void threads_free(Threads *threads);

bool thread_enter(Thread *thread, Nanos time, const CallInfo *call, Error *error);

/* Leaves the innermost region of that name, or of any name for NAME_NONE. */
bool thread_leave(Thread *thread, Nanos time, NameId name, Error *error);

/* Sets the activity outside all calls. It starts as compute. */
bool thread_set_activity(Thread *thread, Nanos time, Activity activity, Error *error);

/* Records that the process exists at this time, although nothing happens. A call that it is blocked
 * in lasts at least until then. */
bool thread_touch(Thread *thread, Nanos time, Error *error);

/* These deliver a message event or a mark, after filling in its rank and thread. thread_deliver
 * leaves its time as it is. thread_record moves it up to the time of the thread's last record if it
 * is earlier. */
bool thread_deliver(Thread *thread, Event *event, Error *error);
bool thread_record(Thread *thread, Event *event, Error *error);

/* Returns the held state of the collective that the thread is in, so that the caller can fill in
 * its comm, bytes and peer; NULL if there is none. Without `late_details`, call it directly after
 * thread_enter. */
Event *thread_collective(Thread *thread);

/* The innermost call, which must exist, starts a non-blocking collective: from the thread's last
 * record until the call ends, its state is a collective with the name, comm, bytes and peer of
 * `details`. One call may start several. */
bool thread_start_collective(Thread *thread, const Event *details, Error *error);

/* Gives the `send` state of a one-sided call the bytes that it moves. In any other activity it does
 * nothing. */
bool thread_note_transfer(Thread *thread, uint64_t bytes, Error *error);

Activity thread_activity(const Thread *thread);
size_t thread_depth(const Thread *thread);

/* The open call that many levels out from the innermost, or NULL. */
const CallInfo *thread_call(const Thread *thread, size_t levels_out);

#endif
