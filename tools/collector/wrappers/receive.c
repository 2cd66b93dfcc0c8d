/* The calls that receive or probe. */
#include "requests.h"

#include "hot.h"
#include "intercept.h"
#include "unrecorded.h"

/* A blocking receive in progress. */
typedef struct {
    Comm *comm;
    MPI_Status own;
    MPI_Status *status; /* the program's, or `own` where it ignores it */
} PendingReceive;

static MPI_Status *begin(PendingReceive *receive, const char *function, MPI_Comm comm, int source,
                         MPI_Status *status, const TableRow *send) {
    receive->comm = comm_find(comm);
    receive->status = status == MPI_STATUS_IGNORE ? &receive->own : status;
    int peer = receive->comm ? comm_world_rank(receive->comm, source) : NO_PEER;
    call_begin(function, BOUNDARY_WAIT, peer, send);
    return receive->status;
}

static int end(const PendingReceive *receive, int result) {
    TableRow row = {0};
    if (receive_took_message(result))
        row_receive(&row, receive->comm, receive->status);
    if (result != MPI_SUCCESS)
        row.bytes = 0;
    return call_end(&row, result);
}

static MPI_Status *begin_exchange(PendingReceive *receive, const char *function, MPI_Comm comm,
                                  int to, int tag, int64_t count, MPI_Datatype type, int source,
                                  MPI_Status *status) {
    TrackedRequest send = {0};
    request_for_send(&send, comm, to, tag, count, type);
    return begin(receive, function, comm, source, status, &send.start);
}

static void post(Handle handle, MPI_Comm comm, int source, int tag) {
    TrackedRequest request = request_for_receive(comm_find(comm), source, tag);
    request_announce(&request);
    requests_add(handle, &request);
}

static int prepare(MPI_Comm comm, int source, int tag, const MPI_Request *handle, int result) {
    if (result == MPI_SUCCESS) {
        TrackedRequest prepared = request_for_receive(comm_find(comm), source, tag);
        prepared.persistent = true;
        requests_add(handle_of_request(*handle), &prepared);
    }
    return result;
}

#define WRAP_RECEIVES(ending, Count)                                                               \
    HOT_CODE int MPI_Recv##ending(void *buffer, Count count, MPI_Datatype type, int source,        \
                                  int tag, MPI_Comm comm, MPI_Status *status) {                    \
        NOTE_CALL_SITE();                                                                          \
        PendingReceive receive;                                                                    \
        status = begin(&receive, "MPI_Recv" #ending, comm, source, status, NULL);                  \
        return end(&receive, PMPI_Recv##ending(buffer, count, type, source, tag, comm, status));   \
    }                                                                                              \
    HOT_CODE int MPI_Irecv##ending(void *buffer, Count count, MPI_Datatype type, int source,       \
                                   int tag, MPI_Comm comm, MPI_Request *request) {                 \
        NOTE_CALL_SITE();                                                                          \
        TrackedRequest posted = request_for_receive(comm_find(comm), source, tag);                 \
        request_announce(&posted);                                                                 \
        return request_started(                                                                    \
            &posted, request,                                                                      \
            PMPI_Irecv##ending(buffer, count, type, source, tag, comm, request));                  \
    }                                                                                              \
    int MPI_Recv_init##ending(void *buffer, Count count, MPI_Datatype type, int source, int tag,   \
                              MPI_Comm comm, MPI_Request *request) {                               \
        return prepare(comm, source, tag, request,                                                 \
                       PMPI_Recv_init##ending(buffer, count, type, source, tag, comm, request));   \
    }

WRAP_PLAIN_AND_LARGE(WRAP_RECEIVES)

#define WRAP_EXCHANGES(ending, Count)                                                              \
    int MPI_Sendrecv##ending(const void *out, Count out_count, MPI_Datatype out_type, int to,      \
                             int out_tag, void *in, Count in_count, MPI_Datatype in_type,          \
                             int source, int in_tag, MPI_Comm comm, MPI_Status *status) {          \
        PendingReceive receive;                                                                    \
        status = begin_exchange(&receive, "MPI_Sendrecv" #ending, comm, to, out_tag, out_count,    \
                                out_type, source, status);                                         \
        return end(&receive,                                                                       \
                   PMPI_Sendrecv##ending(out, out_count, out_type, to, out_tag, in, in_count,      \
                                         in_type, source, in_tag, comm, status));                  \
    }                                                                                              \
    int MPI_Sendrecv_replace##ending(void *buffer, Count count, MPI_Datatype type, int to,         \
                                     int out_tag, int source, int in_tag, MPI_Comm comm,           \
                                     MPI_Status *status) {                                         \
        PendingReceive receive;                                                                    \
        status = begin_exchange(&receive, "MPI_Sendrecv_replace" #ending, comm, to, out_tag,       \
                                count, type, source, status);                                      \
        return end(&receive, PMPI_Sendrecv_replace##ending(buffer, count, type, to, out_tag,       \
                                                           source, in_tag, comm, status));         \
    }

WRAP_PLAIN_AND_LARGE(WRAP_EXCHANGES)

