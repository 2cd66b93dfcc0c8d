/* Merges tables while they are written. The "present" is the time that every table has reached,
 * leaving out tables that have been silent for a second. Events up to the present are released in
 * time order. An event that comes after its time has passed is put at the present. */
#ifndef SEECUBE_MERGE_LIVE_MERGE_H
#define SEECUBE_MERGE_LIVE_MERGE_H

#include "trace/trace.h"

typedef struct LiveMerge LiveMerge;

LiveMerge *live_merge_new(const char *path, bool keep_clocks, Error *error);
void live_merge_free(LiveMerge *merge);

typedef enum {
    LIVE_WAITING,  /* for the first events */
    LIVE_BEHIND,   /* there is more to read at once */
    LIVE_CURRENT,  /* all that has been written has been read */
    LIVE_SILENT,   /* tables with heartbeats have stopped: the job is killed or suspended */
    LIVE_ENDED,    /* every rank's table has ended */
    LIVE_REPLACED, /* tables have gone or been started again; this merge is of no more use */
} LivePhase;

typedef struct {
    LivePhase phase;
    bool advanced;       /* in the last step: a snapshot would show more than the one before */
    uint64_t bytes_read; /* in all steps */
} LiveStatus;

/* Reads a bounded amount of new input. `now` is on any clock that never goes back. */
bool live_merge_step(LiveMerge *merge, Nanos now, LiveStatus *status, Error *error);

/* The trace up to the present, which the caller closes. */
Trace *live_merge_snapshot(LiveMerge *merge, Error *error);

#endif
