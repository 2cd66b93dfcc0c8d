/* Gives all processes the same facts about the trace once they have read their shares: the ranks,
 * flags, counts, names and communicators. */
#ifndef SEECUBE_MERGE_PASSES_UNIFY_H
#define SEECUBE_MERGE_PASSES_UNIFY_H

#include "merge/streams.h"
#include "trace/info.h"

/* Readers number names differently from run to run, and from process to process. The merged trace
 * numbers them in byte order. It owns both arrays. */
typedef struct {
    NameId *merged; /* by this process's number */
    NameId *own;    /* by the merged trace's */
} NameNumbers;

/* Names keep their numbers in `info`, which gains those of the other processes. */
bool unify_info(Group *group, TraceInfo *info, RecordCounts *counts, NameNumbers *names,
                Error *error);

/* Changes `info` to the merged trace's numbers, and drops what it says of ranks that the trace
 * lacks. */
bool unify_finish(const NameNumbers *names, TraceInfo *info, Error *error);

void name_numbers_free(NameNumbers *names);

#endif
