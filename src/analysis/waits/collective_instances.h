/* Collective operations, put together from their members' calls, and the waits that they explain.
 * Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_COLLECTIVE_INSTANCES_H
#define SEECUBE_ANALYSIS_WAITS_COLLECTIVE_INSTANCES_H

#include "analysis/waits/intervals.h"

/* A rank enters the region of a call that starts a non-blocking collective. */
bool meetings_take_start(WaitIntervals *stints, const Event *enter, Error *error);

/* A rank's state becomes `collective`, which begins `stint`. */
bool meetings_take_state(WaitIntervals *stints, const Event *state, WaitInterval *stint,
                         Error *error);

/* Within the state that starts a non-blocking collective, a `post` gives it a request. */
bool meetings_take_request(WaitIntervals *stints, const Event *post, const WaitInterval *stint,
                           Error *error);

/* Whether the `sent` completes such a request. If so it is noted in `stint`, which may be NULL. */
bool meetings_take_completion(WaitIntervals *stints, const Event *sent, WaitInterval *stint);

/* After the last event: finds the waits for non-blocking collectives that have no request. */
bool meetings_infer_waits(WaitIntervals *stints, Error *error);

/* Explains a stint that has a meeting, after its messages have had their say. */
void meetings_explain(const WaitIntervals *stints, WaitInterval *stint);

#endif
