#include "ui/controllers/loader.h"

#include "analysis/compare/compare.h"
#include "base/memory.h"
#include "compose/names.h"
#include "settings/scenes.h"
#include "settings/selection.h"
#include "ui/controllers/answers.h"
#include "ui/controllers/comparison.h"
#include "ui/controllers/playback.h"
#include "ui/controllers/stops.h"
#include "ui/controllers/views.h"
#include "ui/sides.h"
#include "ui/widgets/dialog.h"
#include "views/table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef enum {
    LOAD_FIRST,
    LOAD_ANOTHER,  /* another trace */
    LOAD_AGAIN,    /* the same trace, read or modelled in another way */
    LOAD_SETTINGS, /* all settings are replaced, and perhaps the trace */
    LOAD_SCENE,    /* the same, but for those of the talk */
    LOAD_REST,     /* the whole of the trace whose start is shown */
} LoadPurpose;

typedef struct {
    App *app;
    LoadPurpose purpose;
    bool play;
    bool local_description;
    void (*failed)(App *app, const Error *error); /* may be NULL */
    Settings settings;                            /* a copy for the worker */
    char **paths;                                 /* none if only the model changes */
    size_t path_count;
    const Trace *trace; /* the open trace, used if only the model changes */
    const char *title;
    const Index *kept[2]; /* the open indexes, by side, if neither trace nor model changes */

    /* The results: a new replay or only a new model and index, with their readers. */
    Replay *replay;
    IndexedModel *indexed;
    Sampler *sampler;
    EventReader *events;
    MessageReader *messages;
    TrafficSpan traffic; /* of a trace that is new to the window */
    SecondSide second;
} Load;

#define SWAP(type, a, b)                                                                           \
    do {                                                                                           \
        type swapped = (a);                                                                        \
        (a) = (b);                                                                                 \
        (b) = swapped;                                                                             \
    } while (0)

static void load_release(Load *load) {
    second_side_close(&load->second);
    sampler_free(load->sampler);
    event_reader_free(load->events);
    message_reader_free(load->messages);
    indexed_model_free(load->indexed);
    replay_close(load->replay);
    for (size_t i = 0; i < load->path_count; i++)
        free(load->paths[i]);
    free((void *)load->paths);
    settings_free(&load->settings);
}

static bool make_readers(Load *load, const Index *index, Error *error) {
    return (load->sampler = sampler_new(index, error)) &&
           (load->events = event_reader_new(index_trace(index), error)) &&
           (load->messages = message_reader_new(index_trace(index), error));
}

static bool is_new_trace(const Load *load) {
    return load->purpose == LOAD_FIRST || load->purpose == LOAD_ANOTHER;
}

static bool replaces_settings(const Load *load) {
    return load->purpose == LOAD_SETTINGS || load->purpose == LOAD_SCENE;
}

/* Another trace or model has other rounds. */
static bool find_round(Load *load, const Index *index, const Progress *progress, Error *error) {
    if (load->purpose == LOAD_ANOTHER || load->purpose == LOAD_AGAIN)
        load->settings.round = 0;
    return settings_find_round(&load->settings, index, progress, error);
}

static bool shows_new_run(const Load *load) {
    return is_new_trace(load) || load->purpose == LOAD_REST;
}

/* A breakpoint or a selection may name something that comes only later in the run. */
static bool may_show_start(const Load *load) {
    const Settings *settings = &load->settings;
    return is_new_trace(load) && !versus_is_wanted(settings) && !settings->breakpoints &&
           !(load->purpose == LOAD_FIRST && settings->select);
}

