/* Follows a run on a thread of its own, and keeps the newest snapshot ready. One that is not
 * collected is dropped, so a slow collector holds nothing up. */
#ifndef SEECUBE_REPLAY_LIVE_THREAD_H
#define SEECUBE_REPLAY_LIVE_THREAD_H

#include "replay/live.h"

typedef struct LiveThread LiveThread;

/* It copies the path and the settings. */
LiveThread *live_thread_start(const char *path, const Settings *settings, Error *error);

/* Waits for the thread, which is a short while, and frees it. It accepts NULL. */
void live_thread_stop(LiveThread *thread);

/* No snapshot is handed out afterwards but under the model of these settings. */
bool live_thread_set_model(LiveThread *thread, const Settings *settings, Error *error);

/* `*snapshot` is the caller's, or NULL if there is none since the last call. False if following
 * has failed, which is for good. */
bool live_thread_collect(LiveThread *thread, Replay **snapshot, LivePhase *phase, Error *error);

#endif
