/* Writes the call checkpoints, in a pass of its own. Most traces need none, and are not read. */
#ifndef SEECUBE_INDEX_BUILD_CALL_HISTORY_H
#define SEECUBE_INDEX_BUILD_CALL_HISTORY_H

#include "index/format/storage_writer.h"
#include "trace/trace.h"

/* `modelled` is as in UnseenCalls. */
bool call_history_write(const Trace *trace, const uint8_t *modelled, const Progress *progress,
                        StorageWriter *writer, Error *error);

#endif