static bool work(void *context, const Progress *progress, Error *error) {
    Load *load = context;
    if (load->kept[0])
        return find_round(load, load->kept[0], progress, error) &&
               breakpoints_check_in(load->settings.breakpoints, load->kept[0], load->kept[1],
                                    error);
    if (load->path_count > 0)
        load->replay = (may_show_start(load) ? replay_open_start : replay_open)(
            (InputPaths){(const char *const *)load->paths, load->path_count}, &load->settings,
            progress, error);
    else
        load->indexed = indexed_model_new(load->trace, &load->settings.model, progress, error);
    const IndexedModel *made = load->replay ? load->replay->indexed : load->indexed;
    return made && make_readers(load, made->index, error) &&
           find_round(load, made->index, progress, error) &&
           (!shows_new_run(load) || summary_traffic_span(made->index, &load->traffic, error)) &&
           second_side_open(&load->second, index_trace(made->index),
                            load->replay ? load->replay->title : load->title, &load->settings,
                            progress, error) &&
           breakpoints_check_in(load->settings.breakpoints, made->index,
                                versus_index(load->second.versus), error) &&
           sampler_seek(load->sampler, settings_time(&load->settings, made->index),
                        settings_window(&load->settings, made->index), error);
}

/* Resets the settings that make sense only for one trace. */
static void forget_trace(Settings *settings) {
    free(settings->select);
    settings->select = NULL;
    side_names_forget(&settings->figure);
    settings->at = settings->window = settings->zoom_from = settings->zoom_to = (TimeSpec){0};
    settings->speed = (SpeedSpec){0};
    for (size_t i = 0; i < settings->view_count; i++)
        settings->views[i].camera = view_spec_default(settings->views[i].kind).camera;
}

/* The views and colours may have changed while the worker ran, so they are left alone. */
static void adopt_settings(App *app, Load *load) {
    Settings *settings = app->settings, *made = &load->settings;
    if (replaces_settings(load)) {
        SWAP(Settings, *settings, *made);
        if (load->purpose == LOAD_SCENE) {
            settings_take_talk(settings, made);
        } else if (settings->scene_count == 0) {
            settings_take_scenes(settings, made);
        } else {
            app->scenes_unsaved = false;
        }
        views_normalize(app);
        stops_load(app);
        return;
    }
    SWAP(ModelOptions, settings->model, made->model);
    SWAP(VersusOptions, settings->versus, made->versus);
    SWAP(char *, settings->description, made->description);
    settings->keep_clocks = made->keep_clocks;
    settings->lenient = made->lenient;
    settings->round = made->round;
    settings->round_count = made->round_count;
    settings->round_window = made->round_window;
    settings->at = made->round ? made->at : settings->at;
    if (load->purpose == LOAD_ANOTHER)
        forget_trace(settings);
    else if (load->purpose == LOAD_AGAIN || (load->purpose == LOAD_REST && !app->untouched))
        playback_store(app, settings);
}

/* Swaps the trace and its readers with the app's, so that releasing the load frees the old ones. */
static void swap_trace(App *app, Load *load) {
    answers_forget(app);
    breakpoints_bind(&app->breakpoints, NULL, NULL, 0);
    SWAP(SecondSide, app->second, load->second);
    SWAP(Sampler *, app->sampler, load->sampler);
    SWAP(EventReader *, app->events, load->events);
    SWAP(MessageReader *, app->messages, load->messages);
    if (load->indexed) {
        SWAP(IndexedModel *, app->replay->indexed, load->indexed);
        return;
    }
    SWAP(Replay *, app->replay, load->replay);
    SWAP(char **, app->paths, load->paths);
    SWAP(size_t, app->path_count, load->path_count);
}

/* A node, channel or pair stays valid on the same network. A message may have been filtered out. */
static bool selection_survives(const App *app, const Load *load) {
    const IndexedModel *made = load->purpose == LOAD_REST ? load->replay->indexed : load->indexed;
    return made && !replaces_settings(load) && app->selection.kind != TARGET_MESSAGE &&
           compare_same_network(app_index(app), made->index);
}

