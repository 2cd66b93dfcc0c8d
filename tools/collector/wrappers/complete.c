/* The calls that complete requests: every form of Wait and Test. */
#include "requests.h"

#include "hot.h"
#include "intercept.h"

#include <stdlib.h>

enum { FEW = 32 };

/* One such call. MPI overwrites the handles of finished requests, so they are copied first. */
typedef struct {
    const char *function;
    bool waits;
    int count;
    const MPI_Request *requests;
    Handle *handles; /* NULL if there was no room, and nothing is recorded */
    MPI_Status *statuses;
    void *allocated;
    Handle few_handles[FEW];
    MPI_Status few_statuses[FEW];
} Completion;

typedef enum { TESTS, WAITS } Manner;

static void begin_wait(const char *function, const Handle *handles, int count) {
    call_begin(function, requests_are_file_io(handles, count) ? BOUNDARY_IO : BOUNDARY_WAIT,
               count == 1 ? requests_peer(handles[0]) : NO_PEER, NULL);
}

/* `statuses` is NULL where the program ignores them. Returns those to give to MPI. */
static MPI_Status *begin(Completion *call, const char *function, Manner manner, int count,
                         const MPI_Request *requests, MPI_Status *statuses) {
    call->function = function;
    call->waits = manner == WAITS;
    call->count = requests && count > 0 ? count : 0;
    call->requests = requests;
    call->allocated =
        count > FEW ? malloc((size_t)count * (sizeof(Handle) + sizeof(MPI_Status))) : NULL;
    call->handles = count > FEW ? call->allocated : call->few_handles;
    call->statuses = statuses ? statuses : MPI_STATUSES_IGNORE;
    if (!call->handles) {
        journal_give_up("cannot copy requests");
        return call->statuses;
    }
    if (!statuses)
        call->statuses = count > FEW ? (MPI_Status *)(call->handles + count) : call->few_statuses;
    for (int i = 0; i < call->count; i++)
        call->handles[i] = handle_of_request(requests[i]);
    if (call->waits)
        begin_wait(function, call->handles, call->count);
    return call->statuses;
}

static MPI_Status *one(MPI_Status *status) {
    return status == MPI_STATUS_IGNORE ? NULL : status;
}

static MPI_Status *many(MPI_Status *statuses) {
    return statuses == MPI_STATUSES_IGNORE ? NULL : statuses;
}

/* The result of a call that completes several requests, if some failed. */
static bool is_in_statuses(int result) {
    int class = result;
    if (result != MPI_SUCCESS)
        PMPI_Error_class(result, &class);
    return class == MPI_ERR_IN_STATUS;
}

/* `done` requests finished: those at `positions`, or the first ones where that is NULL. */
static int end(Completion *call, int result, int done, const int *positions) {
    if (!call->handles)
        return result;
    if (!call->waits && done > 0)
        call_poll_succeeded();
    TableRow last = {
        0}; /* it is written with the end of a wait, which spares a look at the clock */
    for (int i = 0; i < done && i < call->count; i++) {
        int position = positions ? positions[i] : i;
        int outcome = is_in_statuses(result) ? call->statuses[i].MPI_ERROR : result;
        if (!receive_took_message(outcome) || position < 0 || position >= call->count)
            continue;
        call_write_row(&last);
        last = (TableRow){0};
        requests_complete(call->handles[position], &call->statuses[i], &last);
        if (outcome != MPI_SUCCESS)
            last.bytes = 0;
    }
    /* A request that failed is gone too, and MPI may use its handle again. */
    for (int i = 0; result != MPI_SUCCESS && i < call->count; i++)
        if (call->requests[i] == MPI_REQUEST_NULL)
            requests_free(call->handles[i], NULL, NULL);
    free(call->allocated);
    if (call->waits)
        return call_end(&last, result);
    call_write_row(&last);
    if (done > 0)
        call_stop_polling();
    else
        call_polled(call->function);
    return result;
}

static bool has_statuses(int result) {
    return result == MPI_SUCCESS || is_in_statuses(result);
}

