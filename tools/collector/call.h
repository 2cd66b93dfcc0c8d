/* The rows that surround an MPI call: its region, and the rank's activity while it lasts. */
#ifndef SEECUBE_COLLECTOR_CALL_H
#define SEECUBE_COLLECTOR_CALL_H

#include "comms.h"
#include "journal.h"

/* `function` must be a literal, and `row` may be NULL. A send is written just before the call's
 * region, so that the message belongs to the program's own phase. */
void call_begin(const char *function, CallBoundary boundary, int peer, const TableRow *row);

/* `outcome`, such as a receive, may be NULL. Returns `result`. */
int call_end(const TableRow *outcome, int result);

/* A row outside any call, stamped now. */
void call_write_row(const TableRow *row);

/* A row within the call that this thread is in, with the time at which that began. It reads no
 * clock, so it suits the shares of a collective. */
void call_add_row(const TableRow *row);

/* A comment line of the table format, without its "# ", as in "mpi: %s". It is written even while
 * the recording is paused. */
void call_write_comment(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A test or a probe that found nothing. One such leaves no row, but a tight loop of them shows as
 * a single wait. */
void call_polled(const char *function);

/* One that succeeded, before its rows are written. Such a wait then lasts until now. */
void call_poll_succeeded(void);

/* Ends such a wait, if there is one. */
void call_stop_polling(void);

/* These fill in a row that is zeroed. Its `event` stays ROW_NONE for no message, as with
 * MPI_PROC_NULL. Rows are never returned: a copy straight after the writing of their fields stalls
 * the processor.
 */
void row_send(TableRow *row, const Comm *comm, int destination, int tag, int64_t count,
              MPI_Datatype type);
void row_receive(TableRow *row, const Comm *comm, const MPI_Status *status);

uint64_t datatype_bytes(int64_t count, MPI_Datatype type);

#endif
