#include "ui/controllers/follower.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "replay/live_thread.h"
#include "ui/controllers/loader.h"
#include "ui/controllers/playback.h"
#include "ui/controllers/stops.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { POLL_MILLISECONDS = 50 };

/* The time and selection to return to after the final merge. */
typedef struct {
    bool at_present;
    Nanos origin;
    Target selection;
    uint64_t network; /* its key */
} Bookmark;

typedef struct Follower {
    char *path;
    int job_pipe;
    LiveThread *thread; /* NULL once the run has ended */
    XtIntervalId timer;
    LivePhase phase;
    Nanos stride;
    bool fresh;     /* the next snapshot does not continue what is shown */
    bool announced; /* the pending CHANGED_OPENED was caused by a snapshot */
    bool merged;    /* a merge has been tried since the last snapshot */
    bool merging;
    Bookmark bookmark;
} Follower;

Nanos follower_stride(const App *app) {
    return playback_is_at_present(app) ? app->follower->stride : 0;
}

typedef struct {
    const char *state, *text;
} StatusTexts;

static StatusTexts status_texts(const App *app) {
    if (!app->follower)
        return (StatusTexts){"", ""};
    if (!app->replay)
        return (StatusTexts){"waiting", "Waiting for the run’s first events…"};
    if (app->follower->phase == LIVE_SILENT)
        return (StatusTexts){"silent", "The job has stopped"};
    if (!playback_is_at_present(app))
        return (StatusTexts){"past", "Looking back: End returns to live"};
    if (app->follower->phase == LIVE_BEHIND)
        return (StatusTexts){"behind", "Catching up"};
    return (StatusTexts){"present", "Live"};
}

const char *follower_state(const App *app) {
    return status_texts(app).state;
}

const char *follower_status(const App *app) {
    return status_texts(app).text;
}

/* Extends the sequencer to the new end of the trace, and keeps the rest of its state. */
static void extend_clock(App *app, bool at_present) {
    Sequencer *sequencer = &app->sequencer;
    const Sequencer before = *sequencer;
    bool zoomed = sequencer_is_zoomed(&before);
    sequencer_init(sequencer, before.clock, app_model(app)->range);
    if (zoomed)
        playback_set_range(app, before.range);
    if (!zoomed || app->settings->speed.per_second > 0)
        sequencer_set_speed(sequencer, speed_resolve(app->settings->speed, NANOS_PER_SECOND));
    sequencer_set_loop(sequencer, before.loop);
    sequencer_seek(sequencer, before.time);
    if (at_present)
        playback_to_present(app);
    else if (before.playing)
        sequencer_play(sequencer, before.direction);
    app->follower->stride = GREATER(sequencer->whole.to - before.whole.to, 0);
}

static Bookmark current_bookmark(const App *app) {
    return (Bookmark){playback_is_at_end(app) && !app->held, trace_info(app->replay->trace)->origin,
                      app->selection, app_model(app)->placement.network->key};
}

static bool is_same_network(const App *app, const Bookmark *bookmark) {
    return app_model(app)->placement.network->key == bookmark->network;
}

static bool show_snapshot(App *app, Replay *snapshot, Error *error) {
    Follower *self = app->follower;
    bool first = !app->replay, continues = playback_shows_snapshot(app);
    if (!first)
        stops_tick(app);
    Bookmark bookmark =
        first ? (Bookmark){app->settings->at.kind == TIME_UNSET} : current_bookmark(app);
    if (!loader_show(app, snapshot, self->path, error))
        return false;
    if (first)
        playback_reset(app);
    if (!continues || !is_same_network(app, &bookmark) ||
        trace_info(app->replay->trace)->origin != bookmark.origin) {
        app->selection = (Target){0};
        self->fresh = true;
    }
    extend_clock(app, bookmark.at_present);
    app_changed(app, self->fresh ? CHANGED_ALL : CHANGED_TRACE | CHANGED_TIME | CHANGED_RANGE);
    self->announced = self->fresh;
    self->fresh = app->held = self->merged = false;
    return true;
}

static void merge(App *app) {
    Follower *self = app->follower;
    self->merged = self->merging = true;
    if (app->replay)
        loader_read_again(app, app->settings);
    else
        loader_start(app, (InputPaths){&(const char *){self->path}, 1}, false);
}