COLD_CODE static int end_failed_wait(Handle handle, const MPI_Request *request,
                                     const MPI_Status *status, int result) {
    TableRow row = {0};
    const MPI_Status *outcome = receive_took_message(result) ? status : NULL;
    if (request && *request == MPI_REQUEST_NULL)
        requests_free(handle, outcome, &row);
    else if (request && outcome)
        requests_complete(handle, outcome, &row);
    row.bytes = 0;
    return call_end(&row, result);
}

/* The commonest of these calls does without a Completion, whose size would make it slower. */
HOT_CODE int MPI_Wait(MPI_Request *request, MPI_Status *status) {
    NOTE_CALL_SITE();
    Handle handle = handle_of_request(request ? *request : MPI_REQUEST_NULL);
    MPI_Status own;
    status = status == MPI_STATUS_IGNORE ? &own : status;
    begin_wait("MPI_Wait", &handle, 1);
    int result = PMPI_Wait(request, status);
    if (result != MPI_SUCCESS)
        return end_failed_wait(handle, request, status, result);
    TableRow row = {0};
    requests_complete(handle, status, &row);
    return call_end(&row, result);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
    Completion call;
    int result = PMPI_Test(request, flag, begin(&call, "MPI_Test", TESTS, 1, request, one(status)));
    return end(&call, result, receive_took_message(result) && *flag, NULL);
}

int MPI_Waitany(int count, MPI_Request requests[], int *position, MPI_Status *status) {
    Completion call;
    status = begin(&call, "MPI_Waitany", WAITS, count, requests, one(status));
    int result = PMPI_Waitany(count, requests, position, status);
    return end(&call, result, receive_took_message(result), position);
}

int MPI_Testany(int count, MPI_Request requests[], int *position, int *flag, MPI_Status *status) {
    Completion call;
    status = begin(&call, "MPI_Testany", TESTS, count, requests, one(status));
    int result = PMPI_Testany(count, requests, position, flag, status);
    return end(&call, result, receive_took_message(result) && *flag, position);
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status *statuses) {
    NOTE_CALL_SITE();
    Completion call;
    statuses = begin(&call, "MPI_Waitall", WAITS, count, requests, many(statuses));
    int result = PMPI_Waitall(count, requests, statuses);
    return end(&call, result, has_statuses(result) ? count : 0, NULL);
}

int MPI_Testall(int count, MPI_Request requests[], int *flag, MPI_Status *statuses) {
    Completion call;
    statuses = begin(&call, "MPI_Testall", TESTS, count, requests, many(statuses));
    int result = PMPI_Testall(count, requests, flag, statuses);
    return end(&call, result, has_statuses(result) && *flag ? count : 0, NULL);
}

int MPI_Waitsome(int count, MPI_Request requests[], int *done, int positions[],
                 MPI_Status *statuses) {
    Completion call;
    statuses = begin(&call, "MPI_Waitsome", WAITS, count, requests, many(statuses));
    int result = PMPI_Waitsome(count, requests, done, positions, statuses);
    return end(&call, result, has_statuses(result) ? *done : 0, positions);
}

int MPI_Testsome(int count, MPI_Request requests[], int *done, int positions[],
                 MPI_Status *statuses) {
    Completion call;
    statuses = begin(&call, "MPI_Testsome", TESTS, count, requests, many(statuses));
    int result = PMPI_Testsome(count, requests, done, positions, statuses);
    return end(&call, result, has_statuses(result) ? *done : 0, positions);
}

/* It reports a completion but keeps the request, so the Wait, Test or free that follows counts. */
int MPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status) {
    int result = PMPI_Request_get_status(request, flag, status);
    if (result == MPI_SUCCESS && !*flag)
        call_polled("MPI_Request_get_status");
    else
        call_stop_polling();
    return result;
}

int MPI_Cancel(MPI_Request *request) {
    if (request)
        requests_note_cancel(handle_of_request(*request));
    return PMPI_Cancel(request);
}

int MPI_Request_free(MPI_Request *request) {
    if (request && *request != MPI_REQUEST_NULL && journal_is_open()) {
        MPI_Status status;
        int finished = 0;
        PMPI_Request_get_status(*request, &finished, &status);
        TableRow row = {0};
        requests_free(handle_of_request(*request), finished ? &status : NULL, &row);
        call_write_row(&row);
    }
    return PMPI_Request_free(request);
}
