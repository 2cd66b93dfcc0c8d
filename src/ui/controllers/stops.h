/* Stops playback at breakpoints. In a comparison they are tested on both sides. */
#ifndef SEECUBE_UI_CONTROLLERS_STOPS_H
#define SEECUBE_UI_CONTROLLERS_STOPS_H

#include "ui/app.h"

/* These copy the breakpoints from the settings to the app, and back. */
void stops_load(App *app);
void stops_store(App *app);

/* Advances the playing clock by one frame, or to a breakpoint if one comes first. */
void stops_tick(App *app);

/* Searches in the background for the next stop in `direction`, and goes there. */
void stops_go_to_next(App *app, int direction);

bool stops_are_enabled(const App *app);

#endif
