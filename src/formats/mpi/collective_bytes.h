/* Converts the sizes that a tracer records for one rank's collective call to the `bytes` of its
 * state, which for a communicator of n members are:
 *
 *   bcast, reduce, allreduce, scan   the buffer
 *   gather, allgather                the rank's own block
 *   scatter                          all n blocks at the root, and elsewhere the rank's own
 *   alltoall, reduce_scatter         all n blocks that the rank puts in, its own included
 *
 * MPI_IN_PLACE makes no difference. Where a tracer has only the sum of unequal blocks, the rank's
 * own is taken to be their mean. */
#ifndef SEECUBE_FORMATS_MPI_COLLECTIVE_BYTES_H
#define SEECUBE_FORMATS_MPI_COLLECTIVE_BYTES_H

#include "base/map.h"
#include "trace/collective.h"
#include "trace/names.h"

typedef struct {
    CollectiveKind kind; /* of the blocking form */
    bool is_irregular;   /* a v or w form */
    bool is_root;
    uint32_t members;        /* 0 if unknown; the sizes then stay as recorded */
    uint64_t sent, received; /* as the tracer counts them */
} RecordedCollective;

/* For a tracer whose convention is not known. */
uint64_t collective_bytes_as_recorded(const RecordedCollective *call);

/* TAU has a single counter, which goes in `sent`. `is_root` is not used. */
uint64_t collective_bytes_of_tau(const RecordedCollective *call);

uint64_t collective_bytes_of_extrae(const RecordedCollective *call);
uint64_t collective_bytes_of_eztrace(const RecordedCollective *call);

/* Score-P does not record whether a call was in place, and some sizes fit both cases. This holds
 * what one rank's earlier calls have shown. Zeroed, it is empty and ready. */
typedef struct {
    Map blocks;   /* the block sizes of calls that were not ambiguous */
    Map in_place; /* by calling function and operation: whether the last such call was in place */
} InPlaceHistory;

typedef struct {
    uint64_t bytes;
    bool is_guess; /* the sizes fit both cases, and the history does not decide */
} ScorePBytes;

bool collective_bytes_of_score_p(const RecordedCollective *call, NameId caller,
                                 InPlaceHistory *history, ScorePBytes *result, Error *error);

/* Leaves it empty and ready. */
void in_place_history_free(InPlaceHistory *history);

#endif
