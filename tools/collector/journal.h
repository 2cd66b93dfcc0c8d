/* The journal of one rank: rows are queued in memory, and a thread of its own writes them as a
 * table several times a second. A rank that hangs or is killed so leaves all but its last moment.
 * If anything fails, the journal warns once and stops; the program never notices. */
#ifndef SEECUBE_COLLECTOR_JOURNAL_H
#define SEECUBE_COLLECTOR_JOURNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NO_PEER = -1 };

/* One row of the table format. Texts are literals, but for `owned`. */
typedef struct {
    int64_t time;      /* from journal_now */
    const char *event; /* NULL for a line that is `owned` and nothing else */
    const char *name, *op;
    char *owned; /* a name, already in CSV form, which the journal frees */
    uint64_t bytes;
    uint64_t request; /* 0 for none */
    int32_t peer, tag;
    uint32_t comm;
    uint32_t thread; /* filled in by the journal */
} Row;

/* Creates FOLDER/rank-N.csv. */
void journal_open(const char *folder, int rank, int rank_count);

/* Writes all that is queued, and stops. */
void journal_close(void);

bool journal_is_open(void);

/* Stops recording, with a warning that gives `cause` and errno. */
void journal_give_up(const char *cause);

/* Nanoseconds since the epoch, on a clock that never steps. */
int64_t journal_now(void);

/* From any thread. */
void journal_add(const Row *rows, size_t count);

#endif
