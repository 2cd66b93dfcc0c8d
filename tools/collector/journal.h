/* The journal of one rank: rows are put into memory, and a thread of its own writes them to a file
 * several times a second. A rank that hangs or is killed so leaves all but its last moment. If
 * anything fails, the journal warns once and stops; the program never notices. */
#ifndef SEECUBE_COLLECTOR_JOURNAL_H
#define SEECUBE_COLLECTOR_JOURNAL_H

#include "row.h"

/* Creates FOLDER/rank-N.csv. */
void journal_open(const char *folder, int rank, int rank_count);

/* Writes all that is queued, and stops. */
void journal_close(void);

bool journal_is_open(void);

/* Stops recording, with a warning that gives `cause` and errno. */
void journal_give_up(const char *cause);

/* Nanoseconds since the epoch, on a clock that never steps. */
int64_t journal_now(void);

/* From any thread: gives the pen, which no other thread has until it is handed back. False if
 * nothing is being recorded. */
bool journal_take_pen(Pen *pen, int64_t time);
void journal_return_pen(const Pen *pen);

/* Adds a line as it is, and its end. */
void journal_add_line(const char *line);

#endif
