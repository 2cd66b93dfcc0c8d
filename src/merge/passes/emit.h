/* The last pass: merges all streams in time order, and writes their events and messages. Time is
 * cut into parts, and each process encodes its share of them. */
#ifndef SEECUBE_MERGE_PASSES_EMIT_H
#define SEECUBE_MERGE_PASSES_EMIT_H

#include "merge/passes/outcomes.h"
#include "trace/info.h"

/* All of it is borrowed. */
typedef struct {
    const Outcomes *outcomes;
    const NameId *new_name; /* by the number in the streams: that in the TraceInfo */
    uint64_t first_number;  /* as in MergeInput */
} EmitInput;

/* Only the leader uses `descriptor`. */
bool emit_trace(PassRunner *runner, const EmitInput *input, const TraceInfo *info, int descriptor,
                const char *name, Error *error);

#endif
