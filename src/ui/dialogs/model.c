/* Chooses the network, its speed, the machine, the placement and what is inferred, on an open
 * trace. */
#include "ui/dialogs/dialogs.h"

#include "ui/controllers/loader.h"
#include "ui/dialogs/network_form.h"

#include <Xm/ToggleB.h>

typedef struct {
    App *app;
    NetworkForm *network;
    SpeedEntries speed;
    Widget filter, from, to, flights, collectives;
    Choice *machine;
} ModelForm;

static char *unless_empty(EntryText *entry) {
    return entry->text[0] ? entry->text : NULL;
}

static bool read_time(Widget entry, TimeSpec *time, Error *error) {
    EntryText text = entry_get(entry);
    return !text.text[0] || time_spec_parse(span_of(text.text), time, error);
}

static bool apply(void *context, Error *error) {
    const ModelForm *form = context;
    EntryText filter = entry_get(form->filter);
    ShortText machine = machine_choice_name(form->machine);
    ModelOptions options = {.machine = machine.text[0] ? machine.text : NULL,
                            .algorithms = form->app->settings->model.algorithms,
                            .filter = unless_empty(&filter),
                            .model_flights = XmToggleButtonGetState(form->flights),
                            .model_collectives = XmToggleButtonGetState(form->collectives)};
    return network_form_read(form->network, &options, error) &&
           speed_entries_read(&form->speed, &options, error) &&
           read_time(form->from, &options.from, error) && read_time(form->to, &options.to, error) &&
           loader_change_model(form->app, &options, error);
}

static bool preview(void *context, const ModelOptions *options, Model *model, Error *error) {
    const App *app = context;
    return model_build(options, trace_info(app->replay->trace), model, error);
}

void model_dialog_show(App *app) {
    static const char of_trace[] = "As the trace says";
    const ModelOptions *options = &app->settings->model;
    Dialog *dialog = dialog_new(app->shell, "Network and model", NETWORK_DIALOG_WIDTH);
    ModelForm *form = widget_state(dialog_body(dialog), sizeof *form, NULL);
    form->app = app;
    form->network = network_form_add(dialog, app, options,
                                     (NetworkFormClient){of_trace, of_trace, preview, app});
    form->machine = machine_choice_add(dialog, of_trace, options->machine);
    speed_entries_add(dialog, app, options, &form->speed);
    form->flights =
        dialog_add_toggle(dialog, "Fly each message as if it were alone", options->model_flights);
    form->collectives =
        dialog_add_toggle(dialog, "Infer the messages of collectives", options->model_collectives);
    form->filter = dialog_add_entry(dialog, "Filter", options->filter,
                                    "As tag == 3 && bytes > 4k && source in 0..15");
    dialog_add_pair(dialog, (DialogEntry){"From", time_spec_text(options->from).text, &form->from},
                    (DialogEntry){"To", time_spec_text(options->to).text, &form->to},
                    "Keeps the messages sent in this time, as 2ms or 40%.");
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, "Apply", apply, form);
    dialog_show(dialog, network_form_widget(form->network));
}
