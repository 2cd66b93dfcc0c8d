/* Gives a model the times in flight that its filter tests. */
#ifndef SEECUBE_FLIGHT_TIMES_H
#define SEECUBE_FLIGHT_TIMES_H

#include "model/model.h"
#include "trace/trace.h"

/* As model_build, for a model that is to select messages of a whole trace. If its filter tests
 * `flight`, this plans all flights. */
bool model_build_with_flights(const ModelOptions *options, const Trace *trace,
                              const Progress *progress, Model *model, Error *error);

#endif