/* In a comparison it is enough that one side has the object. */
static void select_from_settings(App *app) {
    Target *const targets[] = {&app->selection, &app->second.selection};
    Error errors[2];
    bool found = false;
    for (size_t side = 0; side < COUNT_OF(targets) && side_index(app, side); side++)
        found |= selection_find(app->settings->select, side_index(app, side), app->sequencer.time,
                                targets[side], &errors[side]);
    if (!found)
        app_notice(app, "Nothing is selected: %s", errors[0].text);
}

static bool ends_blocked(const App *app) {
    return !app->replay->partial && (trace_info(app->replay->trace)->flags & TRACE_ENDS_BLOCKED);
}

/* A later notice takes the place of this one. */
static void introduce(App *app, const Load *load) {
    const Settings *settings = app->settings;
    size_t shown = settings->scene_shown, count = settings->scene_count;
    if (load->purpose == LOAD_AGAIN)
        return;
    if (shown > 0 && load->purpose != LOAD_ANOTHER)
        app_notice(app, "Scene %zu of %zu: %s", shown, count, settings->scenes[shown - 1].name);
    else if (count > 0 && load->purpose != LOAD_ANOTHER)
        app_notice(app, "%zu scene%s: Page Down shows the first, and F5 does so in full screen",
                   count, number_plural(count));
    else if (ends_blocked(app) && !views_show_waits(app))
        app_notice(app, "The trace ends blocked. Shift+D shows who waits for whom.");
}

static void adopt(App *app, Load *load) {
    if (!selection_survives(app, load))
        app->selection = (Target){0};
    bool resume =
        (load->purpose == LOAD_AGAIN || load->purpose == LOAD_REST) && app->sequencer.playing;
    int direction = resume ? app->sequencer.direction : 1;
    if (load->purpose == LOAD_ANOTHER)
        app->description_is_local = load->local_description;
    views_return_to_load(app);
    adopt_settings(app, load);
    if (load->kept[0])
        breakpoints_bind(&app->breakpoints, NULL, NULL, 0);
    else
        swap_trace(app, load);
    views_follow_network(app->settings->views, app->settings->view_count,
                         &app_model(app)->placement);
    app_select(app, 0, app->selection);
    app->picking = false;
    app->notice[0] = '\0';
    if (load->purpose == LOAD_ANOTHER && ends_blocked(app) && app->settings->view_count == 1 &&
        app->settings->views[0].automatic)
        views_toggle_waits(app);
    introduce(app, load);
    for (size_t i = 0; i < app->breakpoints.count; i++) {
        const Breakpoint *item = &app->breakpoints.items[i];
        FilterWarning warning =
            breakpoint_warning(item->text, app_index(app), versus_index(app->second.versus));
        if (item->enabled && warning.text[0])
            app_notice(app, "Breakpoint: %s", warning.text);
    }
    playback_reset(app);
    app->fitted &= !replaces_settings(load) && !app->replay->partial;
    if (shows_new_run(load) && !app->replay->partial && !comparison_is_on(app))
        playback_fit_traffic(app, load->traffic);
    if (app->settings->select && load->purpose != LOAD_AGAIN)
        select_from_settings(app);
    if (load->play || resume)
        playback_toggle(app, direction);
    app_changed(app, CHANGED_ALL);
}

static void start(App *app, Load request, InputPaths inputs, const Settings *settings);

static InputPaths open_inputs(const App *app) {
    return (InputPaths){(const char *const *)app->paths, app->path_count};
}

static void finish(void *context, const Error *error) {
    Load *load = context;
    App *app = load->app;
    if (!error) {
        adopt(app, load);
        if (app->replay->partial)
            start(app, (Load){.purpose = LOAD_REST}, open_inputs(app), app->settings);
    } else if (load->failed && error->kind != ERROR_CANCELLED) {
        load->failed(app, error);
    } else if (load->purpose == LOAD_FIRST && error->kind != ERROR_CANCELLED) {
        app->failure = *error;
        app->quitting = true;
    } else if (load->path_count && error->kind != ERROR_CANCELLED && !app->quitting) {
        /* Not app_show_error: this error is about the file as it is now, even if that has changed
         * under the open trace. */
        dialog_message(app->shell, "Cannot open the trace", error->text);
    } else if (load->purpose != LOAD_SCENE || error->kind != ERROR_CANCELLED) {
        app_show_error(
            app, load->purpose == LOAD_SCENE ? "Cannot show the scene" : "Cannot apply the model",
            error);
    }
    load_release(load);
    free(load);
}

