/* Matches collective calls. MPI makes the members of a communicator call its collectives in the
 * same order, so the k-th call of each member belongs to one instance. A communicator and that
 * ordinal identify the instance. Calls may come in any order that keeps the order of each rank's
 * own. */
#ifndef SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_MATCHER_H
#define SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_MATCHER_H

#include "base/map.h"
#include "trace/info.h"

/* The number of calls so far, by communicator and rank. Zeroed, it is ready; map_free frees it. */
typedef Map CollectiveMatcher;

/* Takes a rank's next call on a communicator, and gives the ordinal of its instance, from 0. */
bool collective_matcher_add(CollectiveMatcher *matcher, uint32_t comm, Rank rank, uint32_t *ordinal,
                            Error *error);

/* A number that identifies an instance, and sorts by communicator and then by ordinal. */
static inline uint64_t collective_instance_key(uint32_t comm, uint32_t ordinal) {
    return (uint64_t)comm << 32 | ordinal;
}

/* The number of calls in a complete instance; 0 if the communicator's members are unknown. */
uint32_t collective_member_count(const TraceInfo *info, uint32_t comm);

#endif
