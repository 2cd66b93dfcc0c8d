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

/* NULL unless the second side is a prediction. */
const PredictedSide *comparison_prediction(const App *app);

/* Whether a search has given it its placement. */
bool comparison_has_placement(const App *app);

/* These turn the network, placement and link speed of a dialog into the second side's options, and
 * back. They borrow the texts. */
VersusOptions comparison_options(const ModelOptions *options);
ModelOptions comparison_model_options(const VersusOptions *options);

/* The model that the open trace would have on a second side with those options. */
bool comparison_preview(const App *app, const ModelOptions *options, Model *model, Error *error);

/* These need an open trace. The options are copied, and the side opens in the background. */
bool comparison_start(App *app, VersusOptions options, Error *error);
void comparison_stop(App *app);

#endif
