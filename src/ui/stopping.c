#include "ui/stopping.h"

#include "base/memory.h"
#include "inspect/inspect.h"
#include "ui/parts.h"
#include "ui/playing.h"
#include "ui/viewing.h"

#include <stdlib.h>
#include <string.h>

enum {
    FRAME_BUDGET = 12000000,  /* nanoseconds of searching in a frame of play */
    QUICK_MILLISECONDS = 100, /* a search that ends this soon is never seen as a job */
};

void stopping_load(App *app) {
    Error error;
    breakpoints_free(&app->breakpoints);
    if (!breakpoints_add(&app->breakpoints, app->settings->breakpoints, &error))
        app_complain(app, "Cannot set the breakpoints", &error);
}

void stopping_store(App *app) {
    Error error;
    char *text = breakpoints_text(&app->breakpoints, &error);
    if (!text || !settings_set(app->settings, "break", text, &error))
        app_complain(app, "Cannot keep the breakpoints", &error);
    free(text);
    app_changed(app, CHANGED_PLAY | CHANGED_VIEWS);
}

bool stopping_is_armed(const App *app) {
    return breakpoints_any_enabled(&app->breakpoints);
}

static void announce(App *app, const Breakpoints *breakpoints, const Stop *stop) {
    char others[64] = "";
    if (stop->hits > 1)
        text_append(others, sizeof others, " and %s more", number_grouped(stop->hits - 1).text);
    app->untouched = false;
    app_select(app, stop->target);
    viewing_reveal_jam(app);
    app_notice(app, "Stopped at %s: %s%s", breakpoints->items[stop->breakpoint].text,
               inspect_name(app_model(app), &stop->target).text, others);
    app_changed(app, CHANGED_PLAY | CHANGED_TIME);
}

void stopping_tick(App *app) {
    if (stopping_is_armed(app) && pairs_job_holds_up_stops(app)) {
        sequencer_seek(&app->sequencer, app->sequencer.time);
        return;
    }
    Error error;
    Stop stop;
    Nanos before = app->sequencer.time;
    breakpoints_bind(&app->breakpoints, app_index(app), app_timing(app).window);
    if (!breakpoints_tick(&app->breakpoints, &app->sequencer, FRAME_BUDGET, &stop, &error)) {
        sequencer_pause(&app->sequencer);
        sequencer_seek(&app->sequencer, before);
        app_complain(app, "Cannot test a breakpoint", &error);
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
} Quest;

static bool work(void *context, const Progress *progress, Error *error) {
    Quest *quest = context;
    return breakpoints_find(&quest->breakpoints, quest->range, quest->direction, progress,
                            &quest->stop, error);
}

static void finish(void *context, const Error *error) {
    Quest *quest = context;
    App *app = quest->app;
    if (error) {
        app_complain(app, "Cannot search", error);
    } else if (quest->stop.time == NANOS_NEVER) {
        app_notice(app, "No breakpoint is hit %s this moment",
                   quest->direction > 0 ? "after" : "before");
    } else {
        breakpoints_stop_at(&app->breakpoints, &app->sequencer, quest->stop.time);
        announce(app, &quest->breakpoints, &quest->stop);
    }
    breakpoints_free(&quest->breakpoints);
    free(quest);
}

void stopping_go(App *app, int direction) {
    Error error;
    Quest *quest = memory_new(1, sizeof *quest, &error);
    if (!quest) {
        app_complain(app, "Cannot search", &error);
        return;
    }
    playing_pause(app);
    /* Like play, the first search starts over. */
    *quest = (Quest){.app = app, .range = app->sequencer.range, .direction = direction};
    if (!app->untouched || direction < 0)
        quest->range = breakpoints_ahead(&app->breakpoints, &app->sequencer, direction);
    if (!breakpoints_add(&quest->breakpoints, app->settings->breakpoints, &error)) {
        finish(quest, &error);
        return;
    }
    breakpoints_bind(&quest->breakpoints, app_index(app), app_timing(app).window);

    /* It may give way to the opening of a trace, but must not cancel that. */
    const char *busy = worker_progress(app->worker).title;
    worker_start(app->worker,
                 (Job){"Searching", !busy || strcmp(busy, "Searching") == 0, work, finish, quest});
    worker_wait(app->worker, QUICK_MILLISECONDS);
}
