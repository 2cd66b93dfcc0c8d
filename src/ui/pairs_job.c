/* Builds the index of pairs in the background when a view first needs it. Left to the first
 * sampler that asks, that would freeze the window on a long trace. */
#include "ui/parts.h"

#include "ui/viewing.h"

#include <string.h>

/* If it is done this soon, the user never sees that there was anything to wait for. */
enum { QUICK_MILLISECONDS = 100 };

static bool work(void *context, const Progress *progress, Error *error) {
    (void)progress;
    Distribution distribution;
    const Index *second = versus_index(((const App *)context)->second.versus);
    return index_distribution(app_index(context), PARAM_PAIR_TOTAL_BYTES, &distribution, error) &&
           (!second || index_distribution(second, PARAM_PAIR_TOTAL_BYTES, &distribution, error));
}

/* After a failure the picture meets the same one, and says so. */
static void finish(void *context, const Error *error) {
    (void)error;
    App *app = context;
    app->pairs = PAIRS_READY;
    app_changed(app, CHANGED_VIEWS);
}

static bool needs_pairs(const Settings *settings) {
    return viewing_needs_pairs(settings->views, settings->view_count) ||
           (settings->breakpoints && strstr(settings->breakpoints, "pair."));
}

static void on_change(void *context, unsigned changes) {
    App *app = context;
    if (changes & CHANGED_OPENED)
        app->pairs = PAIRS_UNASKED;
    JobProgress job = worker_progress(app->worker);
    if (!app->replay || app->pairs != PAIRS_UNASKED || (job.title && !job.yields) ||
        !needs_pairs(app->settings))
        return;
    app->pairs = PAIRS_AWAITED;
    worker_start(app->worker, (Job){"Indexing pairs", true, work, finish, app});
    worker_wait(app->worker, QUICK_MILLISECONDS);
}

void pairs_job_watch(App *app) {
    app_watch(app->shell, CHANGED_VIEWS | CHANGED_TRACE, on_change, app);
}
