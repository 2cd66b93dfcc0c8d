#include "replay/live_thread.h"

#include "base/memory.h"
#include "base/task.h"
#include "replay/sequencer.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { POLL_MILLISECONDS = 100 };

struct LiveThread {
    Task task;
    atomic_bool stopping;
    Live *live; /* only the background thread uses these two */
    Settings settings;

    pthread_mutex_t lock; /* guards the rest */
    Settings pending;
    bool has_pending;
    Replay *snapshot;
    LivePhase phase;
    Error failure; /* unless its kind is ERROR_NONE */
};

static bool may_continue(void *context, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    return !((LiveThread *)context)->stopping;
}

static bool take_pending_settings(LiveThread *self) {
    pthread_mutex_lock(&self->lock);
    bool pending = self->has_pending;
    if (pending) {
        settings_free(&self->settings);
        self->settings = self->pending;
        self->pending = (Settings){0};
    }
    self->has_pending = false;
    pthread_mutex_unlock(&self->lock);
    return pending;
}

static void publish(LiveThread *self, Replay *snapshot, LivePhase phase) {
    pthread_mutex_lock(&self->lock);
    Replay *stale = snapshot;
    if (snapshot && !self->has_pending) {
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
    bool model_changed = take_pending_settings(self);
    Replay *snapshot = NULL;
    if ((status.advanced || (model_changed && status.phase == LIVE_CURRENT)) &&
        !(snapshot = live_snapshot(self->live, &self->settings.model,
                                   &(Progress){may_continue, self}, error)))
        return false;
    publish(self, snapshot, status.phase);
    if (status.phase != LIVE_BEHIND || !status.advanced)
        poll(NULL, 0, POLL_MILLISECONDS);
    return true;
}

static bool follow(void *context, Error *error) {
    LiveThread *self = context;
    bool ok = true;
    while (ok && !self->stopping)
        ok = step(self, error);
    pthread_mutex_lock(&self->lock);
    self->failure = *error;
    pthread_mutex_unlock(&self->lock);
    return ok;
}

static void release(LiveThread *self) {
    replay_close(self->snapshot);
    live_free(self->live);
    settings_free(&self->settings);
    settings_free(&self->pending);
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
        task_try_start(&self->task, follow, self, error))
        return self;
    release(self);
    return NULL;
}

void live_thread_stop(LiveThread *thread) {
    if (!thread)
        return;
    thread->stopping = true;
    task_end(&thread->task);
    release(thread);
}

bool live_thread_set_model(LiveThread *thread, const Settings *settings, Error *error) {
    pthread_mutex_lock(&thread->lock);
    replay_close(thread->snapshot);
    thread->snapshot = NULL;
    settings_free(&thread->pending);
    bool ok = thread->has_pending = settings_copy(&thread->pending, settings, error);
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
