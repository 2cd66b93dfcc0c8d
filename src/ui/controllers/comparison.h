/* Opens and closes the second (right) side of a comparison. */
#ifndef SEECUBE_UI_CONTROLLERS_COMPARISON_H
#define SEECUBE_UI_CONTROLLERS_COMPARISON_H

#include "ui/app.h"

/* Fills a zeroed side if the settings ask for one. It may run on any thread. The caller closes the
 * side, even after a failure. */
bool second_side_open(SecondSide *side, const Trace *first, const char *first_title,
                      const Settings *settings, const Progress *progress, Error *error);
void second_side_close(SecondSide *side);

bool comparison_is_on(const App *app);

/* These need an open trace. The options are copied, and the side opens in the background. */
bool comparison_start(App *app, VersusOptions options, Error *error);
void comparison_stop(App *app);

#endif
