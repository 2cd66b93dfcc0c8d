/* Creates the editor, keeps it in step with the app's scheme and trace, and asks before unsaved
 * edits are lost. */
#include "ui/color_editor/editor.h"

#include "formats/filename.h"
#include "ui/color_editor/parts.h"
#include "ui/widgets/file_chooser.h"

#include <string.h>

static void mark_saved(App *app) {
    editor_run(app->color_editor, color_edit_mark_saved);
}

static bool discard(void *context, Error *error) {
    (void)error;
    const Editor *editor = context;
    editor->proceed(editor->proceed_context);
    return true;
}

static bool save_and_proceed(void *context, InputPaths paths, Error *error) {
    Editor *editor = context;
    if (!scheme_save(color_edit_scheme(editor->edit), paths.paths[0], error))
        return false;
    mark_saved(editor->app);
    app_notice(editor->app, "Saved %s", filename_base(paths.paths[0]));
    return discard(editor, error);
}

static bool ask_where(void *context, Error *error) {
    (void)error;
    App *app = ((Editor *)context)->app;
    file_chooser_show(app->shell,
                      (FileRequest){"Save colours", "Save", CHOOSE_NEW_FILE, "my.colors",
                                    &app->folder, save_and_proceed, context});
    return true;
}

static void guard(App *app, Handler proceed, void *context) {
    static const char title[] = "Unsaved colours";
    Editor *editor = app->color_editor;
    if (!color_editor_last_saved(app)) {
        proceed(context);
        return;
    }
    editor->proceed = proceed;
    editor->proceed_context = context;
    if (strcmp(dialog_newest_title(), title) == 0)
        return;
    Dialog *dialog = dialog_new(app->shell, title, 420);
    dialog_add_text(dialog, ROW_PLAIN,
                    "Your changes to the colours will be lost unless you save them.");
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, "Discard", discard, editor);
    dialog_add_button(dialog, "Save…", ask_where, editor);
    dialog_show(dialog, NULL);
}

static void on_change(void *context, unsigned changes) {
    Editor *editor = context;
    Nanos window = editor->edit->window;
    ColorEdit *edit = editor_edit(editor);
    Error *error = &editor->failure;
    if (!editor_matches_app(editor)) /* a scheme was chosen or loaded */
        editor_report(editor, color_edit_restart(edit, editor->app->settings->scheme, error));
    else if (changes & CHANGED_OPENED || (changes & CHANGED_RANGE && edit->window != window))
        editor_report(editor, color_edit_go(edit, edit->place.scope, edit->place.parameter, error));
    if (editor->shell && editor->built_scale != editor->app->skin.scale) {
        editor_window_close(editor);
        editor_window_open(editor);
    }
}

static void release(void *state) {
    color_edit_free(((Editor *)state)->edit);
}

static bool create(App *app, const Scheme *scheme) {
    Error error;
    ColorEdit *edit = color_edit_new(scheme, &error);
    if (!edit) {
        app_show_error(app, "Cannot edit the colours", &error);
        return false;
    }
    app->color_editor = widget_state(app->shell, sizeof(Editor), release);
    *app->color_editor = (Editor){app, edit};
    app->on_colors_saved = mark_saved;
    app->guard_colors = guard;
    app_watch(app->shell, CHANGED_TRACE | CHANGED_RANGE | CHANGED_COLORS | CHANGED_LAYOUT,
              on_change, app->color_editor);
    return true;
}

void color_editor_resume(App *app, Scheme *edited) {
    Scheme *saved = app->settings->scheme;
    app->settings->scheme = NULL;
    app_set_scheme(app, edited);
    if (create(app, edited)) {
        ColorEdit *edit = app->color_editor->edit;
        Scheme *copy = edit->saved;
        edit->saved = saved;
        saved = copy;
    }
    scheme_free(saved);
}

Scheme *color_editor_last_saved(const App *app) {
    const Editor *editor = app->color_editor;
    return editor && editor_matches_app(editor) && color_edit_is_unsaved(editor->edit)
               ? editor->edit->saved
               : NULL;
}

void color_editor_show(App *app) {
    if (!app->color_editor && !create(app, app->settings->scheme))
        return;
    Editor *editor = app->color_editor;
    ParameterId parameter = color_edit_main_parameter(app_view(app));
    editor_report(editor,
                  color_edit_go(editor_edit(editor), SCOPE_OVERRIDE, parameter, &editor->failure));
    if (editor->shell)
        XMapRaised(app->skin.display, XtWindow(editor->shell));
    else
        editor_window_open(editor);
}
