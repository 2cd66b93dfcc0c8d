/* Chooses the network, its speed, the machine, the placement and what is inferred, on an open
 * trace. */
#include "ui/dialogs/dialogs.h"

#include "network/bandwidth.h"
#include "ui/controllers/loader.h"
#include "ui/widgets/dialog.h"

#include <Xm/ToggleB.h>

enum { MACHINE_OF_TRACE = -1 };

typedef struct {
    App *app;
    Widget topology, placement, bandwidth, latency, filter, from, to, flights, collectives;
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
    EntryText topology = entry_get(form->topology), placement = entry_get(form->placement);
    EntryText filter = entry_get(form->filter), machine = {""};
    if (choice_get(form->machine) != MACHINE_OF_TRACE)
        text_append(machine.text, sizeof machine.text, "%s",
                    machine_at((size_t)choice_get(form->machine))->name);
    ModelOptions options = {.topology = unless_empty(&topology),
                            .machine = unless_empty(&machine),
                            .placement = unless_empty(&placement),
                            .filter = unless_empty(&filter),
                            .model_flights = XmToggleButtonGetState(form->flights),
                            .model_collectives = XmToggleButtonGetState(form->collectives)};
    EntryText bandwidth = entry_get(form->bandwidth), latency = entry_get(form->latency);
    return (!bandwidth.text[0] ||
            bandwidth_parse(span_of(bandwidth.text), &options.bandwidth, error)) &&
           model_parse_latency(span_of(latency.text), &options.latency, error) &&
           read_time(form->from, &options.from, error) && read_time(form->to, &options.to, error) &&
           loader_change_model(form->app, &options, error);
}

static Choice *add_machines(Dialog *dialog, const App *app) {
    Choice *choice = dialog_add_choice(dialog, "Machine", NULL, NULL);
    choice_add(choice, "As the trace says", MACHINE_OF_TRACE);
    for (size_t i = 0; i < machine_count(); i++) {
        choice_add(choice, machine_at(i)->title, (int)i);
        if (app->settings->model.machine && machine_at(i) == app_model(app)->machine)
            choice_set(choice, (int)i);
    }
    return choice;
}

void model_dialog_show(App *app) {
    const ModelOptions *options = &app->settings->model;
    Dialog *dialog = dialog_new(app->shell, "Network and model", 540);
    ModelForm *form = widget_state(dialog_body(dialog), sizeof *form, NULL);
    char hint[256] = "";
    text_append(hint, sizeof hint, "hypercube[:D], torus:AxB… or mesh:AxB…; now %s.",
                app_model(app)->placement.network->spec);
    form->app = app;
    form->topology = dialog_add_entry(dialog, "Network", options->topology, hint);
    form->placement =
        dialog_add_entry(dialog, "Placement", options->placement,
                         "identity, gray, block:N, hosts, or a file of rank and node.");
    form->machine = add_machines(dialog, app);
    const LinkSpeed *speed = &index_flight_basis(app_index(app))->speed;
    snprintf(hint, sizeof hint, "As 100MB/s or 25Gbit/s; now %s (%s).",
             bandwidth_brief(speed->bandwidth).text, speed_source_names[speed->source]);
    form->bandwidth = dialog_add_entry(
        dialog, "Bandwidth", options->bandwidth > 0 ? bandwidth_exact(options->bandwidth).text : "",
        hint);
    snprintf(hint, sizeof hint, "What a message takes besides its bytes; now %s.",
             nanos_brief(speed->latency).text);
    form->latency =
        dialog_add_entry(dialog, "Latency", time_spec_text(options->latency).text, hint);
    form->flights =
        dialog_add_toggle(dialog, "Fly each message as if it were alone", options->model_flights);
    form->collectives =
        dialog_add_toggle(dialog, "Infer the messages of collectives", options->model_collectives);
    form->filter = dialog_add_entry(dialog, "Filter", options->filter,
                                    "As tag == 3 && bytes > 4k && source in 0..15");
    form->from = dialog_add_entry(dialog, "From", time_spec_text(options->from).text, NULL);
    form->to = dialog_add_entry(dialog, "To", time_spec_text(options->to).text,
                                "Keeps the messages sent in this time, as 2ms or 40%.");
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, "Apply", apply, form);
    dialog_show(dialog, form->topology);
}
