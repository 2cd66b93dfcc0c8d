#include "ui/controllers/stops.h"

#include "base/memory.h"
#include "inspect/inspect.h"
#include "ui/controllers/pairs_job.h"
#include "ui/controllers/playback.h"
#include "ui/controllers/views.h"
#include "ui/sides.h"

#include <stdlib.h>
#include <string.h>

enum {
    FRAME_BUDGET = 12000000,  /* nanoseconds of searching in a frame of play */
    QUICK_MILLISECONDS = 100, /* a search that ends within this time shows no progress bar */
};

void stops_load(App *app) {
    Error error;
    breakpoints_free(&app->breakpoints);
    if (!breakpoints_add(&app->breakpoints, app->settings->breakpoints, &error))
        app_show_error(app, "Cannot set the breakpoints", &error);
}

void stops_store(App *app) {
    Error error;
    char *text = breakpoints_text(&app->breakpoints, &error);
    if (!text || !settings_set(app->settings, "break", text, &error))
        app_show_error(app, "Cannot keep the breakpoints", &error);
    free(text);
    app_changed(app, CHANGED_PLAY | CHANGED_VIEWS);
}

bool stops_are_enabled(const App *app) {
    return breakpoints_any_enabled(&app->breakpoints);
}

static void announce(App *app, const Breakpoints *breakpoints, const Stop *stop) {
    char others[128] = "";
    if (stop->hits[stop->side] > 1)
        text_append(others, sizeof others, " and %s more",
                    number_grouped(stop->hits[stop->side] - 1).text);
    text_append(others, sizeof others, "%s", side_phrase(app, stop->side));
    if (stop->hits[!stop->side] > 0)
        text_append(others, sizeof others, ", and %s%s",
                    number_grouped(stop->hits[!stop->side]).text, side_phrase(app, !stop->side));
    app->untouched = false;
    app_select(app, stop->side, stop->target);
    const char *change = views_reveal_jam(app);
    app_notice(app, "Stopped at %s: %s%s%s%s", breakpoints->items[stop->breakpoint].text,
               inspect_name(side_get(app, stop->side).model, &stop->target).text, others,
               change ? ". " : "", change ? change : "");
    app_changed(app, CHANGED_PLAY | CHANGED_TIME);
}

void stops_tick(App *app) {
    if (stops_are_enabled(app) && pairs_job_blocks_stops(app)) {
        sequencer_seek(&app->sequencer, app->sequencer.time);
        return;
    }
    Error error;
    Stop stop;
    Nanos before = app->sequencer.time;
    breakpoints_bind(&app->breakpoints, side_index(app, 0), side_index(app, 1),
                     app_timing(app).window);
    if (!breakpoints_tick(&app->breakpoints, &app->sequencer, FRAME_BUDGET, &stop, &error)) {
        sequencer_pause(&app->sequencer);
        sequencer_seek(&app->sequencer, before);
        app_show_error(app, "Cannot test a breakpoint", &error);
    } else if (stop.time != NANOS_NEVER) {
        announce(app, &app->breakpoints, &stop);
    }
}

typedef struct {
    App *app;
    Breakpoints breakpoints; /* a copy for the worker */
    TimeRange range;
    int direction;
    Stop stop;
} StopSearch;

static bool work(void *context, const Progress *progress, Error *error) {
    StopSearch *search = context;
    return breakpoints_find(&search->breakpoints, search->range, search->direction, progress,
                            &search->stop, error);
}

static void finish(void *context, const Error *error) {
    StopSearch *search = context;
    App *app = search->app;
    if (error) {
        app_show_error(app, "Cannot search", error);
    } else if (search->stop.time == NANOS_NEVER) {
        app_notice(app, "No breakpoint is hit %s this moment",
                   search->direction > 0 ? "after" : "before");
    } else {
        breakpoints_stop_at(&app->breakpoints, &app->sequencer, search->stop.time);
        announce(app, &search->breakpoints, &search->stop);
    }
    breakpoints_free(&search->breakpoints);
    free(search);
}

void stops_go_to_next(App *app, int direction) {
    Error error;
    StopSearch *search = memory_new(1, sizeof *search, &error);
    if (!search) {
        app_show_error(app, "Cannot search", &error);
        return;
    }
    playback_pause(app);
    /* If the clock has not been moved yet, search from the start, as play does. */
    *search = (StopSearch){.app = app, .range = app->sequencer.range, .direction = direction};
    if (!app->untouched || direction < 0)
        search->range = breakpoints_ahead(&app->breakpoints, &app->sequencer, direction);
    if (!breakpoints_add(&search->breakpoints, app->settings->breakpoints, &error)) {
        finish(search, &error);
        return;
    }
    breakpoints_bind(&search->breakpoints, side_index(app, 0), side_index(app, 1),
                     app_timing(app).window);

    /* It may replace another search, but must not cancel the opening of a trace. */
    const char *busy = worker_progress(app->worker).title;
    worker_start(app->worker,
                 (Job){"Searching", !busy || strcmp(busy, "Searching") == 0, work, finish, search});
    worker_wait(app->worker, QUICK_MILLISECONDS);
}
