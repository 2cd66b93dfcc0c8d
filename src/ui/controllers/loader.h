/* Opens traces and builds other models of them in the background. What is on show stays until its
 * successor is ready, and stays for good if that fails. */
#ifndef SEECUBE_UI_CONTROLLERS_LOADER_H
#define SEECUBE_UI_CONTROLLERS_LOADER_H

#include "ui/app.h"

/* What the window is started with: a failure ends the program. */
void loader_start(App *app, Inputs inputs, bool play);

/* Another trace, with the same views and colours but its own network, times and speed. An example
 * is read with no trace description. */
void loader_open(App *app, Inputs inputs, bool example);

/* Reads the open trace's files again with the reading options of `settings`. */
void loader_read_again(App *app, const Settings *settings);

/* False, with nothing started, if the options do not suit the open trace. */
bool loader_change_model(App *app, const ModelOptions *options, Error *error);

/* Cuts the model to the zoomed range, or undoes a cut. */
void loader_toggle_cut(App *app);
bool loader_can_cut(const App *app);

/* Puts a copy of `settings` in place of the app's, and reads or indexes again if they need that. */
void loader_apply_settings(App *app, const Settings *settings);

/* Takes over a replay, also after a failure, and puts it in place of the open one while no job is
 * running. The caller sees to the clock and the selection, and calls app_changed. */
bool loader_show(App *app, Replay *replay, const char *path, Error *error);

/* Closes the open trace, at the end of the program. */
void loader_close(App *app);

#endif
