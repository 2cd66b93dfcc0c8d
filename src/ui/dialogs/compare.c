/* Asks for the second side of a comparison. */
#include "ui/dialogs/dialogs.h"

#include "ui/controllers/comparison.h"
#include "ui/dialogs/network_form.h"
#include "ui/widgets/file_chooser.h"

typedef struct {
    App *app;
    Widget trace;
    NetworkForm *network;
    Choice *machine;
} CompareForm;

/* Another trace is read only when the comparison starts, so it has no preview. */
static bool preview(void *context, const ModelOptions *options, Model *model, Error *error) {
    const CompareForm *form = context;
    return entry_get(form->trace).text[0] || comparison_preview(form->app, options, model, error);
}

static bool apply(void *context, Error *error) {
    const CompareForm *form = context;
    ModelOptions options = {0};
    Model trial = {0};
    if (!network_form_read(form->network, &options, error) ||
        !preview(context, &options, &trial, error))
        return false;
    model_free(&trial);
    EntryText trace = entry_get(form->trace);
    ShortText machine = machine_choice_name(form->machine);
    Settings wanted = {.versus = comparison_options(&options)};
    wanted.versus.trace = trace.text[0] ? trace.text : NULL;
    wanted.versus.machine = machine.text[0] ? machine.text : NULL;
    if (form->app->follower && versus_is_wanted(&wanted))
        return FAIL(error, "A run can be compared once it has ended.");
    if (!versus_is_wanted(&wanted) && !comparison_is_on(form->app))
        return FAIL(error, "Name a trace, or give the second side another model.");
    return comparison_start(form->app, wanted.versus, error);
}

static void on_trace(void *context) {
    network_form_refresh(context);
}

void compare_dialog_show(App *app) {
    static const char same[] = "As on the left";
    const VersusOptions *options = &app->settings->versus;
    Dialog *dialog = dialog_new(app->shell, "Compare", NETWORK_DIALOG_WIDTH);
    CompareForm *form = widget_state(dialog_body(dialog), sizeof *form, NULL);
    dialog_add_text(dialog, ROW_FAINT,
                    "A second side appears on the right, with the same clock and colours. Leave "
                    "the trace empty to show the same run on another network.");
    form->app = app;
    form->trace = file_entry_add(
        dialog, "Trace", options->trace,
        (FileRequest){"Compare with a trace", "Choose", CHOOSE_INPUTS, .folder = &app->folder});
    ModelOptions given = comparison_model_options(options);
    form->network =
        network_form_add(dialog, app, &given, (NetworkFormClient){same, same, preview, form});
    widget_on(form->trace, XmNvalueChangedCallback, on_trace, form->network);
    form->machine = machine_choice_add(dialog, same, options->machine);
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, "Compare", apply, form);
    dialog_show(dialog, form->trace);
}
