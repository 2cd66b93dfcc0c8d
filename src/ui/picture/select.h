/* Commands that select a node, a channel or a message. They need an open trace. A direction is 1 or
 * -1. */
#ifndef SEECUBE_UI_PICTURE_SELECT_H
#define SEECUBE_UI_PICTURE_SELECT_H

#include "ui/app.h"

void select_ask_node(App *app);
void select_next_node(App *app, int direction);
void select_next_channel(App *app, int direction);
void select_hottest(App *app);

/* Goes from the selected channel to one that leaves its far end, be that a node or a switch. */
void select_onward(App *app);
bool select_has_channel(const App *app);

/* Selects a row's object and seeks to its time. `context` is the App, so a list can call it. */
void select_row(void *context, const SheetRow *row);

#endif
