/* The file of one rank. Records are put into memory, and a thread of its own writes them several
 * times a second. A rank that hangs or is killed so leaves all but its last moment. If anything
 * fails, the writer warns once and stops; the program never notices. */
#ifndef SEECUBE_COLLECTOR_WRITER_H
#define SEECUBE_COLLECTOR_WRITER_H

#include <stdbool.h>
#include <stdint.h>

enum { WRITER_ROOM = 1024 };

/* Creates FOLDER/rank-N.scr. */
void writer_open(const char *folder, int rank, int rank_count);

/* Writes all that is queued, and stops. */
void writer_close(void);

bool writer_is_open(void);

/* Stops recording, with a warning that gives `cause` and errno. */
void writer_give_up(const char *cause);

/* The rest need the collector's lock. This gives WRITER_ROOM bytes for whole records, which are
 * queued when their end is committed. */
uint8_t *writer_reserve(void);
void writer_commit(const uint8_t *end);

/* Marks the blocks from here on as following a pause. */
void writer_note_pause(void);

#endif
