/* A group whose processes are threads, so that tests can try many sizes quickly. */
#ifndef SEECUBE_TESTS_MERGE_THREAD_GROUP_H
#define SEECUBE_TESTS_MERGE_THREAD_GROUP_H

#include "base/group/group.h"

enum { THREAD_GROUP_MOST = 8 };

typedef bool (*GroupWork)(void *context, Group *group, Error *error);

/* Runs `work` in each member, which must not use cmocka's assertions. It checks that all have the
 * same outcome, and returns it. */
bool thread_group_run(uint32_t size, GroupWork work, void *context, Error *error);

#endif
