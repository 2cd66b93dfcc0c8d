/* The journal of one rank: entries are put into memory, and a thread of its own writes them as a
 * table several times a second. A rank that hangs or is killed so leaves all but its last moment.
 * If anything fails, the journal warns once and stops; the program never notices. */
#ifndef SEECUBE_COLLECTOR_JOURNAL_H
#define SEECUBE_COLLECTOR_JOURNAL_H

#include "row.h"

#include <stdbool.h>

/* Creates FOLDER/rank-N.csv. */
void journal_open(const char *folder, int rank, int rank_count);

/* Writes all that is queued, and stops. */
void journal_close(void);

bool journal_is_open(void);

/* Stops recording, with a warning that gives `cause` and errno. */
void journal_give_up(const char *cause);

/* Nanoseconds since the epoch, on a clock that never steps. */
int64_t journal_now(void);

/* From any thread: gives an entry with this time, the row if there is one, and no boundary. No
 * other thread has one until it is ended. NULL if nothing is being recorded; what the row owns is
 * then freed. */
JournalEntry *journal_begin_entry(int64_t time, const TableRow *row);
void journal_end_entry(void);

#endif
