/* Selecting from the keyboard. All need an open trace. A direction is 1 or -1. */
#ifndef SEECUBE_UI_SELECTING_H
#define SEECUBE_UI_SELECTING_H

#include "ui/app.h"

void selecting_ask_node(App *app);
void selecting_next_node(App *app, int direction);
void selecting_next_channel(App *app, int direction);
void selecting_hottest(App *app);
void selecting_nothing(App *app);

#endif
