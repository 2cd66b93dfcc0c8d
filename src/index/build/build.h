/* Builds the bytes of a whole index, in one process or in a group. */
#ifndef SEECUBE_INDEX_BUILD_BUILD_H
#define SEECUBE_INDEX_BUILD_BUILD_H

#include "base/group/group.h"
#include "model/model.h"
#include "trace/trace.h"

/* The group's leader calls it, and frees `storage`. Any other processes call index_assist. Then the
 * model must have no range and no filter, and the network, machine and placement that the trace
 * names or remembers. */
bool index_build(const Trace *trace, const Model *model, Group *group, const Progress *progress,
                 Scratch *storage, Error *error);

#endif
