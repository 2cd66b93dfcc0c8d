/* One piece of work at a time that a second thread does while its owner goes on. */
#ifndef SEECUBE_BASE_TASK_H
#define SEECUBE_BASE_TASK_H

#include "base/error.h"

#include <pthread.h>

typedef bool (*TaskWork)(void *context, Error *error);

/* Zeroed, it is idle and ready. It must not move once it has been started. */
typedef struct {
    bool has_thread, ending, failed;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    TaskWork work; /* NULL when idle */
    void *context;
    Error error;
} Task;

/* It must be idle. Where the system refuses a thread, the work is done before this returns. */
void task_start(Task *errand, TaskWork work, void *context);

/* Returns when it is idle. False, with the work's error, if the last work failed. */
bool task_wait(Task *errand, Error *error);

/* Lets any work finish, and ends the thread. */
void task_end(Task *errand);

#endif
