/* Finds the message that each probe waited for. No trace names it, so it is taken to be the next
 * message for which the rank posts a receive, from the probe's peer if it has one. Private to
 * src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_PROBES_H
#define SEECUBE_ANALYSIS_WAITS_PROBES_H

#include "analysis/waits/intervals.h"

/* The probes that have no message yet. Zeroed, it is empty and ready. */
typedef struct {
    Scratch entries;
    Map queues; /* by rank and peer: the newest entry of a circular list, from 1 */
} Probes;

/* Queues the rank's latest interval, which is still open and has turned out to be a probe. */
bool probes_add(Probes *probes, const WaitIntervals *intervals, Rank rank, Error *error);

/* Offers a message to the queued probes. `now` is the time of the event that posts its receive. */
void probes_resolve(Probes *probes, const WaitIntervals *intervals, const Message *message,
                    Nanos now);

void probes_free(Probes *probes);

#endif
