/* Collective operations, put together from their members' calls, and the waits that they explain.
 * Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_MEETINGS_H
#define SEECUBE_ANALYSIS_MEETINGS_H

#include "analysis/stints.h"

/* A rank enters the region of a call that starts a non-blocking collective. */
bool meetings_take_start(Stints *stints, const Event *enter, Error *error);

/* A rank's state becomes `collective`, which begins `stint`. */
bool meetings_take_state(Stints *stints, const Event *state, Stint *stint, Error *error);

/* Within the state that starts a non-blocking collective, a `post` gives it a request. */
bool meetings_take_request(Stints *stints, const Event *post, const Stint *stint, Error *error);

/* Whether the `sent` completes such a request. If so it is noted in `stint`, which may be NULL. */
bool meetings_take_completion(Stints *stints, const Event *sent, Stint *stint);

/* After the last event: finds the waits for non-blocking collectives that have no request. */
bool meetings_infer_waits(Stints *stints, Error *error);

/* Explains a stint that has a meeting, after its messages have had their say. */
void meetings_explain(const Stints *stints, Stint *stint);

#endif
