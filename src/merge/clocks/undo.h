/* Undoes matches that cannot be right. They come from lost records: with one send missing, every
 * later send in its queue is paired with the receive before its own. */
#ifndef SEECUBE_MERGE_CLOCKS_UNDO_H
#define SEECUBE_MERGE_CLOCKS_UNDO_H

#include "merge/anomalies.h"
#include "merge/clocks/times.h"
#include "merge/matches.h"

/* It borrows all that it points to. Of `streams` it changes only links, and of `matches` only those
 * to own streams. */
typedef struct {
    PassRunner *runner;
    Streams *streams;
    Matches *matches;
    Anomalies *anomalies;
    bool has_suspects; /* in any process */

    /* Over all processes; see undo_share. */
    uint64_t count;          /* matches and instances found to be wrong */
    uint64_t rematch_budget; /* records that may still be scanned to pair ends anew */
} Undo;

/* Takes an arrival or a receive from its message. If a send seems to have been lost, that message
 * and those after it in its queue each get the next one. It is not collective. */
void undo_end(Undo *undo, uint32_t record);

/* Call it after one process has undone something, to tell the others. */
bool undo_share(Undo *undo, uint32_t process, Error *error);

/* Undoes the suspect matches that run backwards by more than `tolerance`. */
bool undo_suspects(Undo *undo, RecordTimes times, Nanos tolerance, Error *error);

/* Undoes the backwards matches if lost sends explain them better than clocks do. */
bool undo_lost_sends(Undo *undo, RecordTimes times, Error *error);

#endif
