/* The merger: per-node events in, one global trace out. It orders each rank's events, matches
 * messages, repairs clocks, and reports on the health of the input. */
#ifndef SEECUBE_MERGE_MERGE_H
#define SEECUBE_MERGE_MERGE_H

#include "merge/input.h"
#include "model/model.h"
#include "trace/trace.h"

/* Writes a complete .sct file, with no index, to the empty file `descriptor`, which stays open.
 * Errors call that file `name`. In a group it is collective, and only the leader has a file. */
bool merge_write(const MergeInput *input, int descriptor, const char *name,
                 const Progress *progress, Error *error);

/* Writes in the same way the part of a trace that a model selects: its messages, each as a whole,
 * and the other events in its range, with activities and regions carried over the start. */
bool merge_write_cut(const Trace *trace, const Model *model, int descriptor, const char *name,
                     const Progress *progress, Error *error);

/* For a MergeInput that reads a merged trace. The first fills in the readers' part of `info`, apart
 * from the health. The second gives an event that is matched again as it was. */
bool merge_copy_tables(const TraceInfo *whole, TraceInfo *info, Error *error);
Event merge_input_event(const TraceInfo *whole, const Event *merged);

#endif
