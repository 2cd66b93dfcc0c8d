/* Finds the message that each probe waited for. No trace names it, so it is taken to be the next
 * one, from the probe's peer if it has one, for which the rank posts a receive. Private to
 * src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_PROBES_H
#define SEECUBE_ANALYSIS_WAITS_PROBES_H

#include "analysis/waits/intervals.h"

/* The probes that have no message yet. Zeroed, it is empty and ready. */
typedef struct {
    Scratch entries;
    Map queues; /* by rank and peer: the newest entry of a circular list, from 1 */
} Probes;

/* The rank's latest stint, which is still open, turns out to be in a probe. */
bool probes_add(Probes *probes, const WaitIntervals *stints, Rank rank, Error *error);

/* The message's receive is posted. `now` is the time of the event that shows it. */
void probes_resolve(Probes *probes, const WaitIntervals *stints, const Message *message, Nanos now);

void probes_free(Probes *probes);

#endif
