/* What a Predictor holds. Private to src/predict. */
#ifndef SEECUBE_PREDICT_PREDICTOR_H
#define SEECUBE_PREDICT_PREDICTOR_H

#include "predict/conditions.h"

struct Predictor {
    const Trace *trace;
    const Model *recorded;
    Program program;
    MessageCosts costs;
    Baseline baseline;
};

#endif
