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
    COLLECTIVE_KIND_COUNT
} CollectiveKind;

typedef struct {
    CollectiveKind kind; /* of the blocking form; unknown for a neighbourhood one */
    bool irregular;      /* a v or w form */
    bool nonblocking;    /* or persistent */
    bool equal_blocks;   /* reduce_scatter_block */
} CollectiveForm;

static inline bool collective_has_root(CollectiveKind kind) {
    return kind == COLLECTIVE_BROADCAST || kind == COLLECTIVE_SCATTER ||
           kind == COLLECTIVE_REDUCE || kind == COLLECTIVE_GATHER;
}

/* Takes "bcast", "broadcast", "MPI_Bcast", "PMPI_Gatherv" and the like, in any letter case.
 * Non-blocking and neighbourhood forms are unknown: the times of their calls do not constrain one
 * another. */
CollectiveKind collective_kind(Span name);

/* The same for all forms, such as "MPI_Iallgatherv" and "MPI_Bcast_c". */
CollectiveForm collective_form(Span name);

/* Whether the call makes or frees a communicator or a window, or is a fence. Its members wait for
 * one another, but it moves none of the program's data. */
bool collective_is_management(Span name);

/* Whether the name is one of the v and w forms, in which some pairs may exchange nothing. */
bool collective_is_irregular(Span name);

#endif
