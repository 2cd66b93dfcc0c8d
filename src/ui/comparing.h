/* The second side of a comparison in the window. */
#ifndef SEECUBE_UI_COMPARING_H
#define SEECUBE_UI_COMPARING_H

#include "ui/app.h"

/* Fills a zeroed side if the settings ask for one. On any thread. Close it also after a failure. */
bool second_side_open(SecondSide *side, const Trace *first, const char *first_title,
                      const Settings *settings, const Progress *progress, Error *error);
void second_side_close(SecondSide *side);

bool comparing_is_on(const App *app);

/* Finds the second side's critical path in the background, when that is to be drawn. */
void comparing_watch(App *app);

/* Selects an object of one side, and of the other too where it means the same there. */
void comparing_select(App *app, size_t side, Target target);

/* These need an open trace. The options are copied, and the side opens in the background. */
bool comparing_start(App *app, VersusOptions options, Error *error);
void comparing_stop(App *app);

#endif
