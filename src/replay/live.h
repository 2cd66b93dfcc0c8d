/* Follows a run while it is written, a step at a time, and gives replays of the run so far. */
#ifndef SEECUBE_REPLAY_LIVE_H
#define SEECUBE_REPLAY_LIVE_H

#include "merge/live/merge.h"
#include "replay/replay.h"

typedef struct Live Live;

/* `path` is a folder of tables, or one table. It need not exist yet. */
Live *live_new(const char *path, bool keep_clocks, Error *error);
void live_free(Live *live);

/* As live_merge_step, but it starts over by itself when the recording is replaced. */
bool live_step(Live *live, Nanos now, LiveStatus *status, Error *error);

/* The run up to the present. It never changes, and the caller closes it, on any thread and at any
 * time. It costs the events since the last one and the size of the state, unless the options have
 * changed. Those that need the whole run are left out: modelled collectives, the end of the range,
 * and a start that is given as a share. */
Replay *live_snapshot(Live *live, const ModelOptions *options, const Progress *progress,
                      Error *error);

#endif
