/* Follows a run while it is written, a step at a time, and gives replays of the run so far. */
#ifndef SEECUBE_REPLAY_LIVE_H
#define SEECUBE_REPLAY_LIVE_H

#include "merge/live/merge.h"
#include "replay/replay.h"

typedef struct Live Live;

/* `path` is a folder of tables, or one table. It need not exist yet. */
Live *live_new(const char *path, bool keep_clocks, Error *error);
void live_free(Live *live);

/* Like live_merge_step, but starts over by itself when the recording is replaced. `now` is wall
 * time. */
bool live_step(Live *live, Nanos now, LiveStatus *status, Error *error);

/* A replay of the run so far. It never changes, and the caller may close it on any thread at any
 * time. Its cost is proportional to the events since the last snapshot plus the size of the state,
 * unless the options have changed. Options that need the whole run are ignored: modelled
 * collectives, the end of the range, and a start given as a percentage. */
Replay *live_snapshot(Live *live, const ModelOptions *options, const Progress *progress,
                      Error *error);

#endif
