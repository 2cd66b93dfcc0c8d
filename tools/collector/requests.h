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
    /* If set, MPI_Start calls this in place of writing `start`. */
    void (*write_start)(const struct TrackedRequest *request);
    void *detail; /* for `write_start`; requests_add takes it over, and it is freed with free() */
} TrackedRequest;

/* A request for a receive; its row has no event if the source is MPI_PROC_NULL. */
TrackedRequest request_for_receive(Comm *comm, int source, int tag);

/* Gives the request's row a fresh number. */
void request_number(TrackedRequest *request);

/* Remembers a request that has a message. */
void requests_add(Handle handle, const TrackedRequest *request);

/* Starts a persistent request anew, and gives the row to write. */
void requests_restart(Handle handle, TableRow *row);

/* The world rank that a request waits for, or NO_PEER. */
int requests_peer(Handle handle);

/* Forgets a request, or makes a persistent one idle, and gives the row of its outcome. */
void requests_complete(Handle handle, const MPI_Status *status, TableRow *row);

/* Files a matched message under the request that now stands for it. */
void requests_rename(Handle from, Handle to);

/* Forgets any request. With the `status` of one that had finished, gives the row of its outcome. */
void requests_free(Handle handle, const MPI_Status *status, TableRow *row);

#endif
