/* The fields of a dialog that choose a network and a placement. A line below them tells what the
 * choices give, or why they do not fit. */
#ifndef SEECUBE_UI_DIALOGS_NETWORK_FORM_H
#define SEECUBE_UI_DIALOGS_NETWORK_FORM_H

#include "ui/app.h"
#include "ui/widgets/dialog.h"

enum { NETWORK_DIALOG_WIDTH = 640 }; /* the least that holds the form */

typedef struct NetworkForm NetworkForm;

typedef struct {
    const char *no_network, *no_placement; /* the labels of the choices that set no option */

    /* Builds the model that would result from the form's options. It may leave `*model` zeroed if
     * that cannot be known yet. */
    bool (*preview)(void *context, const ModelOptions *options, Model *model, Error *error);
    void *context;
} NetworkFormClient;

/* It starts from the topology, routes, host names and placement of `options`, and lives as long as
 * the dialog. */
NetworkForm *network_form_add(Dialog *dialog, App *app, const ModelOptions *options,
                              NetworkFormClient client);

/* Sets those four options. Their texts belong to the form, and last until it changes. */
bool network_form_read(NetworkForm *form, ModelOptions *options, Error *error);

/* Works out the line again, when something else that the preview depends on has changed. */
void network_form_refresh(NetworkForm *form);

/* The first control, to give it the keyboard. */
Widget network_form_widget(const NetworkForm *form);

typedef struct {
    Widget bandwidth, latency;
} SpeedEntries;

/* Adds entries for those two options, with a hint that gives the open trace's values. */
void speed_entries_add(Dialog *dialog, const App *app, const ModelOptions *options,
                       SpeedEntries *entries);
bool speed_entries_read(const SpeedEntries *entries, ModelOptions *options, Error *error);

/* Adds a choice of the machines. `name` is the one to show, or NULL for the one labelled `none`. */
Choice *machine_choice_add(Dialog *dialog, const char *none, const char *name);

/* The machine's name, or an empty text. */
ShortText machine_choice_name(const Choice *choice);

#endif
