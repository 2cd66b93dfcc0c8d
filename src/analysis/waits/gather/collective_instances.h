/* Matches the members' calls into collective instances, and explains waits by them. Private to
 * src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_GATHER_COLLECTIVE_INSTANCES_H
#define SEECUBE_ANALYSIS_WAITS_GATHER_COLLECTIVE_INSTANCES_H

#include "analysis/waits/intervals.h"

/* A rank enters the region of a call that starts a non-blocking collective. */
bool instances_take_start(WaitIntervals *intervals, const Event *enter, Error *error);

/* A rank's state becomes `collective`, which begins `interval`. */
bool instances_take_state(WaitIntervals *intervals, const Event *state, WaitInterval *interval,
                          Error *error);

/* Within the state that starts a non-blocking collective, a `post` gives it a request. */
bool instances_take_request(WaitIntervals *intervals, const Event *post,
                            const WaitInterval *interval, Error *error);

/* Returns whether the `sent` completes such a request, and notes that in `interval` unless it is
 * NULL. */
bool instances_take_completion(WaitIntervals *intervals, const Event *sent, WaitInterval *interval);

bool instances_has_entered(const WaitIntervals *intervals, const CollectiveTiming *instance,
                           Rank rank);

/* A wait that never ends may be for the last non-blocking collective that its rank started. Returns
 * whether a window that ends with the trace shows all of that one. */
bool instances_know_last_start(const WaitIntervals *intervals, const WaitInterval *interval);

/* After the last event: finds the waits for non-blocking collectives that have no request. */
bool instances_infer_waits(WaitIntervals *intervals, Error *error);

/* Explains an interval that has a collective instance, once its messages have been considered. */
void instances_explain(const WaitIntervals *intervals, WaitInterval *interval);

#endif
