/* Fits to the recorded run those costs of a message that nobody has given. It makes each single
 * call last as nearly as possible as long as it did. The run's duration plays no part, so that the
 * replay's remains a check. Private to src/predict. */
#ifndef SEECUBE_PREDICT_CALIBRATION_H
#define SEECUBE_PREDICT_CALIBRATION_H

#include "predict/execution.h"

/* The costs to start from, given the link speed that flights use. */
MessageCosts costs_first_guess(const Program *program, const Model *recorded, LinkSpeed speed);

/* `conditions` are the recorded run's, and `result` is that of a run under them. If other costs
 * replay the calls clearly better, both are changed. */
bool costs_calibrate(const Program *program, Conditions *conditions, const Progress *progress,
                     ExecutionResult *result, Error *error);

#endif
