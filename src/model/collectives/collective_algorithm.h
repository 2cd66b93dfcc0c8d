/* The algorithms by which MPI libraries carry out collective operations. */
#ifndef SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_ALGORITHM_H
#define SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_ALGORITHM_H

#include "trace/collective.h"

typedef enum {
    ALGORITHM_AUTO,
    ALGORITHM_LINEAR,   /* straight to or from the root, or through member 0 if there is none */
    ALGORITHM_PAIRWISE, /* each member straight to each other */
    ALGORITHM_CHAIN,
    ALGORITHM_BINARY,
    ALGORITHM_BINOMIAL,            /* the root's longest step comes first */
    ALGORITHM_BINOMIAL_NEAR_FIRST, /* its shortest step comes first */
    ALGORITHM_KNOMIAL,             /* of radix 4 */
    ALGORITHM_SCATTER_DOUBLING,
    ALGORITHM_SCATTER_RING,
    ALGORITHM_DOUBLING,
    ALGORITHM_HALVING,
    ALGORITHM_BUTTERFLY,
    ALGORITHM_RABENSEIFNER,
    ALGORITHM_RING,
    ALGORITHM_BRUCK,
    ALGORITHM_NEIGHBOR,
    ALGORITHM_COMPOSED, /* a reduce or gather to member 0, then a broadcast or scatter */
    ALGORITHM_COUNT
} Algorithm;

/* The largest power of two that is not above `members`, which is not 0. */
static inline uint32_t collective_core(uint32_t members) {
    return 1U << (31 - __builtin_clz(members));
}

/* Whether a buffer has an element for each member that takes part in recursive halving. A trace
 * has no datatypes, so an element is taken to be 8 bytes. */
static inline bool collective_can_halve(uint32_t members, uint64_t bytes) {
    return bytes / 8 >= collective_core(members);
}

#endif
