/* What a collective operation does, judged by its name. */
#ifndef SEECUBE_TRACE_COLLECTIVE_H
#define SEECUBE_TRACE_COLLECTIVE_H

#include "base/span.h"

typedef enum {
    COLLECTIVE_UNKNOWN,
    COLLECTIVE_BARRIER,
    COLLECTIVE_BROADCAST,
    COLLECTIVE_SCATTER,
    COLLECTIVE_REDUCE,
    COLLECTIVE_GATHER,
    COLLECTIVE_ALLREDUCE,
    COLLECTIVE_ALLGATHER,
    COLLECTIVE_ALLTOALL,
    COLLECTIVE_REDUCE_SCATTER,
    COLLECTIVE_SCAN,
} CollectiveKind;

static inline bool collective_has_root(CollectiveKind kind) {
    return kind == COLLECTIVE_BROADCAST || kind == COLLECTIVE_SCATTER ||
           kind == COLLECTIVE_REDUCE || kind == COLLECTIVE_GATHER;
}

/* Takes "bcast", "broadcast", "MPI_Bcast", "PMPI_Gatherv" and the like, in any letter case.
 * Non-blocking and neighbourhood forms are unknown: the times of their calls do not constrain one
 * another. */
CollectiveKind collective_kind(Span name);

/* Whether the name is one of the v and w forms, in which some pairs may exchange nothing. */
bool collective_is_irregular(Span name);

#endif
