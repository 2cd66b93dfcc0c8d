#include "ui/comparing.h"

#include "analysis/compare.h"
#include "base/memory.h"
#include "ui/file_chooser.h"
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
    bool cancelled; /* the job has ended so, and has not yet been looked into */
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
        app_complain(app, "Cannot find the critical path", error);
    }
    app_changed(app, CHANGED_VIEWS);
}

/* A search that gave way to other work is taken up again; one that the user cancelled is not. */
static void on_change(void *context, unsigned changes) {
    (void)changes;
    PathSearch *search = context;
    App *app = search->app;
    bool busy = worker_progress(app->worker).title;
    if (search->cancelled && !busy) {
        app->settings->critical_path = false;
        app_changed(app, CHANGED_VIEWS);
    }
    search->cancelled = false;
    if (!busy && app->settings->critical_path && comparing_is_on(app) && !app->second.has_waits)
        worker_start(app->worker,
                     (Job){"Analysing", true, find_path, take_path_found, search, .yields = true});
}

void comparing_watch(App *app) {
    PathSearch *search = widget_state(app->shell, sizeof *search, NULL);
    search->app = app;
    app_watch(app->shell, CHANGED_TRACE | CHANGED_VIEWS | CHANGED_JOB, on_change, search);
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

static bool start(App *app, VersusOptions options, Error *error) {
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
    if (!start(app, (VersusOptions){0}, &error))
        app_complain(app, "Cannot close the second side", &error);
}

enum { FIELD_TRACE, FIELD_TOPOLOGY, FIELD_PLACEMENT, FIELD_MACHINE, FIELD_COUNT };

typedef struct {
    App *app;
    Widget entries[FIELD_COUNT];
} CompareForm;

static bool apply(void *context, Error *error) {
    const CompareForm *form = context;
    EntryText entries[FIELD_COUNT];
    char *texts[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        entries[i] = entry_get(form->entries[i]);
        texts[i] = entries[i].text[0] ? entries[i].text : NULL;
    }
    Settings wish = {.versus = {texts[FIELD_TRACE], texts[FIELD_TOPOLOGY], texts[FIELD_PLACEMENT],
                                texts[FIELD_MACHINE]}};
    if (form->app->following && versus_is_wanted(&wish))
        return FAIL(error, "A run can be compared once it has ended.");
    if (!versus_is_wanted(&wish) && !comparing_is_on(form->app))
        return FAIL(error, "Name a trace, or give the second side another model.");
    return start(form->app, wish.versus, error);
}

static bool take_path(void *context, Inputs paths, Error *error) {
    const CompareForm *form = context;
    if (paths.count != 1)
        return FAIL(error, "Choose one file or one folder.");
    entry_set(form->entries[FIELD_TRACE], paths.paths[0]);
    return true;
}

static bool browse(void *context, Error *error) {
    (void)error;
    CompareForm *form = context;
    file_chooser_show(form->entries[FIELD_TRACE],
                      (FileRequest){"Compare with a trace", "Choose", CHOOSE_INPUTS, NULL,
                                    &form->app->folder, take_path, form});
    return false;
}

void compare_dialog_show(App *app) {
    const VersusOptions *options = &app->settings->versus;
    Dialog *dialog = dialog_new(app->shell, "Compare", 540);
    CompareForm *form = widget_state(dialog_body(dialog), sizeof *form, NULL);
    dialog_add_text(dialog, ROW_FAINT,
                    "A second side appears on the right, with the same clock and colours. What you "
                    "leave empty is as on the left.");
    form->app = app;
    form->entries[FIELD_TRACE] =
        dialog_add_entry(dialog, "Trace", options->trace, "A file or a folder.");
    form->entries[FIELD_TOPOLOGY] =
        dialog_add_entry(dialog, "Network", options->topology, "As hypercube:6 or torus:4x4x4.");
    form->entries[FIELD_PLACEMENT] =
        dialog_add_entry(dialog, "Placement", options->placement, "As gray or block:4.");
    form->entries[FIELD_MACHINE] =
        dialog_add_entry(dialog, "Machine", options->machine, "As ipsc1 or ncube2.");
    dialog_add_button(dialog, "Browse…", browse, form);
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, "Compare", apply, form);
    dialog_show(dialog, form->entries[FIELD_TRACE]);
}