static bool copy_paths(Load *load, InputPaths inputs, Error *error) {
    load->paths = memory_new(inputs.count, sizeof *load->paths, error);
    if (!load->paths)
        return false;
    for (; load->path_count < inputs.count; load->path_count++)
        if (!memory_replace_text(&load->paths[load->path_count], inputs.paths[load->path_count],
                                 error))
            return false;
    return true;
}

/* `request` has only the fields that say what is wanted. */
static void start(App *app, Load request, InputPaths inputs, const Settings *settings) {
    Error error;
    Load *load = memory_new(1, sizeof *load, &error);
    if (!load) {
        app_show_error(app, "Cannot open the trace", &error);
        return;
    }
    if (inputs.count == 0 && app->replay && app->replay->partial)
        inputs = open_inputs(app);
    *load = request;
    load->app = app;
    load->trace = app->replay ? app->replay->trace : NULL;
    load->title = app->replay ? app->replay->title : NULL;
    if (load->purpose == LOAD_SCENE && inputs.count == 0 && app->replay &&
        settings_agree(settings, app->settings, SETTINGS_MODEL | SETTINGS_VERSUS))
        for (size_t side = 0; side < 2; side++)
            load->kept[side] = side_index(app, side);
    const char *title = load->purpose == LOAD_REST ? "Opening the rest"
                        : inputs.count             ? "Opening"
                                                   : "Indexing";
    if (settings_copy(&load->settings, settings, &error) && copy_paths(load, inputs, &error))
        worker_start(app->worker, (Job){title, true, work, finish, load});
    else
        finish(load, &error);
}

void loader_start(App *app, InputPaths inputs, bool play) {
    loader_try(app, inputs, play, NULL);
}

void loader_try(App *app, InputPaths inputs, bool play,
                void (*failed)(App *app, const Error *error)) {
    start(app, (Load){.purpose = LOAD_FIRST, .play = play, .failed = failed}, inputs,
          app->settings);
}

/* A shallow copy of the app's settings, which is not freed. */
static Settings settings_for_another(const App *app) {
    Settings settings = *app->settings;
    settings.model = (ModelOptions){0};
    settings.versus = (VersusOptions){0};
    settings.at = settings.window = (TimeSpec){0};
    return settings;
}

void loader_open(App *app, InputPaths inputs) {
    Settings settings = settings_for_another(app);
    settings.description = app->description_is_local ? NULL : settings.description;
    start(app, (Load){.purpose = LOAD_ANOTHER}, inputs, &settings);
}

void loader_open_as(App *app, InputPaths inputs, const Settings *options) {
    Settings settings = settings_for_another(app);
    settings.model = options->model;
    settings.description = options->description;
    settings.keep_clocks = options->keep_clocks;
    settings.lenient = options->lenient;
    start(app, (Load){.purpose = LOAD_ANOTHER, .local_description = true}, inputs, &settings);
}

void loader_read_again(App *app, const Settings *settings) {
    start(app, (Load){.purpose = LOAD_AGAIN}, open_inputs(app), settings);
}

bool loader_change_model(App *app, const ModelOptions *options, Error *error) {
    Model trial;
    if (!model_build(options, trace_info(app->replay->trace), &trial, error))
        return false;
    model_free(&trial);
    Settings settings = *app->settings;
    settings.model = *options;
    start(app, (Load){.purpose = LOAD_AGAIN}, (InputPaths){0}, &settings);
    return true;
}

