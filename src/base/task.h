/* Runs one function on a background thread. Every thread of Seecube is started here. For a loop
 * on all cores see parallel.h, and for a stream of batches pipeline.h. */
#ifndef SEECUBE_BASE_TASK_H
#define SEECUBE_BASE_TASK_H

#include "base/error.h"

#include <pthread.h>

typedef bool (*TaskWork)(void *context, Error *error);

/* A zeroed Task is idle. It must not move while it runs, and can be started again once it has been
 * waited for. It borrows the context. */
typedef struct {
    bool has_thread, failed;
    pthread_t thread;
    TaskWork work;
    void *context;
    Error error;
} Task;

/* Starts an idle task. Fails, without calling `work`, if the system refuses a thread. */
bool task_try_start(Task *task, TaskWork work, void *context, Error *error);

/* The same, but if the system refuses a thread the work is done before this returns. */
void task_start(Task *task, TaskWork work, void *context);

/* Both wait until the task is idle. The first fails with the work's error if that failed. */
bool task_wait(Task *task, Error *error);
void task_end(Task *task);

/* Starts a thread that nobody waits for. False if the system refuses. */
bool task_start_detached(void *(*run)(void *), void *argument);

#endif
