/* What each member of a group does to build an index: it plans its share's flights, and indexes its
 * segments. The leader then gathers and joins them. */
#ifndef SEECUBE_INDEX_BUILD_SHARE_BUILD_H
#define SEECUBE_INDEX_BUILD_SHARE_BUILD_H

#include "index/format/storage_writer.h"

/* It borrows all that it points to. */
typedef struct {
    const Trace *trace;
    const Model *model;
    Group *group;
    const Progress *progress;
    IndexSink sink;          /* takes the bytes, if it has a `write` */
    uint64_t segment_events; /* 0 for the usual length */
} IndexRequest;

typedef struct {
    const IndexRequest *request;
    const TraceSegments *segments;
    Scratch *storage; /* as for index_build */
    bool gave_up;     /* in the leader: nothing was written, and the trace should be one segment */
} ShareJob;

/* A MemberWork whose context is a ShareJob. */
bool share_build(void *job, Group *members, Error *error);

#endif
