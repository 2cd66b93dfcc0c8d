/* Asks what to change, so that the predicted run can play beside the recorded one. */
#include "ui/dialogs/dialogs.h"

#include "ui/controllers/comparison.h"
#include "ui/dialogs/network_form.h"

#include <Xm/ToggleB.h>

typedef struct {
    App *app;
    NetworkForm *network;
    SpeedEntries speed;
    Widget better;
} PredictForm;

static bool preview(void *context, const ModelOptions *options, Model *model, Error *error) {
    const PredictForm *form = context;
    return comparison_preview(form->app, options, model, error);
}

static bool apply(void *context, Error *error) {
    const PredictForm *form = context;
    ModelOptions options = {0};
    Model trial = {0};
    if (!network_form_read(form->network, &options, error) ||
        !speed_entries_read(&form->speed, &options, error) ||
        !comparison_preview(form->app, &options, &trial, error))
        return false;
    model_free(&trial);
    if (form->app->follower)
        return FAIL(error, "A run can be predicted once it has ended.");
    VersusOptions wanted = comparison_options(&options);
    wanted.predict = true;
    wanted.better_placement = XmToggleButtonGetState(form->better);
    const VersusOptions *former = &form->app->settings->versus;
    wanted.machine = versus_is_predicted(former) ? former->machine : NULL;
    return comparison_start(form->app, wanted, error);
}

static bool save_placement(void *context, Error *error) {
    (void)error;
    const PredictForm *form = context;
    placement_dialog_show(form->app);
    return true;
}

void predict_dialog_show(App *app) {
    static const char same[] = "As recorded";
    const PredictedSide *shown = comparison_prediction(app);
    VersusOptions options = shown ? app->settings->versus : (VersusOptions){0};
    ModelOptions given = comparison_model_options(&options);
    Dialog *dialog = dialog_new(app->shell, "Predict", NETWORK_DIALOG_WIDTH);
    PredictForm *form = widget_state(dialog_body(dialog), sizeof *form, NULL);
    dialog_add_text(dialog, ROW_FAINT,
                    "The program is replayed with these changes, and plays on the right.");
    form->app = app;
    form->network =
        network_form_add(dialog, app, &given, (NetworkFormClient){same, same, preview, form});
    form->better = dialog_add_toggle(dialog, "Search for a better placement on these nodes",
                                     options.better_placement);
    speed_entries_add(dialog, app, &given, &form->speed);
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    if (comparison_has_placement(app))
        dialog_add_button(dialog, "Save placement…", save_placement, form);
    dialog_add_button(dialog, "Predict", apply, form);
    dialog_show(dialog, network_form_widget(form->network));
}
