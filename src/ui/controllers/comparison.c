#include "ui/controllers/comparison.h"

#include "base/memory.h"
#include "ui/controllers/answers.h"
#include "ui/controllers/playback.h"

#include <stdlib.h>

bool second_side_open(SecondSide *side, const Trace *first, const char *first_title,
                      const Settings *settings, const Progress *progress, Error *error) {
    if (!versus_is_wanted(settings))
        return true;
    side->versus = versus_open(first, first_title, settings, progress, error);
    const Index *index = versus_index(side->versus);
    return index && (side->sampler = sampler_new(index, error)) &&
           (side->events = event_reader_new(index_trace(index), error)) &&
           (side->messages = message_reader_new(index_trace(index), error));
}

void second_side_close(SecondSide *side) {
    event_reader_free(side->events);
    message_reader_free(side->messages);
    sampler_free(side->sampler);
    versus_close(side->versus);
    *side = (SecondSide){0};
}

bool comparison_is_on(const App *app) {
    return app->second.versus;
}

typedef struct {
    App *app;
    Settings settings; /* a copy for the worker */
    SecondSide side;
} ComparisonJob;

/* No other job can run meanwhile, so the open trace is not replaced. */
static bool work(void *context, const Progress *progress, Error *error) {
    ComparisonJob *job = context;
    const Replay *first = job->app->replay;
    return second_side_open(&job->side, first->trace, first->title, &job->settings, progress,
                            error);
}

static void finish(void *context, const Error *error) {
    ComparisonJob *job = context;
    App *app = job->app;
    if (error) {
        app_show_error(app, "Cannot compare", error);
        second_side_close(&job->side);
    } else {
        VersusOptions former = app->settings->versus;
        app->settings->versus = job->settings.versus;
        job->settings.versus = former;
        answers_forget(app);
        breakpoints_bind(&app->breakpoints, NULL, NULL, 0);
        second_side_close(&app->second);
        app->second = job->side;
        app_select(app, 0, app->selection);
        if (app->fitted && app->untouched) { /* the fit was to the first side's traffic alone */
            app->settings->zoom_from = app->settings->zoom_to = app->settings->window =
                (TimeSpec){0};
            app->fitted = false;
        }
        playback_store(app, app->settings);
        playback_reset(app);
        app_changed(app, CHANGED_ALL);
    }
    settings_free(&job->settings);
    free(job);
}

bool comparison_start(App *app, VersusOptions options, Error *error) {
    Settings settings = *app->settings; /* a shallow copy, which is not freed */
    settings.versus = options;
    ComparisonJob *job = memory_new(1, sizeof *job, error);
    if (!job || !settings_copy(&job->settings, &settings, error)) {
        free(job);
        return false;
    }
    job->app = app;
    worker_start(app->worker, (Job){"Comparing", true, work, finish, job});
    return true;
}

void comparison_stop(App *app) {
    Error error;
    if (!comparison_start(app, (VersusOptions){0}, &error))
        app_show_error(app, "Cannot close the second side", &error);
}
