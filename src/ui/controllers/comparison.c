#include "ui/controllers/comparison.h"

#include "base/memory.h"
#include "compose/names.h"
#include "ui/controllers/answers.h"
#include "ui/controllers/playback.h"
#include "ui/widgets/dialog.h"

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

const PredictedSide *comparison_prediction(const App *app) {
    return app->second.versus ? app->second.versus->prediction : NULL;
}

bool comparison_has_placement(const App *app) {
    return comparison_prediction(app) && comparison_prediction(app)->search.placement.network;
}

VersusOptions comparison_options(const ModelOptions *options) {
    return (VersusOptions){.topology = options->topology,
                           .routes = options->routes,
                           .host_names = options->host_names,
                           .placement = options->placement,
                           .bandwidth = options->bandwidth,
                           .latency = options->latency};
}

ModelOptions comparison_model_options(const VersusOptions *options) {
    return (ModelOptions){.topology = options->topology,
                          .routes = options->routes,
                          .host_names = options->host_names,
                          .placement = options->placement,
                          .bandwidth = options->bandwidth,
                          .latency = options->latency};
}

bool comparison_preview(const App *app, const ModelOptions *options, Model *model, Error *error) {
    ModelOptions second = versus_model_options(
        &(Settings){.model = app->settings->model, .versus = comparison_options(options)});
    return model_build(&second, trace_info(app->replay->trace), model, error);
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

/* The title has room only for a word of warning, so a dialog gives the reasons. */
static void tell_prediction(App *app) {
    const PredictedSide *side = comparison_prediction(app);
    if (side && side->trust.level == TRUST_NONE)
        dialog_message(app->shell, "Do not trust this prediction",
                       predicted_side_describe(side).text);
    else if (side && side->search.moved > 0)
        app_notice(app, "%s Analyse › Save placement writes it.",
                   place_verdict(&side->search).text);
    else if (side)
        app_notice(app, "%s", predicted_side_describe(side).text);
}

static void finish(void *context, const Error *error) {
    ComparisonJob *job = context;
    App *app = job->app;
    if (error) {
        bool predicts = versus_is_predicted(&job->settings.versus);
        app_show_error(app, predicts ? "Cannot predict" : "Cannot compare", error);
        second_side_close(&job->side);
    } else {
        VersusOptions former = app->settings->versus;
        app->settings->versus = job->settings.versus;
        job->settings.versus = former;
        side_names_forget(&app->settings->figure);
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
        tell_prediction(app);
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
    const char *title = versus_is_predicted(&options) ? "Predicting" : "Comparing";
    worker_start(app->worker, (Job){title, true, work, finish, job});
    return true;
}

void comparison_stop(App *app) {
    Error error;
    if (!comparison_start(app, (VersusOptions){0}, &error))
        app_show_error(app, "Cannot close the second side", &error);
}
