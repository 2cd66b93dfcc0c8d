#include "call.h"

#include "base/hints.h"
#include "hot.h"
#include "intercept.h"
#include "timestamp.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Polls this close together are a loop that does nothing else. It counts once it is this long. */
enum { POLL_GAP_NANOS = 50000, POLL_LEAST_NANOS = 1000000, POLL_LEAST_COUNT = 16 };

/* More processor time than this between two polls is work, and not just a switch of processes. */
enum { POLL_WORK_NANOS = 200000 };

static _Thread_local struct {
    int64_t began; /* the latest call */
    int depth;     /* MPI may call itself, as its file layer does */
    int64_t first_poll, last_poll;
    int64_t accounted; /* processor time that polling explains */
    int poll_count;
    bool polling; /* a wait has been written for the current run of polls */
} self;

static void write_entry(const char *function, CallBoundary boundary, int peer, const TableRow *row,
                        int64_t time) {
    bool nested = UNLIKELY(self.depth++ != 0);
    journal_add(&(JournalEntry){.time = time,
                                .row = row,
                                .function = function,
                                .site = nested ? NULL : seecube_call_site,
                                .awaited = peer,
                                .boundary = (uint8_t)(nested ? BOUNDARY_NONE : boundary)});
}

static void write_exit(const TableRow *outcome, int64_t time) {
    bool nested = UNLIKELY(--self.depth != 0);
    journal_add(&(JournalEntry){
        .time = time, .row = outcome, .boundary = nested ? BOUNDARY_NONE : BOUNDARY_LEAVE});
}

COLD_CODE static void write_end_of_polling(int64_t time) {
    write_exit(NULL, time);
    self.polling = false;
}

static void end_polling(int64_t time) {
    if (self.polling)
        write_end_of_polling(time);
    self.poll_count = 0;
}

void call_stop_polling(void) {
    end_polling(self.last_poll);
}

/* A long gap may only mean that the process lost its turn or slept. The processor's clock tells,
 * but is slow to read, so it is read only then. */
static bool worked_in_gap(int64_t gap) {
    if (gap <= POLL_GAP_NANOS) {
        self.accounted += gap;
        return false;
    }
    int64_t used = timestamp_of_clock(CLOCK_THREAD_CPUTIME_ID);
    bool worked = used - self.accounted > POLL_WORK_NANOS;
    self.accounted = used;
    return worked;
}

void call_polled(const char *function) {
    if (!journal_is_open())
        return;
    int64_t now = timestamp_now();
    if (worked_in_gap(now - self.last_poll))
        call_stop_polling();
    if (self.poll_count == 0)
        self.first_poll = now;
    self.poll_count += self.poll_count < POLL_LEAST_COUNT;
    self.last_poll = now;
    if (!self.polling && self.poll_count == POLL_LEAST_COUNT &&
        now - self.first_poll >= POLL_LEAST_NANOS) {
        self.polling = true;
        write_entry(function, BOUNDARY_WAIT, NO_PEER, NULL, self.first_poll);
    }
}

void call_poll_succeeded(void) {
    if (!self.polling)
        return;
    int64_t now = timestamp_now();
    if (!worked_in_gap(now - self.last_poll))
        self.last_poll = now;
}

void call_begin(const char *function, CallBoundary boundary, int peer, const TableRow *row) {
    call_stop_polling();
    self.began = timestamp_now();
    write_entry(function, boundary, peer, row, self.began);
}

int call_end(const TableRow *outcome, int result) {
    call_stop_polling();
    write_exit(outcome, timestamp_now());
    return result;
}

void call_write_row(const TableRow *row) {
    if (!row->event)
        return;
    int64_t time = timestamp_now();
    bool polled_until_now = UNLIKELY(self.polling) && time - self.last_poll <= POLL_GAP_NANOS;
    if (!polled_until_now)
        call_stop_polling();
    bool is_of_a_call = self.depth == 0 && row->event <= ROW_STATE;
    journal_add(
        &(JournalEntry){.time = time, .row = row, .site = is_of_a_call ? seecube_call_site : NULL});
    end_polling(time);
}

void call_add_row(const TableRow *row) {
    journal_add(&(JournalEntry){.time = self.began, .row = row});
}

void call_write_comment(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *line = length >= 0 ? malloc((size_t)length + 3) : NULL;
    if (!line)
        return;
    line[0] = '#';
    line[1] = ' ';
    va_start(arguments, format);
    vsnprintf(line + 2, (size_t)length + 1, format, arguments);
    va_end(arguments);
    for (char *at = line; *at; at++)
        *at = (unsigned char)*at < ' ' ? ' ' : *at;
    journal_add(&(JournalEntry){.time = timestamp_now(),
                                .row = &(TableRow){.event = ROW_LINE, .name = line}});
}

NOT_INLINED uint64_t ask_for_size(MPI_Datatype type) {
    MPI_Count size = 0;
    bool known = type != MPI_DATATYPE_NULL && PMPI_Type_size_x(type, &size) == MPI_SUCCESS;
    return known && size > 0 ? (uint64_t)size : 0;
}

/* The commonest types need no call of MPI. */
static uint64_t size_of_type(MPI_Datatype type) {
    if (LIKELY(type == MPI_DOUBLE))
        return sizeof(double);
    if (type == MPI_INT)
        return sizeof(int);
    return type == MPI_BYTE || type == MPI_CHAR ? 1 : ask_for_size(type);
}

uint64_t datatype_bytes(int64_t count, MPI_Datatype type) {
    return LIKELY(count > 0) ? (uint64_t)count * size_of_type(type) : 0;
}

static uint64_t received_bytes(const MPI_Status *status) {
#ifdef OPEN_MPI
    return status->_ucount; /* a part of its binary interface */
#else
    MPI_Count bytes = 0;
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
#endif
}

void row_send(TableRow *row, const Comm *comm, int destination, int tag, int64_t count,
              MPI_Datatype type) {
    row->peer = comm ? comm_world_rank(comm, destination) : NO_PEER;
    if (UNLIKELY(row->peer == NO_PEER || tag < 0 || count < 0))
        return;
    row->event = ROW_SEND;
    row->tag = tag;
    row->comm = comm->id;
    row->bytes = datatype_bytes(count, type);
}

void row_receive(TableRow *row, const Comm *comm, const MPI_Status *status) {
    row->peer = comm ? comm_world_rank(comm, status->MPI_SOURCE) : NO_PEER;
    if (UNLIKELY(row->peer == NO_PEER))
        return;
    row->event = ROW_RECV;
    row->tag = status->MPI_TAG;
    row->comm = comm->id;
    row->bytes = received_bytes(status);
}
