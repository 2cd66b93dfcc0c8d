/* Applies each edit to the app's scheme and to the editor's controls. */
#include "ui/color_editor/parts.h"

#include "ui/sides.h"

#include <assert.h>

ColorEdit *editor_edit(Editor *editor) {
    editor->edit->index = side_index(editor->app, 0);
    editor->edit->other = side_index(editor->app, 1);
    editor->edit->window = editor->app->replay ? app_timing(editor->app).window : 0;
    return editor->edit;
}

void editor_add_control(Editor *editor, Handler update, void *context) {
    assert(editor->control_count < EDITOR_MOST_CONTROLS);
    editor->controls[editor->control_count].update = update;
    editor->controls[editor->control_count++].context = context;
}

bool editor_matches_app(const Editor *editor) {
    return scheme_equal(color_edit_scheme(editor->edit), editor->app->settings->scheme);
}

void editor_report(Editor *editor, bool done) {
    if (done)
        editor->failure.kind = ERROR_NONE;
    if (!editor_matches_app(editor)) {
        Scheme *copy = scheme_copy(color_edit_scheme(editor->edit), &editor->failure);
        if (copy)
            app_set_scheme(editor->app, copy);
    }
    for (size_t i = 0; i < editor->control_count; i++)
        editor->controls[i].update(editor->controls[i].context);
}

void editor_run(Editor *editor, bool (*change)(ColorEdit *edit, Error *error)) {
    editor_report(editor, change(editor_edit(editor), &editor->failure));
}

void editor_window_close(Editor *editor) {
    Widget shell = editor->shell;
    editor->shell = NULL;
    editor->control_count = 0;
    if (shell)
        XtDestroyWidget(shell);
}
