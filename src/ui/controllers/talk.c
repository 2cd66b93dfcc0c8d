#include "ui/controllers/talk.h"

#include "analysis/rounds.h"
#include "base/memory.h"
#include "formats/filename.h"
#include "settings/scenes.h"
#include "settings/selection.h"
#include "ui/controllers/loader.h"
#include "ui/controllers/playback.h"
#include "ui/controllers/views.h"
#include "ui/sides.h"

#include <string.h>

/* A job that ends within this time is not shown as one. */
enum { QUICK_MILLISECONDS = 100 };

/* A pipe cannot be opened again. */
static bool has_lasting_trace(const App *app) {
    for (size_t i = 0; i < app->path_count; i++)
        if (filename_is_descriptor(app->paths[i]) || strcmp(app->paths[i], "/dev/stdin") == 0)
            return false;
    return true;
}

bool talk_store(App *app, Error *error) {
    Settings *settings = app->settings;
    if (!app->replay)
        return true;
    playback_store(app, settings);
    AppSide side = side_get(app, side_selected(app));
    return settings_set(settings, "select", selection_text(side.selection, side.index).text,
                        error) &&
           settings_set_traces(settings, (const char *const *)app->paths,
                               has_lasting_trace(app) ? app->path_count : 0, error);
}

bool talk_has_scenes(const App *app) {
    return app->settings->scene_count > 0;
}

bool talk_shows_scene(const App *app) {
    return app->settings->scene_shown > 0;
}

/* The scene counts as shown from now on, so that a quick second key goes on from it, and one that
 * fails to open can be passed. */
static void show_wanted(void *context) {
    App *app = context;
    Settings *settings = app->settings;
    if (app->wanted_scene >= settings->scene_count)
        return;
    settings->scene_shown = app->wanted_scene + 1;
    loader_show_scene(app, &settings->scenes[app->wanted_scene].settings);
    worker_wait(app->worker, QUICK_MILLISECONDS);
}

void talk_show(App *app, size_t position) {
    app->wanted_scene = position;
    if (app->follower)
        app_notice(app, "Scenes cannot be shown while a run is followed");
    else
        app_before_losing_colors(app, show_wanted, app);
}

void talk_step(App *app, int direction) {
    size_t shown = app->settings->scene_shown, count = app->settings->scene_count;
    if (count == 0 && talk_can_step_round(app))
        talk_step_round(app, direction);
    else if (direction > 0 && shown < count)
        talk_show(app, shown);
    else if (direction < 0 && count > 0)
        talk_show(app, shown > 1 ? shown - 2 : 0);
    else if (count > 0)
        app_notice(app, "That was the last scene");
}

/* A scene always names its time, so that it does not depend on what counts as a busy moment. It
 * leaves out the views that a maximised one hides. */
static bool capture(App *app, Settings *shown, Error *error) {
    if (!talk_store(app, error))
        return false;
    *shown = *app->settings; /* a shallow copy, which is not freed */
    shown->at = (TimeSpec){TIME_ABSOLUTE, app->sequencer.time};
    if (app->maximized) {
        shown->views += app->maximized_view;
        shown->view_count = 1;
    }
    return true;
}

static void note_edit(App *app, const char *what, size_t position) {
    app->scenes_unsaved = true;
    app_notice(app, "%s scene %zu: %s", what, position + 1, app->settings->scenes[position].name);
}

/* The scene now holds the colours, so going to another loses nothing. */
static void note_taken(App *app, const char *what, size_t position) {
    app->settings->scene_shown = position + 1;
    if (app->on_colors_saved)
        app->on_colors_saved(app);
    note_edit(app, what, position);
}

bool talk_add(App *app, size_t position, const char *name, bool as_heading, Error *error) {
    Settings shown, *settings = app->settings;
    if (!capture(app, &shown, error))
        return false;
    const NamedScene *last =
        talk_shows_scene(app) ? &settings->scenes[settings->scene_shown - 1] : NULL;
    if (last && shown.figure.title && strcmp(shown.figure.title, last->name) == 0)
        shown.figure.title = NULL; /* that heading belongs to the other scene */
    if (as_heading)
        shown.figure.title = (char *)name;
    if (!scenes_insert(settings, position, name, &shown, error))
        return false;
    note_taken(app, "Added", position);
    app_changed(app, CHANGED_VIEWS);
    return memory_replace_text(&settings->figure.title,
                               settings->scenes[position].settings.figure.title, error);
}

