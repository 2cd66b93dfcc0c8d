/* Follows a run while it is written. Each new snapshot replaces the open trace. A clock that is
 * paused at the end is "at the present" and advances with the run; at any other time it stays. All
 * but follower_start may also be called when no run is followed. */
#ifndef SEECUBE_UI_CONTROLLERS_FOLLOWER_H
#define SEECUBE_UI_CONTROLLERS_FOLLOWER_H

#include "ui/app.h"

/* `job_pipe` is 0, or a descriptor that closes when the job ends. The caller keeps it. */
bool follower_start(App *app, const char *path, int job_pipe, Error *error);
void follower_stop(App *app);

/* At the present, the trace time that the last snapshot added; otherwise 0. */
Nanos follower_stride(const App *app);

/* Static texts, "" if no run is followed. The first is one word for scripts: waiting, present,
 * behind, past or silent. The second is for the status line. */
const char *follower_state(const App *app);
const char *follower_status(const App *app);

#endif
