/* What we know of the program's outstanding requests and matched messages. A row that is
 * given back must come zeroed, and stays so for a request that is unknown. */
#ifndef SEECUBE_COLLECTOR_REQUESTS_H
#define SEECUBE_COLLECTOR_REQUESTS_H

#include "call.h"

/* The bits of an MPI_Request or an MPI_Message. */
typedef uint64_t Handle;

Handle handle_of_request(MPI_Request request);
Handle handle_of_message(MPI_Message message);

typedef struct TrackedRequest {
    TableRow start; /* the send, or the post of a receive or a collective, with the request's number
                  once it has started */
    Comm *comm;
    bool receives, persistent;
    bool is_file_io;   /* it has no row */
    bool cancel_asked; /* without this, the bit in the status may be left from an earlier request */
    /* `start` has the source and tag that were asked for, since MPI does not fill in the status. */
    bool lacks_status;
    int partitions, unready; /* of a partitioned send, which is written once none is unready */
    /* The number of what it sends, if it also receives: MPI_Isendrecv and MPI_Rget_accumulate. */
    uint64_t outgoing;
    /* If set, MPI_Start calls this in place of writing `start`. */
    void (*write_start)(const struct TrackedRequest *request);
    void *detail; /* for `write_start`; requests_add takes it over, and it is freed with free() */
} TrackedRequest;

/* A request for a receive; its row has no event if the source is MPI_PROC_NULL. */
TrackedRequest request_for_receive(Comm *comm, int source, int tag);

/* A request for a send; its row has no event if the destination is MPI_PROC_NULL. */
void request_for_send(TrackedRequest *request, MPI_Comm comm, int destination, int tag,
                      int64_t count, MPI_Datatype type);

/* Numbers a request and writes its row. Do this before the call that starts it, which may move the
 * whole message before it returns. */
void request_announce(TrackedRequest *request);

/* After that call: remembers the request, or cancels its row if the call failed. Returns `result`.
 */
int request_started(const TrackedRequest *request, const MPI_Request *handle, int result);

/* Whether a receive with this result took its message, as one that is truncated does. The status of
 * such a one need not have the size, so its row must give none. */
bool receive_took_message(int result);

/* A fresh number for a request's row. */
uint64_t requests_next_number(void);

/* Remembers a request that has a message. */
void requests_add(Handle handle, const TrackedRequest *request);

/* Starts a persistent request anew, and writes its rows. */
void requests_restart(Handle handle);

/* Counts more partitions of a send as ready. */
void requests_add_ready(Handle handle, int count);

void requests_note_cancel(Handle handle);

/* Whether these are file operations and nothing else. */
bool requests_are_file_io(const Handle *handles, int count);

/* The world rank that a request waits for, or NO_PEER. */
int requests_peer(Handle handle);

/* Forgets a request, or makes a persistent one idle, and gives the row of its outcome. */
void requests_complete(Handle handle, const MPI_Status *status, TableRow *row);

/* Files a request or a matched message under the handle that now stands for it. */
void requests_rename(Handle from, Handle to);

/* Forgets any request. With the `status` of one that had finished, gives the row of its outcome. */
void requests_free(Handle handle, const MPI_Status *status, TableRow *row);

#endif
