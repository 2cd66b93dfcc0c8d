/* Passes batches between the calling thread and a background task, so that one can produce while
 * the other consumes. The caller owns an array of `depth` batches and holds one of them at a time,
 * starting with slot 0. It submits that one to the task and gets the next, round and round.
 *
 * To write behind, fill a batch and submit it. To read ahead, let the task do the filling: each
 * batch then comes back full, except the first time round. With one core there is no thread, and a
 * batch is processed when it is submitted. */
#ifndef SEECUBE_BASE_PIPELINE_H
#define SEECUBE_BASE_PIPELINE_H

#include "base/task.h"

#include <stddef.h>

/* Processes the batch in `slot`. It is called in order of submission, until it fails. */
typedef bool (*PipelineWork)(void *context, size_t slot, Error *error);

/* It must not move once it has been started. */
typedef struct {
    size_t depth;
    PipelineWork work;
    void *context;
    Task task;
    Error error; /* of the batch that failed */

    pthread_mutex_t lock;                   /* guards the rest */
    pthread_cond_t changed;                 /* only one of the two threads waits at a time */
    size_t submitted, processed, succeeded; /* counts of batches */
    bool closed;
} Pipeline;

/* `depth` is at least 2. The context is borrowed until pipeline_finish, which must be called. */
void pipeline_start(Pipeline *pipeline, size_t depth, PipelineWork work, void *context);

/* The slot of the batch that the caller holds. */
static inline size_t pipeline_slot(const Pipeline *pipeline) {
    return pipeline->submitted % pipeline->depth;
}

/* Hands over the caller's batch, and waits for the next. Fails if the work on that one failed, so
 * an error comes after all earlier batches, however the threads are scheduled. */
bool pipeline_submit(Pipeline *pipeline, Error *error);

/* Waits for all submitted batches and ends the thread. Fails if the work on any failed. `error` may
 * be NULL. It is safe to call this twice, or on a zeroed Pipeline. */
bool pipeline_finish(Pipeline *pipeline, Error *error);

#endif
