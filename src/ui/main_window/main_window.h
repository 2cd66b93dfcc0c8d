/* The main window as a whole: its layout, its actions and keys, and its redrawing. */
#ifndef SEECUBE_UI_MAIN_WINDOW_MAIN_WINDOW_H
#define SEECUBE_UI_MAIN_WINDOW_MAIN_WINDOW_H

#include "ui/app.h"
#include "ui/request.h"

/* Fills the app's shell, and fills it again whenever the size of text changes. */
void main_window_build(App *app);

/* For App.refresh. */
Boolean main_window_refresh(XtPointer context);

/* Gives the app its actions. Call it before main_window_build. */
void action_table_install(App *app);

/* Makes the actions' keys work in every window that has a picture. */
void keyboard_install(App *app);

/* Makes the window fill the screen whenever the settings say so. Call it after main_window_build.
 */
void full_screen_watch(App *app);

/* Whether the window's _NET_WM_STATE has the atom of this name. */
bool main_window_has_state(const App *app, const char *name);

/* Keeps the property _SEECUBE_STATE on the main window up to date, for scripts. */
void publish_watch(App *app);

/* The keeper resumes the last session and stores this one. Its calls come in this order. The first
 * may replace the settings. The second starts to open the session's trace, if there is one. */
void keeper_prepare(App *app, const UiRequest *request);
bool keeper_resume(App *app);
void keeper_open_example(App *app, bool play);
void keeper_watch(App *app, const UiRequest *request); /* after main_window_build */
void keeper_finish(App *app);
void keeper_free(App *app);

#endif