static bool names_open_trace(const App *app, const Settings *settings) {
    if (settings->trace_count != app->path_count)
        return settings->trace_count == 0;
    for (size_t i = 0; i < app->path_count; i++) {
        struct stat named, open;
        if (stat(settings->traces[i], &named) != 0 || stat(app->paths[i], &open) != 0 ||
            named.st_dev != open.st_dev || named.st_ino != open.st_ino)
            return false;
    }
    return true;
}

/* False if there is no trace to apply them to. */
static bool start_with_settings(App *app, LoadPurpose purpose, const Settings *settings,
                                bool takes_trace) {
    Settings wanted = *settings; /* a shallow copy, which is not freed */
    InputPaths inputs = {0};
    if (names_open_trace(app, settings) || ((app->replay || app->follower) && !takes_trace)) {
        if (!settings_agree(settings, app->settings, SETTINGS_READING))
            inputs = open_inputs(app);
        wanted.round = names_open_trace(app, settings) ? wanted.round : 0;
    } else {
        inputs = (InputPaths){(const char *const *)settings->traces, settings->trace_count};
    }
    if (app->replay || inputs.count > 0)
        start(app, (Load){.purpose = purpose}, inputs, &wanted);
    return app->replay || inputs.count > 0;
}

void loader_show_scene(App *app, const Settings *scene) {
    if (!start_with_settings(app, LOAD_SCENE, scene, true))
        app_notice(app, "The scene names no trace, and none is open");
}

/* Where only the scenes name traces, the talk opens with the first. */
static bool start_with_first_scene(App *app, const Settings *settings) {
    Settings first;
    Error error;
    if (!settings_copy(&first, settings, &error))
        return false;
    bool started =
        scenes_apply(&first, 0, &error) && start_with_settings(app, LOAD_SETTINGS, &first, true);
    settings_free(&first);
    return started;
}

void loader_apply_settings(App *app, const Settings *settings) {
    bool takes_trace = !app->follower && (settings->scene_count > 0 || settings->versus.trace);
    if ((takes_trace && settings_begin_with_scene(settings) &&
         start_with_first_scene(app, settings)) ||
        start_with_settings(app, LOAD_SETTINGS, settings, takes_trace))
        return;
    Load load = {.purpose = LOAD_SETTINGS};
    Error error;
    if (settings_copy(&load.settings, settings, &error))
        adopt_settings(app, &load);
    else
        app_show_error(app, "Cannot apply the settings", &error);
    load_release(&load);
    app_changed(app, CHANGED_ALL);
}

bool loader_show(App *app, Replay *replay, const char *path, Error *error) {
    Load load = {.replay = replay};
    const Index *index = replay->indexed->index;
    bool ok = copy_paths(&load, (InputPaths){&path, 1}, error) && make_readers(&load, index, error);
    if (ok) {
        swap_trace(app, &load);
        if (views_follow_network(app->settings->views, app->settings->view_count,
                                 &app_model(app)->placement))
            app_changed(app, CHANGED_VIEWS);
    }
    load_release(&load);
    return ok;
}

void loader_close(App *app) {
    Load nothing = {0};
    swap_trace(app, &nothing);
    load_release(&nothing);
}

bool loader_can_cut(const App *app) {
    return !app_trace_grows(app) && (sequencer_is_zoomed(&app->sequencer) || app_model(app)->cut);
}

void loader_toggle_cut(App *app) {
    ModelOptions options = app->settings->model;
    options.from = options.to = (TimeSpec){0};
    if (sequencer_is_zoomed(&app->sequencer)) {
        options.from = (TimeSpec){TIME_ABSOLUTE, app->sequencer.range.from};
        options.to = (TimeSpec){TIME_ABSOLUTE, app->sequencer.range.to};
    }
    playback_whole_range(app);
    Error error;
    if (!loader_change_model(app, &options, &error))
        app_show_error(app, "Cannot apply the range", &error);
}
