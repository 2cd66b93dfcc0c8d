/* A group whose members are threads: as many in each process of a larger group. The same code then
 * shares its work among threads, among processes, or among both. */
#ifndef SEECUBE_BASE_GROUP_THREADS_H
#define SEECUBE_BASE_GROUP_THREADS_H

#include "base/group/group.h"

typedef bool (*MemberWork)(void *context, Group *members, Error *error);

/* Collective. Runs `work` on `threads` threads, the caller's first among them, and gives them all
 * one outcome. `threads` is the same in all processes and at most PARALLEL_MOST_WORKERS. Thread t
 * of process p is member p * threads + t. */
bool group_run_threads(Group *processes, uint32_t threads, MemberWork work, void *context,
                       Error *error);

#endif
