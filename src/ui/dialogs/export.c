/* Exports one frame, a sequence or a film, in the background. */
#include "ui/dialogs/dialogs.h"

#include "base/memory.h"
#include "base/storage/protected.h"
#include "export/export.h"
#include "export/film.h"
#include "export/frame_files.h"
#include "text/notation.h"
#include "ui/controllers/answers.h"
#include "ui/controllers/playback.h"
#include "ui/widgets/file_chooser.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FRAMES = 1000000 };

typedef struct {
    App *app;
    Settings settings; /* a copy for the worker */
    EntryText path;
    ExportRequest request;
} ExportJob;

static bool work(void *context, const Progress *progress, Error *error) {
    return export_frames(&((ExportJob *)context)->request, progress, error);
}

static void export_free(ExportJob *export) {
    settings_free(&export->settings);
    free(export);
}

static void finish(void *context, const Error *error) {
    ExportJob *export = context;
    if (error)
        app_show_error(export->app, "Cannot export", error);
    else
        app_notice(export->app, "Exported %s", export->path.text);
    export_free(export);
}

typedef struct {
    App *app;
    Dialog *dialog;
    Widget path, size, from, to, count;
    Choice *only_current, *over_range, *for_print;
    EntryText replaceable; /* a path that the user has agreed to replace */
} ExportForm;

static bool read_frames(const ExportForm *form, ExportRequest *request, Error *error) {
    Nanos now = form->app->sequencer.time;
    int64_t count = 1;
    request->times = (TimeRange){now, now};
    /* A film always covers the range. */
    if (choice_get(form->over_range) || film_is_named(request->path)) {
        if (!playback_parse_time(form->app, entry_get(form->from).text, &request->times.from,
                                 error) ||
            !playback_parse_time(form->app, entry_get(form->to).text, &request->times.to, error))
            return false;
        if (request->times.from > request->times.to)
            return FAIL(error, "The range ends before it begins.");
        if (!notation_parse_integer(span_of(entry_get(form->count).text), 1, MOST_FRAMES, &count,
                                    error))
            return FAIL(error, "The number of frames is from 1 to %s.",
                        number_grouped(MOST_FRAMES).text);
    }
    request->frame_count = (uint32_t)count;
    return export_check_path(request->path, request->frame_count, error);
}

static bool start(void *context, Error *error);

static bool start_replacing(void *context, Error *error) {
    (void)error;
    ExportForm *form = context;
    form->replaceable = entry_get(form->path);
    dialog_run(form->dialog, start, form);
    return true;
}

static bool may_write_frames(ExportForm *form, const ExportRequest *request, Error *error) {
    size_t replaced;
    if (!frame_files_check(request->path, request->frame_count, &replaced, error))
        return false;
    if (replaced == 0 || strcmp(request->path, form->replaceable.text) == 0)
        return true;
    char text[ERROR_TEXT_SIZE] = "";
    text_append(text, sizeof text,
                "%s\nThe earlier sequence of %s frame%s will be deleted. The new one has %s.",
                request->path, number_grouped(replaced).text, number_plural(replaced),
                number_grouped(request->frame_count).text);
    dialog_confirm(form->path, "Replace these frames?", text, "Replace", start_replacing, form);
    return false;
}

/* False with no error while the user is being asked. */
static bool may_write(ExportForm *form, const ExportRequest *request, Error *error) {
    const char *path = request->path;
    if (export_is_sequence(path))
        return may_write_frames(form, request, error);
    if (!protected_check(path, FILE_KIND_OTHER, error))
        return false;
    if (access(path, F_OK) != 0 || strcmp(path, form->replaceable.text) == 0)
        return true;
    dialog_confirm(form->path, "Replace this file?", path, "Replace", start_replacing, form);
    return false;
}

