/* Has another process of a group do the index writer's work, while the leader makes the next
 * changes. The other processes are in index_assist meanwhile. */
#ifndef SEECUBE_INDEX_BUILD_REMOTE_WRITER_H
#define SEECUBE_INDEX_BUILD_REMOTE_WRITER_H

#include "index/build/index_writer.h"

typedef struct RemoteWriter RemoteWriter;

/* What the other process writes is imported into `writer`. That, the group and the basis must
 * outlive it. */
RemoteWriter *remote_writer_new(Group *group, const TraceInfo *info, const Model *model,
                                const FlightBasis *basis, IndexWriter *writer, Error *error);
void remote_writer_free(RemoteWriter *self);

/* A ChangeSink whose context is the remote writer. */
bool remote_writer_add(void *context, const Change *changes, size_t count, Error *error);

/* Imports the rest, and ends index_assist. */
bool remote_writer_finish(RemoteWriter *self, Error *error);

/* Ends index_assist at once, for a leader that writes by itself. */
bool remote_writer_decline(Group *group, Error *error);

/* What all processes but the leader do while that is in index_build. */
bool index_assist(Group *group, const Progress *progress, Error *error);

#endif
