/* Merges files with a group of threads that stand for processes. */
#ifndef SEECUBE_TESTS_MERGE_GROUP_MERGE_H
#define SEECUBE_TESTS_MERGE_GROUP_MERGE_H

#include "base/group/group.h"

typedef struct {
    const char *input, *description;
    uint64_t first_number;
    int descriptor; /* set while it runs */
} GroupMerge;

/* Returns the bytes of the file, which are NULL if the merge fails. */
Parcel group_merge_run(uint32_t processes, GroupMerge merge, Error *error);

/* Checks that so many processes write what one does. Returns the findings, a line each. */
const char *group_merge_check(GroupMerge merge, uint32_t processes);

#endif
