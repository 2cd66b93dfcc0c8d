/* What each member of a group does to build an index: it plans its share's flights, and indexes its
 * segments. The leader then gathers and joins them. */
#ifndef SEECUBE_INDEX_BUILD_SHARE_BUILD_H
#define SEECUBE_INDEX_BUILD_SHARE_BUILD_H

#include "index/build/build.h"

typedef struct {
    const IndexRequest *request;
    const TraceSegments *segments;
    Scratch *storage; /* as for index_build */
} ShareJob;

/* A MemberWork whose context is a ShareJob. */
bool share_build(void *job, Group *members, Error *error);

#endif