bool talk_update(App *app, size_t position, Error *error) {
    Settings shown;
    if (!capture(app, &shown, error))
        return false;
    if (app->settings->scene_shown != position + 1) /* the heading is that of another scene */
        shown.figure.title = app->settings->scenes[position].settings.figure.title;
    if (!scenes_update(app->settings, position, &shown, error))
        return false;
    note_taken(app, "Updated", position);
    app_changed(app, CHANGED_VIEWS);
    return memory_replace_text(&app->settings->figure.title,
                               app->settings->scenes[position].settings.figure.title, error);
}

void talk_update_shown(App *app) {
    Error error;
    if (!talk_update(app, app->settings->scene_shown - 1, &error))
        app_show_error(app, "Cannot update the scene", &error);
}

bool talk_rename(App *app, size_t position, const char *name, Error *error) {
    Settings *settings = app->settings;
    NamedScene *scene = &settings->scenes[position];
    char **title = &scene->settings.figure.title;
    bool is_heading = *title && strcmp(*title, scene->name) == 0;
    if (!scenes_rename(settings, position, name, error))
        return false;
    note_edit(app, "Renamed", position);
    app_changed(app, CHANGED_VIEWS);
    return !is_heading || (memory_replace_text(title, name, error) &&
                           (settings->scene_shown != position + 1 ||
                            memory_replace_text(&settings->figure.title, name, error)));
}

void talk_move(App *app, size_t position, int direction) {
    size_t other = direction > 0 ? position + 1 : position - 1;
    scenes_swap(app->settings, position, other);
    note_edit(app, "Moved to", other);
}

void talk_remove(App *app, size_t position) {
    note_edit(app, "Removed", position);
    scenes_remove(app->settings, position);
}

static void go_to_round(App *app, const Rounds *rounds, int direction) {
    Settings *settings = app->settings;
    playback_pause(app);
    size_t count = rounds_count(rounds), number = settings->round;
    if (number > 0)
        number = direction > 0 ? number + 1 : number - 1;
    else if (app->untouched && direction > 0)
        number = 1;
    else
        number = rounds_next(rounds, app->sequencer.time, direction);
    if (number == 0 || number > count) {
        app_notice(app, count == 0      ? "The trace has no messages, and so no rounds"
                        : direction > 0 ? "There is no later round"
                                        : "There is no earlier round");
        return;
    }
    Error ignored; /* the rounds are known, and this is one of them */
    settings->round = (uint32_t)number;
    settings_find_round(settings, app_index(app), NULL, &ignored);
    views_return_to_load(app);
    playback_seek(app, settings->at.value);
}

static bool find_rounds(void *context, const Progress *progress, Error *error) {
    return rounds_of(app_index(context), progress, error) != NULL;
}

static void finish_rounds(void *context, const Error *error) {
    App *app = context;
    if (error)
        app_show_error(app, "Cannot find the rounds", error);
    else
        go_to_round(app, rounds_if_found(app_index(app)), app->round_direction);
}

void talk_step_round(App *app, int direction) {
    const Rounds *rounds = rounds_if_found(app_index(app));
    JobProgress job = worker_progress(app->worker);
    app->round_direction = direction;
    if (rounds) {
        go_to_round(app, rounds, direction);
    } else if (job.title && !job.yields) {
        app_notice(app, "%s is still under way", job.title);
    } else {
        worker_start(app->worker, (Job){"Finding rounds", true, find_rounds, finish_rounds, app});
        worker_wait(app->worker, QUICK_MILLISECONDS);
    }
}

bool talk_can_step_round(const App *app) {
    return app->replay && !app_trace_grows(app);
}

bool talk_is_full_screen(const App *app) {
    return app->settings->full_screen;
}

void talk_toggle_full_screen(App *app) {
    app->settings->full_screen = !app->settings->full_screen;
    app_changed(app, CHANGED_LAYOUT);
}

void talk_begin(App *app) {
    if (!talk_is_full_screen(app))
        talk_toggle_full_screen(app);
    if (talk_has_scenes(app) && !talk_shows_scene(app))
        talk_show(app, 0);
}
