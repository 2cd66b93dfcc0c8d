/* The scenario of a prediction that the versus settings describe. */
#ifndef SEECUBE_REPLAY_SCENARIO_H
#define SEECUBE_REPLAY_SCENARIO_H

#include "predict/predict.h"
#include "settings/settings.h"

/* The first side's options, with those of the versus settings in their place. It borrows the
 * settings' texts. */
ModelOptions versus_model_options(const Settings *settings);

/* `*model` gets the second side's model, which the scenario borrows. Free it after a success. */
bool scenario_of_settings(const Settings *settings, const TraceInfo *info, Model *model,
                          Scenario *scenario, Error *error);

#endif
