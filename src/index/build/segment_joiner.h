/* Joins the segments of an index from their logs; see segment_log.h. */
#ifndef SEECUBE_INDEX_BUILD_SEGMENT_JOINER_H
#define SEECUBE_INDEX_BUILD_SEGMENT_JOINER_H

#include "index/format/storage_writer.h"

typedef struct SegmentJoiner SegmentJoiner;

/* All that it is given must outlive it. It writes to `storage`. */
SegmentJoiner *segment_joiner_new(const TraceInfo *info, const Model *model,
                                  const FlightBasis *basis, StorageWriter *storage, Error *error);
void segment_joiner_free(SegmentJoiner *self);

/* Takes the next bytes of the logs, which may end in the middle of a record. */
bool segment_joiner_add(SegmentJoiner *self, const void *bytes, size_t size, Error *error);

/* Writes all the rest of the index. */
bool segment_joiner_finish(SegmentJoiner *self, Error *error);

#endif
