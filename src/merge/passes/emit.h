/* The last pass: merges all streams in time order, and writes their events and messages. */
#ifndef SEECUBE_MERGE_PASSES_EMIT_H
#define SEECUBE_MERGE_PASSES_EMIT_H

#include "merge/matches.h"
#include "merge/runner.h"
#include "trace/info.h"

/* `ids` is from number_messages. The names in `info` are renumbered, so the name ids in `streams`
 * are out of date afterwards. */
bool emit_trace(PassRunner *runner, const Streams *streams, const Matches *matches,
                const uint32_t *ids, TraceInfo *info, int descriptor, const char *name,
                Error *error);

#endif
