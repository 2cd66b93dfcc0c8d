#include "ui/live.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "replay/live_thread.h"
#include "ui/loading.h"
#include "ui/playing.h"
#include "ui/stopping.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { LOOK_MILLISECONDS = 50 };

/* What the user was looking at when the final merge began, or since. */
typedef struct {
    bool at_present;
    Nanos origin;
    Target selection;
    ShortText network;
} Place;

typedef struct Following {
    char *path;
    int job_pipe;
    LiveThread *thread; /* NULL once the run has ended */
    XtIntervalId timer;
    LivePhase phase;
    Nanos stride;
    bool held;      /* paused at the present, which has not moved since */
    bool fresh;     /* the next snapshot does not continue what is shown */
    bool announced; /* the pending CHANGED_OPENED is of a snapshot */
    bool merged;    /* a merge has been tried since the last snapshot */
    bool merging;
    Place place;
} Following;

static bool shows_snapshot(const App *app) {
    return app->following && app->replay && trace_info(app->replay->trace)->growing;
}

static bool is_at_end(const App *app) {
    return !app->sequencer.playing && app->sequencer.time == app->sequencer.whole.to;
}

bool live_is_at_present(const App *app) {
    return shows_snapshot(app) && is_at_end(app) && !app->following->held;
}

Nanos live_stride(const App *app) {
    return live_is_at_present(app) ? app->following->stride : 0;
}

/* A zoomed range keeps its length, and scrolls. */
static void ride_to_present(App *app) {
    TimeRange range = app->sequencer.range;
    Nanos present = app->sequencer.whole.to;
    if (range.to < present)
        playing_set_range(app, (TimeRange){present - (range.to - range.from), present});
    playing_seek(app, present);
}

bool live_go_to_present(App *app) {
    if (!shows_snapshot(app))
        return false;
    app->following->held = false;
    playing_pause(app);
    ride_to_present(app);
    app_changed(app, CHANGED_PLAY);
    return true;
}

bool live_toggle_hold(App *app) {
    if (!shows_snapshot(app) || !is_at_end(app))
        return false;
    app->following->held = !app->following->held;
    app_changed(app, CHANGED_PLAY);
    return true;
}

typedef struct {
    const char *state, *words;
} Wording;

static Wording wording(const App *app) {
    if (!app->following)
        return (Wording){"", ""};
    if (!app->replay)
        return (Wording){"waiting", "Waiting for the run’s first events…"};
    if (app->following->phase == LIVE_SILENT)
        return (Wording){"silent", "The job has stopped"};
    if (!live_is_at_present(app))
        return (Wording){"past", "Looking back: End returns to live"};
    if (app->following->phase == LIVE_BEHIND)
        return (Wording){"behind", "Catching up"};
    return (Wording){"present", "Live"};
}

const char *live_state(const App *app) {
    return wording(app).state;
}

const char *live_words(const App *app) {
    return wording(app).words;
}

/* Lengthens the sequencer's time, and leaves the rest as it was. */
static void extend_clock(App *app, bool riding) {
    Sequencer *sequencer = &app->sequencer;
    const Sequencer before = *sequencer;
    bool zoomed = before.range.from > before.whole.from || before.range.to < before.whole.to;
    sequencer_init(sequencer, before.clock, app_model(app)->range);
    if (zoomed)
        playing_set_range(app, before.range);
    if (!zoomed || app->settings->speed > 0)
        sequencer_set_speed(sequencer,
                            app->settings->speed > 0 ? app->settings->speed : NANOS_PER_SECOND);
    sequencer_set_loop(sequencer, before.loop);
    sequencer_seek(sequencer, before.time);
    if (riding)
        ride_to_present(app);
    else if (before.playing)
        sequencer_play(sequencer, before.direction);
    app->following->stride = GREATER(sequencer->whole.to - before.whole.to, 0);
}

static Place current_place(const App *app) {
    return (Place){is_at_end(app) && !app->following->held, trace_info(app->replay->trace)->origin,
                   app->selection, network_spec(&app_model(app)->placement.network)};
}

static bool is_same_network(const App *app, const Place *place) {
    return strcmp(network_spec(&app_model(app)->placement.network).text, place->network.text) == 0;
}

