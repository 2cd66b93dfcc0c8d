/* Finds the second side's critical path in the background. */
#include "ui/controllers/comparison.h"

typedef struct {
    App *app;
    bool cancelled; /* the job was cancelled, and on_change has not yet seen that */
} PathSearch;

static bool find_path(void *context, const Progress *progress, Error *error) {
    SecondSide *side = &((PathSearch *)context)->app->second;
    return waits_analyse(versus_index(side->versus), 1, progress, &side->waits, error);
}

static void take_path_found(void *context, const Error *error) {
    PathSearch *search = context;
    App *app = search->app;
    app->second.has_waits = !error;
    if (error)
        waits_free(&app->second.waits);
    search->cancelled = error && error->kind == ERROR_CANCELLED;
    if (error && !search->cancelled) {
        app->settings->critical_path = false;
        app_show_error(app, "Cannot find the critical path", error);
    }
    app_changed(app, CHANGED_VIEWS);
}

/* A search that another job replaced is restarted. One that the user cancelled is not. */
static void on_change(void *context, unsigned changes) {
    (void)changes;
    PathSearch *search = context;
    App *app = search->app;
    bool busy = app_is_busy(app);
    if (search->cancelled && !busy) {
        app->settings->critical_path = false;
        app_changed(app, CHANGED_VIEWS);
    }
    search->cancelled = false;
    if (!busy && app->settings->critical_path && comparison_is_on(app) && !app->second.has_waits)
        worker_start(app->worker,
                     (Job){"Analysing", true, find_path, take_path_found, search, .yields = true});
}

void comparison_watch(App *app) {
    PathSearch *search = widget_state(app->shell, sizeof *search, NULL);
    search->app = app;
    app_watch(app->shell, CHANGED_TRACE | CHANGED_VIEWS | CHANGED_JOB, on_change, search);
}
