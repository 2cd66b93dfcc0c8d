/* Following a run while it happens. Snapshots replace the open trace as they come. A clock that
 * stands at the end is *at the present*, and moves on with it; anywhere else it is left alone.
 * All but live_window_start may be called when nothing is being followed. */
#ifndef SEECUBE_UI_LIVE_H
#define SEECUBE_UI_LIVE_H

#include "ui/app.h"

/* `job_pipe` stays the caller's. It is 0, or a descriptor that closes when the job ends. */
bool live_window_start(App *app, const char *path, int job_pipe, Error *error);
void live_window_stop(App *app);

bool live_is_at_present(const App *app);

/* These two are false, having done nothing, where the keys have their usual meaning. */
bool live_go_to_present(App *app);
bool live_toggle_hold(App *app);

/* At the present, the time that the last snapshot added; else 0. */
Nanos live_stride(const App *app);

/* One word for scripts: waiting, present, behind, past or silent. "" if nothing is followed. */
const char *live_state(const App *app);

/* The same for people. */
const char *live_words(const App *app);

#endif
