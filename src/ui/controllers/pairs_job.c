#include "ui/controllers/pairs_job.h"

#include "analysis/waits/graph.h"
#include "ui/controllers/playback.h"
#include "ui/sides.h"

#include <string.h>

/* If the job ends within this time, no placeholder is shown. */
enum { QUICK_MILLISECONDS = 100 };

static bool work(void *context, const Progress *progress, Error *error) {
    const App *app = context;
    return versus_prepare_pairs(app_index(app), app->second.versus, progress, error);
}

static bool find_waits(void *context, const Progress *progress, Error *error) {
    for (size_t side = 0; side < side_count(context); side++)
        if (!wait_graph_of(side_index(context, side), progress, error))
            return false;
    return true;
}

static bool lacks_waits(const App *app, const ViewSpec *views, size_t count) {
    for (size_t side = 0; side < side_count(app); side++)
        if (!wait_graph_is_ready(side_index(app, side)))
            return views_need_waits(views, count);
    return false;
}

static bool stops_need_pairs(const Settings *settings) {
    return settings->breakpoints && strstr(settings->breakpoints, "pair.");
}

static void finish(void *context, const Error *error) {
    App *app = context;
    app->pairs = error ? PAIRS_FAILED : PAIRS_IDLE;
    if (error && stops_need_pairs(app->settings))
        playback_pause(app);
    if (error && error->kind != ERROR_CANCELLED)
        app_show_error(app, "Cannot prepare the view", error);
    app_changed(app, CHANGED_VIEWS | CHANGED_SELECTION | CHANGED_COLORS);
}

static bool are_ready(const App *app) {
    const Index *second = versus_index(app->second.versus);
    return index_pairs_are_ready(app_index(app)) && (!second || index_pairs_are_ready(second));
}

const char *pairs_job_placeholder(const App *app, const ViewSpec *views, size_t count) {
    if (lacks_waits(app, views, count))
        return app->pairs == PAIRS_FAILED ? "This needs an analysis of waits. Click here to run it."
                                          : "Finding waits…";
    if (!views_need_pairs(views, count) || are_ready(app))
        return NULL;
    return app->pairs == PAIRS_FAILED ? "This needs an index of pairs. Click here to build it."
                                      : "Indexing pairs…";
}

void pairs_job_retry(App *app) {
    if (app->pairs != PAIRS_FAILED)
        return;
    app->pairs = PAIRS_IDLE;
    app_changed(app, CHANGED_VIEWS);
}

bool pairs_job_blocks_stops(App *app) {
    if (!stops_need_pairs(app->settings) || are_ready(app))
        return false;
    pairs_job_retry(app);
    return true;
}

static bool needs_pairs(const Settings *settings) {
    return views_need_pairs(settings->views, settings->view_count) || stops_need_pairs(settings);
}

static void on_change(void *context, unsigned changes) {
    App *app = context;
    if (changes & CHANGED_OPENED)
        app->pairs = PAIRS_IDLE;
    JobProgress job = worker_progress(app->worker);
    bool for_waits = lacks_waits(app, app->settings->views, app->settings->view_count);
    if (!app->replay || app->pairs != PAIRS_IDLE || (job.title && !job.yields) ||
        !(for_waits || (needs_pairs(app->settings) && !are_ready(app))))
        return;
    app->pairs = PAIRS_RUNNING;
    worker_start(app->worker, for_waits ? (Job){"Finding waits", true, find_waits, finish, app}
                                        : (Job){"Indexing pairs", true, work, finish, app});
    worker_wait(app->worker, QUICK_MILLISECONDS);
}

void pairs_job_watch(App *app) {
    app_watch(app->shell, CHANGED_VIEWS | CHANGED_TRACE | CHANGED_JOB, on_change, app);
}
