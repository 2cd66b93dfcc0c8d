/* Compiles a trace into a program. Private to src/predict. */
#ifndef SEECUBE_PREDICT_COMPILE_H
#define SEECUBE_PREDICT_COMPILE_H

#include "predict/calls.h"

/* Fills an empty program, which the caller frees even on failure, and gives the link speed that
 * flights would use. Unless `anchors` is NULL, it gets an EventAnchor for each event. The same
 * input always gives the same steps. It fails if the run ends with a rank blocked in a call. */
bool program_compile(const Trace *trace, const Model *model, const Progress *progress,
                     Program *program, LinkSpeed *speed, Scratch *anchors, Error *error);

#endif
