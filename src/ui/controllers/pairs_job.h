/* Builds the index of node pairs in the background when a view or a breakpoint first needs it, and
 * likewise the wait-for graph. If
 * the first sampler to ask built it, the window would freeze on a long trace. */
#ifndef SEECUBE_UI_CONTROLLERS_PAIRS_JOB_H
#define SEECUBE_UI_CONTROLLERS_PAIRS_JOB_H

#include "ui/app.h"

/* Call it before any picture is made. */
void pairs_job_watch(App *app);

/* A static text to show in place of these views while they lack the index, or else NULL. */
const char *pairs_job_placeholder(const App *app, const ViewSpec *views, size_t count);

/* Whether a breakpoint must wait for the index. If so, the job is started or restarted. */
bool pairs_job_blocks_stops(App *app);

/* After a cancellation or a failure, the job starts only when this is called. */
void pairs_job_retry(App *app);

#endif
