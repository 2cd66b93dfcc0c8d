#include "base/task.h"

#include "base/parallel.h"

static void *serve(void *argument) {
    Task *errand = argument;
    pthread_mutex_lock(&errand->lock);
    while (errand->work || !errand->ending) {
        TaskWork work = errand->work;
        if (!work) {
            pthread_cond_wait(&errand->changed, &errand->lock);
            continue;
        }
        pthread_mutex_unlock(&errand->lock);
        errand->failed = !work(errand->context, &errand->error);
        pthread_mutex_lock(&errand->lock);
        errand->work = NULL;
        pthread_cond_signal(&errand->changed);
    }
    pthread_mutex_unlock(&errand->lock);
    return NULL;
}

void task_start(Task *errand, TaskWork work, void *context) {
    if (!errand->has_thread) {
        *errand = (Task){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
        errand->has_thread = parallel_start(&errand->thread, serve, errand);
    }
    if (!errand->has_thread) {
        errand->failed = !work(context, &errand->error);
        return;
    }
    pthread_mutex_lock(&errand->lock);
    errand->work = work;
    errand->context = context;
    pthread_mutex_unlock(&errand->lock);
    pthread_cond_signal(&errand->changed);
}

bool task_wait(Task *errand, Error *error) {
    if (errand->has_thread) {
        pthread_mutex_lock(&errand->lock);
        while (errand->work)
            pthread_cond_wait(&errand->changed, &errand->lock);
        pthread_mutex_unlock(&errand->lock);
    }
    if (errand->failed)
        *error = errand->error;
    return !errand->failed;
}

void task_end(Task *errand) {
    if (!errand->has_thread)
        return;
    pthread_mutex_lock(&errand->lock);
    errand->ending = true;
    pthread_mutex_unlock(&errand->lock);
    pthread_cond_signal(&errand->changed);
    pthread_join(errand->thread, NULL);
    pthread_cond_destroy(&errand->changed);
    pthread_mutex_destroy(&errand->lock);
    errand->has_thread = false;
}
