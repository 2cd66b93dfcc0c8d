/* Finds the message that each probe waited for. No trace names it, so it is taken to be the next
 * message for which the rank posts a receive, from the probe's peer if it has one. Private to
 * src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_GATHER_PROBES_H
#define SEECUBE_ANALYSIS_WAITS_GATHER_PROBES_H

#include "analysis/waits/intervals.h"

/* Polls this close together are a loop that does nothing else. */
enum { POLL_GAP_NANOS = 50000 };

/* The probes that have no message yet. Zeroed, it is empty and ready. */
typedef struct {
    Scratch entries;
    Map queues;  /* by rank and peer: the newest entry of a circular list, from 1 */
    Map emptied; /* likewise: 1 + the last time when no probe from before the window was left */
} Probes;

/* Queues the rank's latest interval, which is still open and has turned out to be a probe. */
bool probes_add(Probes *probes, WaitIntervals *intervals, Rank rank, Nanos now, Error *error);

/* Offers a message to the queued probes. `now` is the time of the event that posts its receive. */
bool probes_resolve(Probes *probes, WaitIntervals *intervals, const Message *message, Nanos now,
                    Error *error);

/* Call it first if the message may have been offered before the window. */
void probes_doubt(const Probes *probes, WaitIntervals *intervals, const Message *message,
                  Nanos now);

void probes_free(Probes *probes);

#endif
