/* Breakpoints in the window. They are tested on the first side of a comparison. */
#ifndef SEECUBE_UI_STOPPING_H
#define SEECUBE_UI_STOPPING_H

#include "ui/app.h"

/* Makes the app's breakpoints those of its settings, and the other way round. */
void stopping_load(App *app);
void stopping_store(App *app);

/* Moves the playing clock on by a frame, or to a breakpoint. */
void stopping_tick(App *app);

/* Searches in the background for the next stop in `direction`, and goes there. */
void stopping_go(App *app, int direction);

bool stopping_is_armed(const App *app);

void breakpoints_dialog_show(App *app);

#endif
