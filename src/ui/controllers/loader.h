/* Opens traces, and builds other models of them, in the background. The open trace stays on screen
 * until the new one is ready, or if that fails. Of a large trace that is not yet merged, the start
 * is shown first. Paths, settings and options are copied. */
#ifndef SEECUBE_UI_CONTROLLERS_LOADER_H
#define SEECUBE_UI_CONTROLLERS_LOADER_H

#include "ui/app.h"

/* Opens the first trace. A failure ends the program. */
void loader_start(App *app, InputPaths inputs, bool play);

/* The same, but a failure calls `failed` instead. */
void loader_try(App *app, InputPaths inputs, bool play,
                void (*failed)(App *app, const Error *error));

/* Opens another trace. The views and colours are kept; the model, times and speed are reset. */
void loader_open(App *app, InputPaths inputs);

/* The same, with the reading options and the model of `options`, which suit only this trace. */
void loader_open_as(App *app, InputPaths inputs, const Settings *options);

/* Reads the open trace's files again with the reading options of `settings`. */
void loader_read_again(App *app, const Settings *settings);

/* Fails, and starts nothing, if the options do not suit the open trace. */
bool loader_change_model(App *app, const ModelOptions *options, Error *error);

/* Cuts the model to the zoomed range, or undoes a cut. */
void loader_toggle_cut(App *app);
bool loader_can_cut(const App *app);

/* Replaces the app's settings, and reads or indexes the trace again as they require. The open trace
 * stays, unless they are those of a talk or compare two traces. So do the scenes, if they have
 * none. */
void loader_apply_settings(App *app, const Settings *settings);

/* The same for the settings of a scene, whose trace is opened. */
void loader_show_scene(App *app, const Settings *scene);

/* Replaces the open replay, and takes ownership of `replay` even on failure. No job may be running.
 * The caller updates the clock and the selection, and calls app_changed. */
bool loader_show(App *app, Replay *replay, const char *path, Error *error);

/* Closes the open trace, at the end of the program. */
void loader_close(App *app);

#endif
