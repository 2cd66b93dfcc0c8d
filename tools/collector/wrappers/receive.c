/* The calls that receive or probe. */
#include "requests.h"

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
    if (result == MPI_SUCCESS)
        row_receive(&row, receive->comm, receive->status);
    return call_end(&row, result);
}

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
             MPI_Status *status) {
    PendingReceive receive;
    status = begin(&receive, "MPI_Recv", comm, source, status, NULL);
    return end(&receive, PMPI_Recv(buffer, count, type, source, tag, comm, status));
}

int MPI_Sendrecv(const void *out, int out_count, MPI_Datatype out_type, int to, int out_tag,
                 void *in, int in_count, MPI_Datatype in_type, int source, int in_tag,
                 MPI_Comm comm, MPI_Status *status) {
    PendingReceive receive;
    TableRow send = {0};
    row_send(&send, comm_find(comm), to, out_tag, out_count, out_type);
    status = begin(&receive, "MPI_Sendrecv", comm, source, status, &send);
    return end(&receive, PMPI_Sendrecv(out, out_count, out_type, to, out_tag, in, in_count, in_type,
                                       source, in_tag, comm, status));
}

int MPI_Sendrecv_replace(void *buffer, int count, MPI_Datatype type, int to, int out_tag,
                         int source, int in_tag, MPI_Comm comm, MPI_Status *status) {
    PendingReceive receive;
    TableRow send = {0};
    row_send(&send, comm_find(comm), to, out_tag, count, type);
    status = begin(&receive, "MPI_Sendrecv_replace", comm, source, status, &send);
    return end(&receive, PMPI_Sendrecv_replace(buffer, count, type, to, out_tag, source, in_tag,
                                               comm, status));
}

static void post(Handle handle, MPI_Comm comm, int source, int tag) {
    TrackedRequest request = request_for_receive(comm_find(comm), source, tag);
    request_number(&request);
    call_write_row(&request.start);
    requests_add(handle, &request);
}

/* The post is noted first, since the call may take in the whole message before it returns. */
int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request *request) {
    TrackedRequest posted = request_for_receive(comm_find(comm), source, tag);
    request_number(&posted);
    call_write_row(&posted.start);
    int result = PMPI_Irecv(buffer, count, type, source, tag, comm, request);
    if (result == MPI_SUCCESS)
        requests_add(handle_of_request(*request), &posted);
    else if (posted.start.event)
        call_write_row(
            &(TableRow){.event = ROW_CANCEL, .peer = NO_PEER, .request = posted.start.request});
    return result;
}

int MPI_Recv_init(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                  MPI_Request *request) {
    int result = PMPI_Recv_init(buffer, count, type, source, tag, comm, request);
    if (result == MPI_SUCCESS) {
        TrackedRequest prepared = request_for_receive(comm_find(comm), source, tag);
        prepared.persistent = true;
        requests_add(handle_of_request(*request), &prepared);
    }
    return result;
}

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

int MPI_Mrecv(void *buffer, int count, MPI_Datatype type, MPI_Message *message,
              MPI_Status *status) {
    Handle handle = message ? handle_of_message(*message) : 0;
    MPI_Status own;
    status = status == MPI_STATUS_IGNORE ? &own : status;
    call_begin("MPI_Mrecv", BOUNDARY_WAIT, requests_peer(handle), NULL);
    int result = PMPI_Mrecv(buffer, count, type, message, status);
    /* Some versions of MPI leave this bit of the status unset here. */
    if (result == MPI_SUCCESS)
        PMPI_Status_set_cancelled(status, 0);
    TableRow row = {0};
    if (result == MPI_SUCCESS)
        requests_complete(handle, status, &row);
    return call_end(&row, result);
}

int MPI_Imrecv(void *buffer, int count, MPI_Datatype type, MPI_Message *message,
               MPI_Request *request) {
    Handle handle = message ? handle_of_message(*message) : 0;
    int result = PMPI_Imrecv(buffer, count, type, message, request);
    if (result == MPI_SUCCESS)
        requests_rename(handle, handle_of_request(*request));
    return result;
}
