/* Follows a running job on a background thread, and keeps the newest snapshot ready. A snapshot
 * that is not collected in time is dropped, so a slow window does not hold up the reading. */
#ifndef SEECUBE_REPLAY_LIVE_THREAD_H
#define SEECUBE_REPLAY_LIVE_THREAD_H

#include "replay/live.h"

typedef struct LiveThread LiveThread;

/* It copies the path and the settings. */
LiveThread *live_thread_start(const char *path, const Settings *settings, Error *error);

/* Stops the thread, waits briefly for it, and frees it. It accepts NULL. */
void live_thread_stop(LiveThread *thread);

/* Every snapshot that is collected after this call has the model of these settings. */
bool live_thread_set_model(LiveThread *thread, const Settings *settings, Error *error);

/* The caller owns `*snapshot`, which is NULL if there is no new one since the last call. False if
 * following has failed; it does not resume. */
bool live_thread_collect(LiveThread *thread, Replay **snapshot, LivePhase *phase, Error *error);

#endif
