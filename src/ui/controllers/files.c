#include "ui/controllers/files.h"

#include "formats/filename.h"
#include "ui/controllers/loader.h"
#include "ui/controllers/talk.h"
#include "ui/examples.h"
#include "ui/widgets/file_chooser.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void ask(App *app, FileRequest request) {
    request.folder = &app->folder;
    request.context = app;
    file_chooser_show(app->shell, request);
}

/* The description that has the name of a file or folder and lies beside it, or "". */
static PathBuffer description_beside(const char *path) {
    PathBuffer description = filename_with_extension(path, ".desc");
    if (strcmp(description.text, path) == 0 || access(description.text, F_OK) != 0)
        description.text[0] = '\0';
    return description;
}

static bool open_trace(void *context, InputPaths paths, Error *error) {
    if (paths.count == 1 && settings_is_file_name(paths.paths[0]))
        return FAIL(error, "That is a settings file, which File › Load settings opens.");
    App *app = context;
    PathBuffer description = description_beside(paths.paths[0]);
    if (description.text[0] && (!app->settings->description || app->description_is_local))
        loader_open_as(app, paths,
                       &(Settings){.description = description.text,
                                   .keep_clocks = app->settings->keep_clocks,
                                   .lenient = app->settings->lenient});
    else
        loader_open(app, paths);
    return true;
}

void files_ask_trace(App *app) {
    ask(app, (FileRequest){"Open a trace", "Open", CHOOSE_INPUTS, .chosen = open_trace});
}

void files_read_again(App *app) {
    loader_read_again(app, app->settings);
}

size_t files_example_count(void) {
    return examples_find(SIZE_MAX, &(PathBuffer){""});
}

MenuLabel files_example_name(size_t position) {
    PathBuffer path;
    examples_find(position, &path);
    const char *name = filename_base(path.text);
    MenuLabel label;
    utf8_clean((Span){name, strcspn(name, ".")}, label.text, sizeof label.text);
    if (description_beside(path.text).text[0])
        text_append(label.text, sizeof label.text, " (described)");
    if (settings_is_file_name(path.text))
        text_append(label.text, sizeof label.text, " (scenes)");
    return label;
}

/* Saving then suggests the same file. */
static void note_talk_file(App *app, const char *path) {
    free(app->talk_path);
    app->talk_path = realpath(path, NULL);
}

static bool load_settings(void *context, InputPaths paths, Error *error) {
    Settings settings;
    if (!settings_init(&settings, error))
        return false;
    bool ok = settings_load(&settings, paths.paths[0], error);
    if (ok && settings.scene_count > 0)
        note_talk_file(context, paths.paths[0]);
    if (ok)
        loader_apply_settings(context, &settings);
    settings_free(&settings);
    return ok;
}

static void ask_load_settings(void *context) {
    ask(context, (FileRequest){"Load settings", "Load", CHOOSE_FILE, .chosen = load_settings,
                               .filter = "*.conf"});
}

static bool proceed_despite_scenes(void *context, Error *error) {
    (void)error;
    App *app = context;
    app_before_losing_colors(app, app->replace_scenes, app);
    return true;
}

/* Asks first if the scenes or the colours have changes that are not saved. */
static void before_losing_scenes(App *app, Handler proceed) {
    app->replace_scenes = proceed;
    if (app->scenes_unsaved)
        dialog_confirm(app->shell, "Load without saving the scenes?",
                       "The scenes have changed, and those of another file would replace them.",
                       "Load", proceed_despite_scenes, app);
    else
        app_before_losing_colors(app, proceed, app);
}

void files_ask_load_settings(App *app) {
    before_losing_scenes(app, ask_load_settings);
}

/* Saving does not suggest the example's own file. */
static void open_example_talk(void *context) {
    App *app = context;
    PathBuffer path;
    Error error;
    examples_find(app->wanted_example, &path);
    if (!load_settings(app, (InputPaths){&(const char *){path.text}, 1}, &error))
        app_show_error(app, "Cannot open the example", &error);
    free(app->talk_path);
    app->talk_path = NULL;
}

void files_open_example(App *app, int position) {
    PathBuffer path;
    if (examples_find((size_t)position, &path) <= (size_t)position)
        return;
    if (settings_is_file_name(path.text)) {
        app->wanted_example = (size_t)position;
        before_losing_scenes(app, open_example_talk);
        return;
    }
    PathBuffer description = description_beside(path.text);
    loader_open_as(app, (InputPaths){&(const char *){path.text}, 1},
                   &(Settings){.description = description.text[0] ? description.text : NULL});
}

static bool note_saved(App *app, const char *path) {
    if (app->on_colors_saved)
        app->on_colors_saved(app);
    app_notice(app, "Saved %s", filename_base(path));
    return true;
}

static bool save_settings(void *context, InputPaths paths, Error *error) {
    App *app = context;
    if (!talk_store(app, error) || !settings_save(app->settings, paths.paths[0], error))
        return false;
    if (talk_has_scenes(app))
        note_talk_file(app, paths.paths[0]);
    app->scenes_unsaved = false;
    return note_saved(app, paths.paths[0]);
}

void files_ask_save_settings(App *app) {
    ask(app,
        (FileRequest){"Save settings", "Save", CHOOSE_NEW_FILE,
                      app->talk_path ? app->talk_path : "seecube.conf", .chosen = save_settings});
}

static bool use_colors(App *app, const char *name_or_path, Error *error) {
    Scheme *scheme = scheme_load(name_or_path, error);
    if (scheme)
        app_set_scheme(app, scheme);
    return scheme != NULL;
}

static void use_wanted_colors(void *context) {
    App *app = context;
    Error error;
    if (!use_colors(app, app->wanted_scheme, &error))
        app_show_error(app, "Cannot load the colours", &error);
}

void files_use_builtin_colors(App *app, int position) {
    app->wanted_scheme = scheme_builtin_name((size_t)position);
    app_before_losing_colors(app, use_wanted_colors, app);
}

static bool load_colors(void *context, InputPaths paths, Error *error) {
    return use_colors(context, paths.paths[0], error);
}

static void ask_load_colors(void *context) {
    ask(context, (FileRequest){"Load colours", "Load", CHOOSE_FILE, .chosen = load_colors,
                               .filter = "*.colors"});
}

void files_ask_load_colors(App *app) {
    app_before_losing_colors(app, ask_load_colors, app);
}

static bool save_colors(void *context, InputPaths paths, Error *error) {
    App *app = context;
    return scheme_save(app->settings->scheme, paths.paths[0], error) &&
           note_saved(app, paths.paths[0]);
}

void files_ask_save_colors(App *app) {
    ask(app,
        (FileRequest){"Save colours", "Save", CHOOSE_NEW_FILE, "my.colors", .chosen = save_colors});
}
