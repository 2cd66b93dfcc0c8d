/* The merger: per-node events in, one global trace out. It orders each rank's events, matches
 * messages, repairs clocks, and reports on the health of the input. */
#ifndef SEECUBE_MERGE_MERGE_H
#define SEECUBE_MERGE_MERGE_H

#include "merge/input.h"
#include "model/model.h"
#include "trace/trace.h"

/* Writes a complete .sct file, with no index, to the empty file `descriptor`, which stays open.
 * Errors call that file `name`. */
bool merge_write(const MergeInput *input, int descriptor, const char *name,
                 const Progress *progress, Error *error);

/* Writes in the same way the part of a trace that a model selects: its messages, each as a whole,
 * and the other events in its range, with activities and regions carried over the start. */
bool merge_write_cut(const Trace *trace, const Model *model, int descriptor, const char *name,
                     const Progress *progress, Error *error);

#endif