#if HAS_MPI_4_CALLS
/* MPICH does not fill in the status of these calls, so a wildcard is never resolved. */
static TrackedRequest announce_exchange(const char *function, MPI_Comm comm, int to, int out_tag,
                                        int64_t count, MPI_Datatype type, int source, int in_tag) {
    TrackedRequest send = {0}, receive = request_for_receive(comm_find(comm), source, in_tag);
    request_for_send(&send, comm, to, out_tag, count, type);
    request_announce(&send);
    if (!receive.start.event)
        return send;
    receive.outgoing = send.start.event ? send.start.request : 0;
#ifdef MPICH_VERSION
    receive.lacks_status = true;
#endif
    if (receive.lacks_status && (source == MPI_ANY_SOURCE || in_tag == MPI_ANY_TAG))
        unrecorded_note(function);
    request_announce(&receive);
    return receive;
}

#define WRAP_STARTED_EXCHANGES(ending, Count)                                                      \
    int MPI_Isendrecv##ending(const void *out, Count out_count, MPI_Datatype out_type, int to,     \
                              int out_tag, void *in, Count in_count, MPI_Datatype in_type,         \
                              int source, int in_tag, MPI_Comm comm, MPI_Request *request) {       \
        TrackedRequest both = announce_exchange("MPI_Isendrecv", comm, to, out_tag, out_count,     \
                                                out_type, source, in_tag);                         \
        return request_started(&both, request,                                                     \
                               PMPI_Isendrecv##ending(out, out_count, out_type, to, out_tag, in,   \
                                                      in_count, in_type, source, in_tag, comm,     \
                                                      request));                                   \
    }                                                                                              \
    int MPI_Isendrecv_replace##ending(void *buffer, Count count, MPI_Datatype type, int to,        \
                                      int out_tag, int source, int in_tag, MPI_Comm comm,          \
                                      MPI_Request *request) {                                      \
        TrackedRequest both = announce_exchange("MPI_Isendrecv_replace", comm, to, out_tag, count, \
                                                type, source, in_tag);                             \
        return request_started(&both, request,                                                     \
                               PMPI_Isendrecv_replace##ending(buffer, count, type, to, out_tag,    \
                                                              source, in_tag, comm, request));     \
    }

WRAP_PLAIN_AND_LARGE(WRAP_STARTED_EXCHANGES)
#endif

int MPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status *status) {
    PendingReceive receive;
    status = begin(&receive, "MPI_Probe", comm, source, status, NULL);
    return call_end(NULL, PMPI_Probe(source, tag, comm, status));
}

int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *found, MPI_Status *status) {
    int result = PMPI_Iprobe(source, tag, comm, found, status);
    if (result == MPI_SUCCESS && !*found) {
        call_polled("MPI_Iprobe");
    } else {
        call_poll_succeeded();
        call_stop_polling();
    }
    return result;
}

/* A matched probe takes its message out of the queue, so it is the receive's place in the order. */
int MPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status) {
    PendingReceive receive;
    status = begin(&receive, "MPI_Mprobe", comm, source, status, NULL);
    int result = PMPI_Mprobe(source, tag, comm, message, status);
    if (result == MPI_SUCCESS)
        post(handle_of_message(*message), comm, status->MPI_SOURCE, status->MPI_TAG);
    return call_end(NULL, result);
}

int MPI_Improbe(int source, int tag, MPI_Comm comm, int *found, MPI_Message *message,
                MPI_Status *status) {
    MPI_Status own;
    status = status == MPI_STATUS_IGNORE ? &own : status;
    int result = PMPI_Improbe(source, tag, comm, found, message, status);
    if (result == MPI_SUCCESS && *found) {
        call_poll_succeeded();
        post(handle_of_message(*message), comm, status->MPI_SOURCE, status->MPI_TAG);
    } else {
        call_polled("MPI_Improbe");
    }
    return result;
}

static int end_matched(Handle handle, const MPI_Status *status, int result) {
    TableRow row = {0};
    if (receive_took_message(result))
        requests_complete(handle, status, &row);
    if (result != MPI_SUCCESS)
        row.bytes = 0;
    return call_end(&row, result);
}

#define WRAP_MATCHED_RECEIVES(ending, Count)                                                       \
    int MPI_Mrecv##ending(void *buffer, Count count, MPI_Datatype type, MPI_Message *message,      \
                          MPI_Status *status) {                                                    \
        Handle handle = message ? handle_of_message(*message) : 0;                                 \
        MPI_Status own;                                                                            \
        status = status == MPI_STATUS_IGNORE ? &own : status;                                      \
        call_begin("MPI_Mrecv" #ending, BOUNDARY_WAIT, requests_peer(handle), NULL);               \
        return end_matched(handle, status,                                                         \
                           PMPI_Mrecv##ending(buffer, count, type, message, status));              \
    }                                                                                              \
    int MPI_Imrecv##ending(void *buffer, Count count, MPI_Datatype type, MPI_Message *message,     \
                           MPI_Request *request) {                                                 \
        Handle handle = message ? handle_of_message(*message) : 0;                                 \
        int result = PMPI_Imrecv##ending(buffer, count, type, message, request);                   \
        if (result == MPI_SUCCESS)                                                                 \
            requests_rename(handle, handle_of_request(*request));                                  \
        return result;                                                                             \
    }

WRAP_PLAIN_AND_LARGE(WRAP_MATCHED_RECEIVES)
