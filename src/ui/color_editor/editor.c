/* Ties the editing of colours to the app: its scheme, its trace, and the question before a loss. */
#include "ui/color_editor/editor.h"

#include "formats/common/filename.h"
#include "ui/color_editor/parts.h"
#include "ui/widgets/file_chooser.h"

#include <X11/Xutil.h>
#include <assert.h>
#include <string.h>

static XContext editor_context(void) {
    return (XContext)XrmPermStringToQuark("Seecube.colorEditor");
}

/* NULL until it has first been opened. */
static Editor *editor_of(const App *app) {
    XPointer found = NULL;
    XFindContext(app->look.display, None, editor_context(), &found);
    return (Editor *)(void *)found;
}

ColorEdit *editor_edit(Editor *editor) {
    editor->edit->index = editor->app->replay ? app_index(editor->app) : NULL;
    editor->edit->window = editor->app->replay ? app_timing(editor->app).window : 0;
    return editor->edit;
}

void editor_add_control(Editor *editor, Handler update, void *context) {
    assert(editor->control_count < EDITOR_MOST_CONTROLS);
    editor->controls[editor->control_count].update = update;
    editor->controls[editor->control_count++].context = context;
}

static bool views_agree(const Editor *editor) {
    return scheme_equal(color_edit_scheme(editor->edit), editor->app->settings->scheme);
}

void editor_report(Editor *editor, bool done) {
    if (done)
        editor->complaint.kind = ERROR_NONE;
    if (!views_agree(editor)) {
        Scheme *copy = scheme_copy(color_edit_scheme(editor->edit), &editor->complaint);
        if (copy)
            app_set_scheme(editor->app, copy);
    }
    for (size_t i = 0; i < editor->control_count; i++)
        editor->controls[i].update(editor->controls[i].context);
}

void editor_run(Editor *editor, bool (*change)(ColorEdit *edit, Error *error)) {
    editor_report(editor, change(editor_edit(editor), &editor->complaint));
}

void color_editor_note_saved(App *app) {
    Editor *editor = editor_of(app);
    if (editor)
        editor_run(editor, color_edit_mark_saved);
}

static bool discard(void *context, Error *error) {
    (void)error;
    const Editor *editor = context;
    editor->go_on(editor->go_on_context);
    return true;
}

static bool save_and_go_on(void *context, Inputs paths, Error *error) {
    Editor *editor = context;
    if (!scheme_save(color_edit_scheme(editor->edit), paths.paths[0], error))
        return false;
    editor_run(editor, color_edit_mark_saved);
    app_notice(editor->app, "Saved %s", filename_base(paths.paths[0]));
    return discard(editor, error);
}

static bool ask_where(void *context, Error *error) {
    (void)error;
    App *app = ((Editor *)context)->app;
    file_chooser_show(app->shell,
                      (FileRequest){"Save colours", "Save", CHOOSE_NEW_FILE, "my.colors",
                                    &app->folder, save_and_go_on, context});
    return true;
}

static void guard(App *app, Handler go_on, void *context) {
    static const char title[] = "Unsaved colours";
    Editor *editor = editor_of(app);
    if (!views_agree(editor) || !color_edit_is_unsaved(editor->edit)) {
        go_on(context);
        return;
    }
    editor->go_on = go_on;
    editor->go_on_context = context;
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
    Error *error = &editor->complaint;
    if (!views_agree(editor)) /* a scheme was chosen or loaded */
        editor_report(editor, color_edit_restart(edit, editor->app->settings->scheme, error));
    else if (changes & CHANGED_OPENED || (changes & CHANGED_RANGE && edit->window != window))
        editor_report(editor, color_edit_go(edit, edit->place.scope, edit->place.parameter, error));
    if (editor->shell && editor->built_scale != editor->app->look.scale) {
        editor_window_close(editor);
        editor_window_open(editor);
    }
}

static void release(void *state) {
    color_edit_free(((Editor *)state)->edit);
}

static Editor *editor_new(App *app) {
    Error error;
    ColorEdit *edit = color_edit_new(app->settings->scheme, &error);
    if (!edit) {
        app_complain(app, "Cannot edit the colours", &error);
        return NULL;
    }
    Editor *editor = widget_state(app->shell, sizeof *editor, release);
    editor->app = app;
    editor->edit = edit;
    XSaveContext(app->look.display, None, editor_context(), (XPointer)editor);
    app->guard_colors = guard;
    app_watch(app->shell, CHANGED_TRACE | CHANGED_RANGE | CHANGED_COLORS | CHANGED_LAYOUT,
              on_change, editor);
    return editor;
}

void color_editor_show(App *app) {
    Editor *editor = editor_of(app) ? editor_of(app) : editor_new(app);
    if (!editor)
        return;
    ParameterId parameter = color_edit_main_parameter(app_view(app));
    editor_report(
        editor, color_edit_go(editor_edit(editor), SCOPE_OVERRIDE, parameter, &editor->complaint));
    if (editor->shell)
        XMapRaised(app->look.display, XtWindow(editor->shell));
    else
        editor_window_open(editor);
}
