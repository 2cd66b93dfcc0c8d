#include "ui/comparing.h"

#include "analysis/compare/compare.h"
#include "base/memory.h"
#include "ui/playing.h"

#include <stdlib.h>

bool second_side_open(SecondSide *side, const Trace *first, const char *first_title,
                      const Settings *settings, const Progress *progress, Error *error) {
    return !versus_is_wanted(settings) ||
           ((side->versus = versus_open(first, first_title, settings, progress, error)) &&
            (side->sampler = sampler_new(versus_index(side->versus), error)));
}

void second_side_close(SecondSide *side) {
    waits_free(&side->waits);
    sampler_free(side->sampler);
    versus_close(side->versus);
    *side = (SecondSide){0};
}

bool comparing_is_on(const App *app) {
    return app->second.versus;
}

void comparing_select(App *app, size_t side, Target target) {
    bool shared = comparing_is_on(app) && target.kind != TARGET_MESSAGE &&
                  compare_same_network(app_index(app), versus_index(app->second.versus));
    app->selection = side == 0 || shared ? target : (Target){0};
    app->second.selection = side == 1 || shared ? target : (Target){0};
    app_changed(app, CHANGED_SELECTION);
}

typedef struct {
    App *app;
    Settings settings; /* a copy for the worker */
    SecondSide side;
} Opening;

/* No other job runs, so the open trace stays. */
static bool work(void *context, const Progress *progress, Error *error) {
    Opening *opening = context;
    const Replay *first = opening->app->replay;
    return second_side_open(&opening->side, first->trace, first->title, &opening->settings,
                            progress, error);
}

static void finish(void *context, const Error *error) {
    Opening *opening = context;
    App *app = opening->app;
    if (error) {
        app_complain(app, "Cannot compare", error);
        second_side_close(&opening->side);
    } else {
        VersusOptions former = app->settings->versus;
        app->settings->versus = opening->settings.versus;
        opening->settings.versus = former;
        second_side_close(&app->second);
        app->second = opening->side;
        comparing_select(app, 0, app->selection);
        if (app->fitted && app->untouched) { /* to the first side's traffic alone */
            app->settings->zoom_from = app->settings->zoom_to = app->settings->window =
                (TimeSpec){0};
            app->fitted = false;
        }
        playing_store(app, app->settings);
        playing_reset(app);
        app_changed(app, CHANGED_ALL);
    }
    settings_free(&opening->settings);
    free(opening);
}

bool comparing_start(App *app, VersusOptions options, Error *error) {
    Settings settings = *app->settings; /* borrows all that it points to */
    settings.versus = options;
    Opening *opening = memory_new(1, sizeof *opening, error);
    if (!opening || !settings_copy(&opening->settings, &settings, error)) {
        free(opening);
        return false;
    }
    opening->app = app;
    worker_start(app->worker, (Job){"Comparing", true, work, finish, opening});
    return true;
}

void comparing_stop(App *app) {
    Error error;
    if (!comparing_start(app, (VersusOptions){0}, &error))
        app_complain(app, "Cannot close the second side", &error);
}
