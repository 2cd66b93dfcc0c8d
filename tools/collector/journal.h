/* The journal of one rank, to which any thread may add entries. If anything fails, it warns once
 * and stops; the program never notices. */
#ifndef SEECUBE_COLLECTOR_JOURNAL_H
#define SEECUBE_COLLECTOR_JOURNAL_H

#include "row.h"

#include <stdbool.h>

/* Creates the rank's file in the folder. It starts paused if SEECUBE_PAUSED is set. */
void journal_open(const char *folder, int rank, int rank_count);

/* Writes all that is queued, and stops. */
void journal_close(void);

bool journal_is_open(void);

/* Pauses or resumes. Before the journal is open, it decides how that starts. */
void journal_set_paused(bool paused, const void *site);

/* Stops recording, with a warning that gives `cause` and errno. */
void journal_give_up(const char *cause);

/* From any thread, whose number it fills in. It takes over what the entry's row owns. */
void journal_add(JournalEntry *entry);

#endif
