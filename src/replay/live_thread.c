#include "replay/live_thread.h"

#include "base/memory.h"
#include "replay/sequencer.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { REST_MILLISECONDS = 100 };

struct LiveThread {
    pthread_t thread;
    atomic_bool stopping;
    Live *live; /* these two are the thread's */
    Settings settings;

    pthread_mutex_t lock; /* for the rest */
    Settings wanted;
    bool wants_model;
    Replay *snapshot;
    LivePhase phase;
    Error failure; /* unless its kind is ERROR_NONE */
};

static bool goes_on(void *context, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    return !((LiveThread *)context)->stopping;
}

static bool take_model(LiveThread *self) {
    pthread_mutex_lock(&self->lock);
    bool wanted = self->wants_model;
    if (wanted) {
        settings_free(&self->settings);
        self->settings = self->wanted;
        self->wanted = (Settings){0};
    }
    self->wants_model = false;
    pthread_mutex_unlock(&self->lock);
    return wanted;
}

static void publish(LiveThread *self, Replay *snapshot, LivePhase phase) {
    pthread_mutex_lock(&self->lock);
    Replay *stale = snapshot;
    if (snapshot && !self->wants_model) {
        stale = self->snapshot;
        self->snapshot = snapshot;
    }
    self->phase = phase;
    pthread_mutex_unlock(&self->lock);
    replay_close(stale);
}

static bool step(LiveThread *self, Error *error) {
    LiveStatus status;
    if (!live_step(self->live, wall_clock_now(), &status, error))
        return false;
    bool remodelled = take_model(self);
    Replay *snapshot = NULL;
    if ((status.advanced || (remodelled && status.phase == LIVE_CURRENT)) &&
        !(snapshot =
              live_snapshot(self->live, &self->settings.model, &(Progress){goes_on, self}, error)))
        return false;
    publish(self, snapshot, status.phase);
    if (status.phase != LIVE_BEHIND || !status.advanced)
        poll(NULL, 0, REST_MILLISECONDS);
    return true;
}

static void *run(void *context) {
    LiveThread *self = context;
    Error error = {0};
    bool ok = true;
    while (ok && !self->stopping)
        ok = step(self, &error);
    pthread_mutex_lock(&self->lock);
    self->failure = error;
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void release(LiveThread *self) {
    replay_close(self->snapshot);
    live_free(self->live);
    settings_free(&self->settings);
    settings_free(&self->wanted);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

LiveThread *live_thread_start(const char *path, const Settings *settings, Error *error) {
    LiveThread *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    pthread_mutex_init(&self->lock, NULL);
    if (settings_copy(&self->settings, settings, error) &&
        (self->live = live_new(path, settings->keep_clocks, error)) &&
        (pthread_create(&self->thread, NULL, run, self) == 0 ||
         FAIL(error, "cannot start a thread")))
        return self;
    release(self);
    return NULL;
}

void live_thread_stop(LiveThread *thread) {
    if (!thread)
        return;
    thread->stopping = true;
    pthread_join(thread->thread, NULL);
    release(thread);
}

bool live_thread_set_model(LiveThread *thread, const Settings *settings, Error *error) {
    pthread_mutex_lock(&thread->lock);
    replay_close(thread->snapshot);
    thread->snapshot = NULL;
    settings_free(&thread->wanted);
    bool ok = thread->wants_model = settings_copy(&thread->wanted, settings, error);
    pthread_mutex_unlock(&thread->lock);
    return ok;
}

bool live_thread_collect(LiveThread *thread, Replay **snapshot, LivePhase *phase, Error *error) {
    pthread_mutex_lock(&thread->lock);
    *snapshot = thread->snapshot;
    thread->snapshot = NULL;
    *phase = thread->phase;
    bool ok = thread->failure.kind == ERROR_NONE;
    if (!ok)
        *error = thread->failure;
    pthread_mutex_unlock(&thread->lock);
    return ok;
}
