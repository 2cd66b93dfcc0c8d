/* A parallel loop: runs independent jobs on all cores. */
#ifndef SEECUBE_BASE_PARALLEL_H
#define SEECUBE_BASE_PARALLEL_H

#include "base/error.h"

#include <pthread.h>
#include <stddef.h>

enum { PARALLEL_MOST_WORKERS = 16 };

/* The cores that this process may use, or $SEECUBE_THREADS; 1 to PARALLEL_MOST_WORKERS. */
size_t parallel_workers(void);

/* Says that so many busy processes share the host, so that each takes only its part of the cores.
 */
void parallel_share_host(size_t processes);

/* `worker` numbers the thread, from 0. No two jobs run on one worker at once. */
typedef bool (*ParallelJob)(void *context, size_t job, size_t worker, Error *error);

/* Starts jobs 0 to count - 1 in order, on up to `workers` threads, the caller's among them. After
 * a failure no more are started, and the error is that of the lowest job that failed. */
bool parallel_run(size_t count, size_t workers, ParallelJob job, void *context, Error *error);

/* The same, but the worker that ran a job then calls `commit` for it. Commits run one at a time,
 * in the order of their jobs. */
bool parallel_run_ordered(size_t count, size_t workers, ParallelJob job, ParallelJob commit,
                          void *context, Error *error);

#endif
