/* The calls that send, and those that start persistent requests. */
#include "requests.h"

#include "hot.h"
#include "intercept.h"

#include <stdlib.h>

COLD_CODE static int end_unsent(uint64_t request, bool was_written, int result) {
    TableRow cancel = {.event = ROW_CANCEL, .peer = NO_PEER, .request = request};
    return call_end(was_written ? &cancel : NULL, result);
}

static int end_blocking(const TableRow *send, int result) {
    if (result != MPI_SUCCESS || !send->event)
        return end_unsent(send->request, send->event != ROW_NONE, result);
    return call_end(&(TableRow){.event = ROW_SENT, .peer = NO_PEER, .request = send->request},
                    result);
}

/* Each of MPI's four modes has a blocking, a non-blocking and a persistent call. */
#define WRAP_MODE(blocking, started, ending, Count, hint)                                          \
    int hint MPI_##blocking##ending(const void *buffer, Count count, MPI_Datatype type, int to,    \
                                    int tag, MPI_Comm comm) {                                      \
        NOTE_CALL_SITE();                                                                          \
        TableRow send = {.request = requests_next_number()};                                       \
        row_send(&send, comm_find(comm), to, tag, count, type);                                    \
        call_begin("MPI_" #blocking #ending, BOUNDARY_SEND, NO_PEER, &send);                       \
        return end_blocking(&send, PMPI_##blocking##ending(buffer, count, type, to, tag, comm));   \
    }                                                                                              \
    int hint MPI_##started##ending(const void *buffer, Count count, MPI_Datatype type, int to,     \
                                   int tag, MPI_Comm comm, MPI_Request *request) {                 \
        NOTE_CALL_SITE();                                                                          \
        TrackedRequest send = {0};                                                                 \
        request_for_send(&send, comm, to, tag, count, type);                                       \
        request_announce(&send);                                                                   \
        return request_started(                                                                    \
            &send, request, PMPI_##started##ending(buffer, count, type, to, tag, comm, request));  \
    }                                                                                              \
    int MPI_##blocking##_init##ending(const void *buffer, Count count, MPI_Datatype type, int to,  \
                                      int tag, MPI_Comm comm, MPI_Request *request) {              \
        TrackedRequest send = {.persistent = true};                                                \
        request_for_send(&send, comm, to, tag, count, type);                                       \
        return request_started(                                                                    \
            &send, request,                                                                        \
            PMPI_##blocking##_init##ending(buffer, count, type, to, tag, comm, request));          \
    }

#define WRAP_SENDS(ending, Count)                                                                  \
    WRAP_MODE(Send, Isend, ending, Count, HOT_CODE)                                                \
    WRAP_MODE(Bsend, Ibsend, ending, Count, )                                                      \
    WRAP_MODE(Ssend, Issend, ending, Count, )                                                      \
    WRAP_MODE(Rsend, Irsend, ending, Count, )

WRAP_PLAIN_AND_LARGE(WRAP_SENDS)

/* These wait until the buffered messages have left. */
int MPI_Buffer_detach(void *buffer, int *size) {
    call_begin("MPI_Buffer_detach", BOUNDARY_WAIT, NO_PEER, NULL);
    return call_end(NULL, PMPI_Buffer_detach(buffer, size));
}

#if HAS_LARGE_COUNTS
int MPI_Buffer_detach_c(void *buffer, MPI_Count *size) {
    call_begin("MPI_Buffer_detach_c", BOUNDARY_WAIT, NO_PEER, NULL);
    return call_end(NULL, PMPI_Buffer_detach_c(buffer, size));
}
#endif

/* Open MPI gives a request a new handle if its last message is still in a buffer. */
static void follow_handle(Handle old, MPI_Request request) {
    if (handle_of_request(request) != old)
        requests_rename(old, handle_of_request(request));
}

int MPI_Start(MPI_Request *request) {
    if (!request)
        return PMPI_Start(request);
    Handle old = handle_of_request(*request);
    requests_restart(old);
    int result = PMPI_Start(request);
    follow_handle(old, *request);
    return result;
}

int MPI_Startall(int count, MPI_Request requests[]) {
    enum { FEW = 64 };
    Handle few[FEW];
    Handle *old = count > FEW ? malloc((size_t)count * sizeof *old) : few;
    if (!old)
        journal_give_up("cannot copy requests");
    int known = old && requests ? count : 0;
    for (int i = 0; i < known; i++) {
        old[i] = handle_of_request(requests[i]);
        requests_restart(old[i]);
    }
    int result = PMPI_Startall(count, requests);
    for (int i = 0; i < known; i++)
        follow_handle(old[i], requests[i]);
    if (old != few)
        free(old);
    return result;
}
