/* One piece of work at a time that a second thread does while its owner goes on. */
#ifndef SEECUBE_BASE_ERRAND_H
#define SEECUBE_BASE_ERRAND_H

#include "base/error.h"

#include <pthread.h>

typedef bool (*ErrandWork)(void *context, Error *error);

/* Zeroed, it is idle and ready. It must not move once it has been started. */
typedef struct {
    bool has_thread, ending, failed;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    ErrandWork work; /* NULL when idle */
    void *context;
    Error error;
} Errand;

/* It must be idle. Where the system refuses a thread, the work is done before this returns. */
void errand_start(Errand *errand, ErrandWork work, void *context);

/* Returns when it is idle. False, with the work's error, if the last work failed. */
bool errand_wait(Errand *errand, Error *error);

/* Lets any work finish, and ends the thread. */
void errand_end(Errand *errand);

#endif
