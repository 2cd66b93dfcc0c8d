/* Leaves out what happens while the recording is paused. Ranks do not pause at one moment, so one
 * end of a message may be recorded and the other not. What is left out is therefore counted, and
 * from the counts the reader can tell which ends have no partner. All of it needs the collector's
 * lock. */
#ifndef SEECUBE_COLLECTOR_PAUSE_H
#define SEECUBE_COLLECTOR_PAUSE_H

#include "row.h"

#include <stdbool.h>

/* `now` gives the time, the thread and the site. */
void pause_set(bool paused, const JournalEntry *now);

/* Until it has, no entry need be filtered. */
bool pause_has_happened(void);

/* Takes the row, the boundary or both out of an entry if they are not to be recorded. The entry
 * must come with a row, if only one of no kind. */
void pause_filter(JournalEntry *entry);

#endif
