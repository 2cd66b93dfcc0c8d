/* Asks for the second side of a comparison. */
#include "ui/dialogs/dialogs.h"

#include "ui/controllers/comparison.h"
#include "ui/widgets/file_chooser.h"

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
    Settings wanted = {.versus = {texts[FIELD_TRACE], texts[FIELD_TOPOLOGY], texts[FIELD_PLACEMENT],
                                  texts[FIELD_MACHINE]}};
    if (form->app->follower && versus_is_wanted(&wanted))
        return FAIL(error, "A run can be compared once it has ended.");
    if (!versus_is_wanted(&wanted) && !comparison_is_on(form->app))
        return FAIL(error, "Name a trace, or give the second side another model.");
    return comparison_start(form->app, wanted.versus, error);
}

static bool take_path(void *context, InputPaths paths, Error *error) {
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
