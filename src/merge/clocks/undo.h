/* Undoes matches that cannot be right. They come from lost records: with one send missing, every
 * later send in its queue is paired with the receive before its own. */
#ifndef SEECUBE_MERGE_CLOCKS_UNDO_H
#define SEECUBE_MERGE_CLOCKS_UNDO_H

#include "merge/anomalies.h"
#include "merge/clocks/times.h"
#include "merge/matches.h"

/* It borrows the three that it changes. Of `streams` it changes only links. */
typedef struct {
    Streams *streams;
    Matches *matches;
    Anomalies *anomalies;
    uint64_t count;          /* matches and instances found to be wrong */
    uint64_t rematch_budget; /* records that may still be scanned to pair ends anew */
} Undo;

/* Takes an arrival or a receive from its message. If a send seems to have been lost, that message
 * and those after it in its queue each get the next one. */
void undo_end(Undo *undo, uint32_t record);

/* Undoes the suspect matches that run backwards by more than `tolerance`. */
void undo_suspects(Undo *undo, RecordTimes times, Nanos tolerance);

/* Undoes the backwards matches if lost sends explain them better than clocks do. */
void undo_lost_sends(Undo *undo, RecordTimes times);

#endif