static bool show_snapshot(App *app, Replay *snapshot, Error *error) {
    Following *self = app->following;
    bool first = !app->replay, continues = shows_snapshot(app);
    if (!first)
        stopping_tick(app);
    Place place = first ? (Place){app->settings->at.kind == TIME_UNSET} : current_place(app);
    if (!loading_show(app, snapshot, self->path, error))
        return false;
    if (first)
        playing_reset(app);
    if (!continues || !is_same_network(app, &place) ||
        trace_info(app->replay->trace)->origin != place.origin) {
        app->selection = (Target){0};
        self->fresh = true;
    }
    extend_clock(app, place.at_present);
    app_changed(app, self->fresh ? CHANGED_ALL : CHANGED_TRACE | CHANGED_TIME | CHANGED_RANGE);
    self->announced = self->fresh;
    self->fresh = self->held = self->merged = false;
    return true;
}

static void merge(App *app) {
    Following *self = app->following;
    self->merged = self->merging = true;
    if (app->replay)
        loading_read_again(app, app->settings);
    else
        loading_start(app, (Inputs){&(const char *){self->path}, 1}, false);
}

static void finish(App *app) {
    live_thread_stop(app->following->thread);
    app->following->thread = NULL;
    merge(app);
}

static void fail(App *app, const Error *error) {
    live_window_stop(app);
    if (app->replay) {
        app_complain(app, "Cannot follow the run any further", error);
        return;
    }
    app->failure = *error;
    app->quitting = true;
}

static bool job_has_ended(const Following *self) {
    return self->job_pipe > 0 &&
           poll(&(struct pollfd){.fd = self->job_pipe, .events = POLLIN}, 1, 0) > 0;
}

static void collect(App *app) {
    Following *self = app->following;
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
    Following *self = app->following;
    self->timer = XtAppAddTimeOut(app->toolkit, LOOK_MILLISECONDS, on_timer, app);
    if (worker_progress(app->worker).title || app->pending & CHANGED_TRACE)
        return;
    self->merging = false; /* if it still is, it has failed or been cancelled */
    if (!self->thread)
        live_window_stop(app);
    else if (job_has_ended(self))
        finish(app);
    else
        collect(app);
}

/* Repaired clocks may have moved the start. Messages are numbered anew. */
static void return_to(App *app, const Place *place) {
    if (place->selection.kind != TARGET_MESSAGE && is_same_network(app, place))
        app_select(app, place->selection);
    if (place->at_present)
        playing_seek(app, app->sequencer.whole.to);
    else if (!(trace_info(app->replay->trace)->flags & TRACE_CLOCKS_REPAIRED))
        playing_seek(app,
                     app->sequencer.time + place->origin - trace_info(app->replay->trace)->origin);
}

static void on_opened(App *app) {
    Following *self = app->following;
    Error error;
    if (self->announced) {
        self->announced = false;
    } else if (shows_snapshot(app)) {
        self->fresh = true;
        if (self->thread && !live_thread_set_model(self->thread, app->settings, &error))
            fail(app, &error);
    } else if (self->merging && strcmp(app->paths[0], self->path) == 0) {
        if (self->place.network.text[0])
            return_to(app, &self->place);
        app_notice(app, "%s", self->thread ? "Merged as far as it went" : "The run has ended");
        if (!self->thread)
            live_window_stop(app);
    } else {
        live_window_stop(app);
    }
}

static void on_change(void *context, unsigned changes) {
    App *app = context;
    if (app->following && app->replay && changes & CHANGED_OPENED)
        on_opened(app);
    if (shows_snapshot(app))
        app->following->place = current_place(app);
}

bool live_window_start(App *app, const char *path, int job_pipe, Error *error) {
    Following *self = app->following = memory_new(1, sizeof *self, error);
    if (!self || !memory_replace_text(&self->path, path, error) ||
        !(self->thread = live_thread_start(path, app->settings, error))) {
        live_window_stop(app);
        return false;
    }
    self->job_pipe = job_pipe;
    self->timer = XtAppAddTimeOut(app->toolkit, LOOK_MILLISECONDS, on_timer, app);
    app_watch(app->shell, CHANGED_ALL, on_change, app);
    return true;
}

void live_window_stop(App *app) {
    Following *self = app->following;
    if (!self)
        return;
    if (self->timer)
        XtRemoveTimeOut(self->timer);
    live_thread_stop(self->thread);
    free(self->path);
    free(self);
    app->following = NULL;
    app_changed(app, CHANGED_JOB | CHANGED_PLAY);
}
