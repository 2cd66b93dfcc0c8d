/* Tells what the better placement gains, and saves it for a launcher. */
#include "ui/dialogs/dialogs.h"

#include "place/launchers.h"
#include "ui/controllers/comparison.h"
#include "ui/widgets/file_chooser.h"

#include <Xm/TextF.h>
#include <stdlib.h>

enum { PLACEMENT_DIALOG_WIDTH = 600 };

typedef struct {
    App *app;
    Dialog *dialog;
    Choice *format;
    Widget hosts, command;
    EntryText host_text; /* the plan borrows it */
    DialogNote *note;
} PlacementForm;

static LaunchFormat chosen_format(const PlacementForm *form) {
    return (LaunchFormat)choice_get(form->format);
}

static bool takes_hosts(const PlacementForm *form) {
    return launch_format_has_hosts(chosen_format(form)) && comparison_has_placement(form->app) &&
           !comparison_prediction(form->app)->model.placement.network->from_file;
}

/* A job may have replaced the second side since the dialog opened. Free the plan after a failure
 * too. */
static bool make_plan(PlacementForm *form, LaunchPlan *plan, Error *error) {
    if (!comparison_has_placement(form->app))
        return FAIL(error, "The better placement is no longer shown.");
    form->host_text = entry_get(form->hosts);
    bool has_hosts = takes_hosts(form) && form->host_text.text[0];
    return launch_plan_build(
        (LaunchOptions){chosen_format(form), has_hosts ? form->host_text.text : NULL},
        &comparison_prediction(form->app)->model.placement, trace_info(form->app->replay->trace),
        plan, error);
}

static bool save(void *context, InputPaths paths, Error *error) {
    PlacementForm *form = context;
    LaunchPlan plan = {0};
    char *command = NULL;
    if (make_plan(form, &plan, error)) {
        const Placement *placement = &comparison_prediction(form->app)->search.placement;
        if (launch_file_save(&plan, placement, paths.paths[0], error))
            command = launch_command(&plan, placement, paths.paths[0], error);
        if (command) {
            char note[256] = "";
            text_append(note, sizeof note, "Saved. %s", launch_note(&plan, placement));
            entry_set(form->command, command);
            dialog_show_entry(form->command, true);
            dialog_note_set(form->note, ROW_FAINT, note);
        }
    }
    launch_plan_free(&plan);
    free(command);
    return command != NULL;
}

/* The dialog stays, to show the command. */
static bool ask_for_file(void *context, Error *error) {
    PlacementForm *form = context;
    LaunchPlan plan = {0};
    if (make_plan(form, &plan, error))
        file_chooser_show(dialog_body(form->dialog),
                          (FileRequest){"Save placement as", "Save", CHOOSE_NEW_FILE,
                                        launch_file_names[chosen_format(form)], &form->app->folder,
                                        save, form});
    launch_plan_free(&plan);
    return false;
}

static void on_format(void *context, int value) {
    (void)value;
    PlacementForm *form = context;
    dialog_show_entry(form->hosts, takes_hosts(form));
    dialog_show_entry(form->command, false);
    dialog_note_set(form->note, ROW_FAINT, "");
}

void placement_dialog_show(App *app) {
    const PredictedSide *side = comparison_prediction(app);
    const PlacementFigures *before = &side->search.before, *after = &side->search.after;
    Dialog *dialog = dialog_new(app->shell, "Save placement", PLACEMENT_DIALOG_WIDTH);
    PlacementForm *form = widget_state(dialog_body(dialog), sizeof *form, NULL);
    *form = (PlacementForm){app, dialog};
    char traffic[256] = "";
    text_append(traffic, sizeof traffic,
                "Hop-bytes go from %s to %s, and the bytes on the hottest channel from %s to %s.",
                number_bytes((double)before->hop_bytes).text,
                number_bytes((double)after->hop_bytes).text,
                number_bytes((double)before->hottest_bytes).text,
                number_bytes((double)after->hottest_bytes).text);
    dialog_add_text(dialog, ROW_PLAIN, predicted_side_describe(side).text);
    dialog_add_text(dialog, ROW_FAINT, traffic);
    form->format = dialog_add_choice(dialog, "Format", on_format, form);
    for (int format = 0; format < LAUNCH_FORMAT_COUNT; format++)
        choice_add(form->format, launch_format_titles[format], format);
    form->hosts = dialog_add_entry(
        dialog, "Hosts", NULL, "One for each node, as n[01-16]. Leave it empty for the trace's.");
    form->command = dialog_add_entry(dialog, "Use it with", NULL, NULL);
    XmTextFieldSetEditable(form->command, False);
    form->note = dialog_add_note(dialog);
    on_format(form, LAUNCH_CSV);
    dialog_add_button(dialog, "Close", NULL, NULL);
    dialog_add_button(dialog, "Save as…", ask_for_file, form);
    dialog_show(dialog, choice_widget(form->format));
}
