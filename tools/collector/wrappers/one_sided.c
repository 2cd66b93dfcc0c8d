/* One-sided transfers. The origin alone records them, in the direction that the data moves. */
#include "requests.h"

#include "intercept.h"
#include "windows.h"

#define LIST(...) __VA_ARGS__

/* What a call moves in one direction. */
typedef struct {
    int64_t count; /* negative if nothing goes that way */
    MPI_Datatype type;
} Payload;

#define NOTHING ((Payload){-1, MPI_DATATYPE_NULL})

static Payload operand(MPI_Op op, int64_t count, MPI_Datatype type) {
    return op == MPI_NO_OP ? NOTHING : (Payload){count, type};
}

static void describe(TrackedRequest *request, RowKind event, int peer, Payload payload,
                     bool has_request) {
    request->start = (TableRow){.event = event,
                                .peer = peer,
                                .comm = request->comm->id,
                                .bytes = datatype_bytes(payload.count, payload.type)};
    if (has_request)
        request->start.request = requests_next_number();
}

static TrackedRequest begin(const char *function, MPI_Win handle, int target, Payload out,
                            Payload in, bool has_request) {
    const TrackedWindow *window = window_find(handle);
    TrackedRequest request = {.comm = window ? window->comm : NULL};
    int peer = window ? comm_world_rank(window->comm, target) : NO_PEER;
    if (peer != NO_PEER && out.count >= 0)
        describe(&request, ROW_PUT, peer, out, has_request);
    if (peer != NO_PEER && in.count >= 0) {
        call_write_row(&request.start);
        request.outgoing = request.start.request;
        describe(&request, ROW_GET, peer, in, has_request);
    }
    call_begin(function, BOUNDARY_SEND, NO_PEER, &request.start);
    return request;
}

/* Defines the plain and the request form. `out` and `in` may use the parameters. */
#define WRAP_TRANSFER(plain, requested, ending, parameters, arguments, out, in)                    \
    int MPI_##plain##ending(LIST parameters, MPI_Win window) {                                     \
        begin("MPI_" #plain #ending, window, target, out, in, false);                              \
        return call_end(NULL, PMPI_##plain##ending(LIST arguments, window));                       \
    }                                                                                              \
    int MPI_##requested##ending(LIST parameters, MPI_Win window, MPI_Request *request) {           \
        TrackedRequest transfer = begin("MPI_" #requested #ending, window, target, out, in, true); \
        int result = PMPI_##requested##ending(LIST arguments, window, request);                    \
        if (result == MPI_SUCCESS)                                                                 \
            requests_add(handle_of_request(*request), &transfer);                                  \
        return call_end(NULL, result);                                                             \
    }

#define AT_TARGET(Count) int target, MPI_Aint offset, Count target_count, MPI_Datatype target_type
#define TARGET target, offset, target_count, target_type

#define WRAP_TRANSFERS(ending, Count)                                                              \
    WRAP_TRANSFER(Put, Rput, ending,                                                               \
                  (const void *buffer, Count count, MPI_Datatype type, AT_TARGET(Count)),          \
                  (buffer, count, type, TARGET), ((Payload){count, type}), NOTHING)                \
    WRAP_TRANSFER(Get, Rget, ending,                                                               \
                  (void *buffer, Count count, MPI_Datatype type, AT_TARGET(Count)),                \
                  (buffer, count, type, TARGET), NOTHING, ((Payload){target_count, target_type}))  \
    WRAP_TRANSFER(                                                                                 \
        Accumulate, Raccumulate, ending,                                                           \
        (const void *buffer, Count count, MPI_Datatype type, AT_TARGET(Count), MPI_Op op),         \
        (buffer, count, type, TARGET, op), operand(op, count, type), NOTHING)                      \
    WRAP_TRANSFER(Get_accumulate, Rget_accumulate, ending,                                         \
                  (const void *buffer, Count count, MPI_Datatype type, void *old, Count old_count, \
                   MPI_Datatype old_type, AT_TARGET(Count), MPI_Op op),                            \
                  (buffer, count, type, old, old_count, old_type, TARGET, op),                     \
                  operand(op, count, type), ((Payload){target_count, target_type}))

WRAP_PLAIN_AND_LARGE(WRAP_TRANSFERS)

int MPI_Fetch_and_op(const void *value, void *old, MPI_Datatype type, int target, MPI_Aint offset,
                     MPI_Op op, MPI_Win window) {
    begin("MPI_Fetch_and_op", window, target, operand(op, 1, type), (Payload){1, type}, false);
    return call_end(NULL, PMPI_Fetch_and_op(value, old, type, target, offset, op, window));
}

/* Both the new value and the one to compare with go to the target. */
int MPI_Compare_and_swap(const void *value, const void *expected, void *old, MPI_Datatype type,
                         int target, MPI_Aint offset, MPI_Win window) {
    begin("MPI_Compare_and_swap", window, target, (Payload){2, type}, (Payload){1, type}, false);
    return call_end(NULL,
                    PMPI_Compare_and_swap(value, expected, old, type, target, offset, window));
}