static bool start(void *context, Error *error) {
    ExportForm *form = context;
    App *app = form->app;
    ExportJob *export = memory_new(1, sizeof *export, error);
    if (!export)
        return false;
    *export = (ExportJob){.app = app, .path = entry_get(form->path)};
    export->request =
        (ExportRequest){app_index(app), app->replay->title, &export->settings, export->path.text};
    export->request.critical_paths[0] = answers_path(app);
    export->request.versus = app->second.versus;
    if (!read_frames(form, &export->request, error) ||
        !settings_set(app->settings, "size", entry_get(form->size).text, error) ||
        !may_write(form, &export->request, error) ||
        !settings_copy(&export->settings, app->settings, error) ||
        (choice_get(form->for_print) &&
         !settings_set(&export->settings, "colors", "light", error))) {
        export_free(export);
        return false;
    }
    if (choice_get(form->only_current)) {
        export->settings.views[0] = *app_view(app);
        export->settings.view_count = 1;
    }
    worker_start(app->worker, (Job){"Exporting", false, work, finish, export, .saves = true});
    return true;
}

static bool take_path(void *context, InputPaths paths, Error *error) {
    (void)error;
    ExportForm *form = context;
    entry_set(form->path, paths.paths[0]);
    /* The chooser has asked about a file, but it knows nothing of frames. */
    if (!export_is_sequence(paths.paths[0]))
        form->replaceable = entry_get(form->path);
    return true;
}

static bool browse(void *context, Error *error) {
    (void)error;
    ExportForm *form = context;
    EntryText path = entry_get(form->path);
    const char *slash = strrchr(path.text, '/');
    file_chooser_show(form->path, (FileRequest){"Export to", "Choose", CHOOSE_NEW_FILE,
                                                slash ? slash + 1 : path.text, &form->app->folder,
                                                take_path, form});
    return false;
}

/* Shows the range's fields only if a range is chosen, and updates the file name unless the user has
 * changed it. */
static void choose_frames(void *context, int over_range) {
    static const char *const suggested[] = {"seecube.png", "seecube-%04d.png"};
    const ExportForm *form = context;
    const Widget entries[] = {form->from, form->to, form->count};
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        dialog_show_entry(entries[i], over_range);
    EntryText path = entry_get(form->path);
    if (!path.text[0] || strcmp(path.text, suggested[!over_range]) == 0)
        entry_set(form->path, suggested[over_range]);
}

static Widget add_time(Dialog *dialog, const char *label, Nanos time) {
    return dialog_add_entry(dialog, label, time_spec_text((TimeSpec){TIME_ABSOLUTE, time}).text,
                            NULL);
}

void export_dialog_show(App *app) {
    Dialog *dialog = dialog_new(app->shell, "Export", 500);
    ExportForm *form = widget_state(dialog_body(dialog), sizeof *form, NULL);
    char size[32];
    snprintf(size, sizeof size, "%dx%d", app->settings->width, app->settings->height);
    form->app = app;
    form->dialog = dialog;
    form->path = dialog_add_entry(
        dialog, "File", "", "A .png, with %04d for a sequence; a .mp4 or .gif films the range.");
    form->size = dialog_add_entry(dialog, "Size", size, NULL);
    form->only_current = dialog_add_choice(dialog, "Views", NULL, NULL);
    choice_add(form->only_current, "All views", false);
    choice_add(form->only_current, "The current view", true);
    form->over_range = dialog_add_choice(dialog, "Time", choose_frames, form);
    choice_add(form->over_range, "This moment", false);
    choice_add(form->over_range, "A range", true);
    form->from = add_time(dialog, "From", app->sequencer.range.from);
    form->to = add_time(dialog, "To", app->sequencer.range.to);
    form->count = dialog_add_entry(dialog, "Frames", "300", "A film shows 30 a second.");
    form->for_print = dialog_add_choice(dialog, "Colours", NULL, NULL);
    choice_add(form->for_print, "As in the window", false);
    choice_add(form->for_print, "Light, for print", true);
    choose_frames(form, false);
    dialog_add_button(dialog, "Browse…", browse, form);
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, "Export", start, form);
    dialog_show(dialog, form->path);
}
