/* Joins the segments of an index from their logs; see segment_log.h. */
#ifndef SEECUBE_INDEX_BUILD_SEGMENT_JOINER_H
#define SEECUBE_INDEX_BUILD_SEGMENT_JOINER_H

#include "index/format/storage_writer.h"

/* It borrows all that it points to. */
typedef struct {
    const TraceInfo *info;
    const Model *model;
    const FlightBasis *basis;
    const Progress *progress;
    const Scratch *logs; /* of all segments, in order */
    StorageWriter *storage;
    Nanos busiest_time; /* a result */
} JoinJob;

/* A TaskWork whose context is a JoinJob. It writes the bases, the distributions and the frames. */
bool segments_join(void *job, Error *error);

#endif
