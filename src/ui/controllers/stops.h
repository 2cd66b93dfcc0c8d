/* Breakpoints in the window. They are tested on the first side of a comparison. */
#ifndef SEECUBE_UI_CONTROLLERS_STOPS_H
#define SEECUBE_UI_CONTROLLERS_STOPS_H

#include "ui/app.h"

/* Makes the app's breakpoints those of its settings, and the other way round. */
void stops_load(App *app);
void stops_store(App *app);

/* Moves the playing clock on by a frame, or to a breakpoint. */
void stops_tick(App *app);

/* Searches in the background for the next stop in `direction`, and goes there. */
void stops_go_to_next(App *app, int direction);

bool stops_are_enabled(const App *app);

#endif
