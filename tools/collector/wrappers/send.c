/* The calls that send. */
#include "requests.h"

typedef struct {
    const void *buffer;
    int count;
    MPI_Datatype type;
    int to, tag;
    MPI_Comm comm;
} SendArguments;

typedef int BlockingSend(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int RequestedSend(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static void describe(TrackedRequest *request, const SendArguments *send) {
    request->comm = comm_find(send->comm);
    row_send(&request->start, request->comm, send->to, send->tag, send->count, send->type);
}

static int send_blocking(const char *function, BlockingSend *call, const SendArguments *send) {
    TrackedRequest request = {0};
    describe(&request, send);
    request_number(&request);
    call_begin(function, BOUNDARY_SEND, NO_PEER, &request.start);
    int result = call(send->buffer, send->count, send->type, send->to, send->tag, send->comm);
    TableRow outcome = {.event = result == MPI_SUCCESS ? ROW_SENT : ROW_CANCEL,
                        .peer = NO_PEER,
                        .request = request.start.request};
    return call_end(request.start.event ? &outcome : NULL, result);
}

static int send_started(RequestedSend *call, const SendArguments *send, MPI_Request *handle) {
    TrackedRequest request = {0};
    describe(&request, send);
    request_number(&request);
    call_write_row(&request.start);
    int result =
        call(send->buffer, send->count, send->type, send->to, send->tag, send->comm, handle);
    if (result == MPI_SUCCESS)
        requests_add(handle_of_request(*handle), &request);
    else if (request.start.event)
        call_write_row(
            &(TableRow){.event = ROW_CANCEL, .peer = NO_PEER, .request = request.start.request});
    return result;
}

static int send_prepared(RequestedSend *call, const SendArguments *send, MPI_Request *handle) {
    int result =
        call(send->buffer, send->count, send->type, send->to, send->tag, send->comm, handle);
    if (result == MPI_SUCCESS) {
        TrackedRequest request = {.persistent = true};
        describe(&request, send);
        requests_add(handle_of_request(*handle), &request);
    }
    return result;
}

/* Each of MPI's four modes has a blocking, a non-blocking and a persistent call. */
#define WRAP_SENDS(blocking, started)                                                              \
    int MPI_##blocking(const void *buffer, int count, MPI_Datatype type, int to, int tag,          \
                       MPI_Comm comm) {                                                            \
        return send_blocking("MPI_" #blocking, PMPI_##blocking,                                    \
                             &(SendArguments){buffer, count, type, to, tag, comm});                \
    }                                                                                              \
    int MPI_##started(const void *buffer, int count, MPI_Datatype type, int to, int tag,           \
                      MPI_Comm comm, MPI_Request *request) {                                       \
        return send_started(PMPI_##started, &(SendArguments){buffer, count, type, to, tag, comm},  \
                            request);                                                              \
    }                                                                                              \
    int MPI_##blocking##_init(const void *buffer, int count, MPI_Datatype type, int to, int tag,   \
                              MPI_Comm comm, MPI_Request *request) {                               \
        return send_prepared(PMPI_##blocking##_init,                                               \
                             &(SendArguments){buffer, count, type, to, tag, comm}, request);       \
    }

WRAP_SENDS(Send, Isend)
WRAP_SENDS(Bsend, Ibsend)
WRAP_SENDS(Ssend, Issend)
WRAP_SENDS(Rsend, Irsend)

static void note_start(MPI_Request request) {
    TableRow row = {0};
    requests_restart(handle_of_request(request), &row);
    call_write_row(&row);
}

int MPI_Start(MPI_Request *request) {
    if (request)
        note_start(*request);
    return PMPI_Start(request);
}

int MPI_Startall(int count, MPI_Request requests[]) {
    for (int i = 0; requests && i < count; i++)
        note_start(requests[i]);
    return PMPI_Startall(count, requests);
}
