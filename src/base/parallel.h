/* Runs independent jobs on all cores. */
#ifndef SEECUBE_BASE_PARALLEL_H
#define SEECUBE_BASE_PARALLEL_H

#include "base/error.h"

#include <pthread.h>
#include <stddef.h>

enum { PARALLEL_MOST_WORKERS = 16 };

/* The cores that this process may use, or $SEECUBE_THREADS; 1 to PARALLEL_MOST_WORKERS. */
size_t parallel_workers(void);

/* `worker` is below the number of workers, and no two jobs run on one worker at once. */
typedef bool (*ParallelJob)(void *context, size_t job, size_t worker, Error *error);

/* Starts jobs 0 to count - 1 in order, on up to `workers` threads, the caller's among them. After
 * a failure no more are started, and the error is that of the lowest job that failed. */
bool parallel_run(size_t count, size_t workers, ParallelJob job, void *context, Error *error);

/* The same, but each job is followed by its `sequel`, on the same worker. Sequels run one at a
 * time, in the order of their jobs. */
bool parallel_run_ordered(size_t count, size_t workers, ParallelJob job, ParallelJob sequel,
                          void *context, Error *error);

/* Starts one thread with a modest stack, for the caller to join. False if the system refuses. */
bool parallel_start(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