static void finish(App *app) {
    live_thread_stop(app->follower->thread);
    app->follower->thread = NULL;
    merge(app);
}

static void fail(App *app, const Error *error) {
    follower_stop(app);
    if (app->replay) {
        app_show_error(app, "Cannot follow the run any further", error);
        return;
    }
    app->failure = *error;
    app->quitting = true;
}

static bool job_has_ended(const Follower *self) {
    return self->job_pipe > 0 &&
           poll(&(struct pollfd){.fd = self->job_pipe, .events = POLLIN}, 1, 0) > 0;
}

static void collect(App *app) {
    Follower *self = app->follower;
    Replay *snapshot = NULL;
    LivePhase before = self->phase;
    Error error;
    if (!live_thread_collect(self->thread, &snapshot, &self->phase, &error)) {
        replay_close(snapshot);
        fail(app, &error);
    } else if (snapshot) {
        if (!show_snapshot(app, snapshot, &error))
            fail(app, &error);
    } else if (self->phase == LIVE_ENDED) {
        finish(app);
    } else if (self->phase == LIVE_SILENT && !self->merged) {
        merge(app);
    } else if (self->phase != before) {
        app_changed(app, CHANGED_JOB);
    }
}

/* A background job reads the open trace, which must not be replaced under it. */
static void on_timer(XtPointer context, XtIntervalId *id) {
    (void)id;
    App *app = context;
    Follower *self = app->follower;
    self->timer = XtAppAddTimeOut(app->toolkit, POLL_MILLISECONDS, on_timer, app);
    if (app_is_busy(app) || app->pending & CHANGED_TRACE)
        return;
    self->merging = false; /* no job runs, so any merge has ended, failed or been cancelled */
    if (!self->thread)
        follower_stop(app);
    else if (job_has_ended(self))
        finish(app);
    else
        collect(app);
}

/* Clock repair may have moved the trace's origin. Messages are renumbered, so a selected message is
 * dropped. */
static void return_to(App *app, const Bookmark *bookmark) {
    if (bookmark->selection.kind != TARGET_MESSAGE && is_same_network(app, bookmark))
        app_select(app, 0, bookmark->selection);
    if (bookmark->at_present)
        playback_seek(app, app->sequencer.whole.to);
    else if (!(trace_info(app->replay->trace)->flags & TRACE_CLOCKS_REPAIRED))
        playback_seek(app, app->sequencer.time + bookmark->origin -
                               trace_info(app->replay->trace)->origin);
}

static void on_opened(App *app) {
    Follower *self = app->follower;
    Error error;
    if (self->announced) {
        self->announced = false;
    } else if (playback_shows_snapshot(app)) {
        self->fresh = true;
        if (self->thread && !live_thread_set_model(self->thread, app->settings, &error))
            fail(app, &error);
    } else if (self->merging && strcmp(app->paths[0], self->path) == 0) {
        if (self->bookmark.network)
            return_to(app, &self->bookmark);
        app_notice(app, "%s", self->thread ? "Merged as far as it went" : "The run has ended");
        if (!self->thread)
            follower_stop(app);
    } else {
        follower_stop(app);
    }
}

static void on_change(void *context, unsigned changes) {
    App *app = context;
    if (app->follower && app->replay && changes & CHANGED_OPENED)
        on_opened(app);
    if (playback_shows_snapshot(app))
        app->follower->bookmark = current_bookmark(app);
}

bool follower_start(App *app, const char *path, int job_pipe, Error *error) {
    Follower *self = app->follower = memory_new(1, sizeof *self, error);
    if (!self || !memory_replace_text(&self->path, path, error) ||
        !(self->thread = live_thread_start(path, app->settings, error))) {
        follower_stop(app);
        return false;
    }
    self->job_pipe = job_pipe;
    self->timer = XtAppAddTimeOut(app->toolkit, POLL_MILLISECONDS, on_timer, app);
    app_watch(app->shell, CHANGED_ALL, on_change, app);
    return true;
}

void follower_stop(App *app) {
    Follower *self = app->follower;
    if (!self)
        return;
    if (self->timer)
        XtRemoveTimeOut(self->timer);
    live_thread_stop(self->thread);
    free(self->path);
    free(self);
    app->follower = NULL;
    app_changed(app, CHANGED_JOB | CHANGED_PLAY);
}
