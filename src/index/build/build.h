/* Builds the bytes of a whole index, on all the cores of one process or of a group. The bytes do
 * not depend on how many there are. */
#ifndef SEECUBE_INDEX_BUILD_BUILD_H
#define SEECUBE_INDEX_BUILD_BUILD_H

#include "index/build/share_build.h"

/* The group's leader calls it. With no sink, it gets the bytes in `storage` and frees them. */
bool index_build(const IndexRequest *request, Scratch *storage, Error *error);

/* The group's other processes call this, with the options that the leader's model was built from.
 * Those have no range and no filter. `name` is used in errors. */
bool index_assist(Group *group, const ModelOptions *options, const char *name,
                  const Progress *progress, Error *error);

#endif
