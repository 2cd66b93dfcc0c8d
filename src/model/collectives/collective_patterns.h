/* The patterns of messages from which collective algorithms are made. Each adds rounds to a list of
 * transfers. Members are numbered from the root. */
#ifndef SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_PATTERNS_H
#define SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_PATTERNS_H

#include "base/storage/scratch.h"
#include "model/collectives/collective_algorithm.h"
#include "network/placement.h"

typedef struct {
    uint64_t bytes;
    Rank source, destination;
    uint32_t round; /* a rank sends it once it has done its part in all earlier rounds */
} Transfer;

typedef struct {
    uint32_t size;     /* at least 2 */
    Rank *ranks;       /* by member */
    uint64_t *offsets; /* by member, and one more: where its block starts in the buffer */
    uint32_t *work;    /* room for 2 * size + 1 numbers */
    bool is_open_mpi;  /* the libraries fit other sizes to a power of two differently */
    bool is_summed;    /* long runs of rounds between the same pairs become one */
    Scratch *transfers;
    uint32_t round;
    Error *error;
    bool failed; /* after which nothing is added */
} Patterns;

/* What a message of a tree carries: the whole buffer, or the blocks of the members below it. Only
 * linear and binomial trees carry blocks. */
typedef enum { CARRY_BUFFER, CARRY_BLOCKS } Carry;

static inline uint64_t pattern_block(const Patterns *self, uint32_t member) {
    return self->offsets[member + 1] - self->offsets[member];
}

/* Adds a message between ranks to the current round. */
void pattern_add(Patterns *self, Rank source, Rank destination, uint64_t bytes);

void pattern_tree(Patterns *self, Algorithm shape, bool outward, Carry carry);

/* These pass the whole buffer: to all by recursive doubling; to the members 1, 2, 4... further on,
 * with or without wrapping around; and between the members that differ in each bit. */
void pattern_doubling(Patterns *self);
void pattern_dissemination(Patterns *self, bool wraps);
void pattern_doubling_scan(Patterns *self);

/* A reduce-scatter by halving, then an allgather by doubling or a gather to the root. `root` is
 * UINT32_MAX for the former. Here members are in the communicator's order. */
void pattern_rabenseifner(Patterns *self, uint32_t root);

/* ALGORITHM_DOUBLING, _BRUCK, _NEIGHBOR or _RING. */
void pattern_allgather(Patterns *self, Algorithm algorithm);

/* ALGORITHM_HALVING, _BUTTERFLY or _RING. */
void pattern_reduce_scatter(Patterns *self, Algorithm algorithm);

/* Here a member's block is what it has for each other member. */
void pattern_bruck_alltoall(Patterns *self);

/* In a direct exchange, each member sends to each other once, in size - 1 rounds. The message is
 * the sender's block, or the receiver's. */
static inline bool pattern_exchange_pairs_off(const Patterns *self) {
    return (self->size & (self->size - 1)) == 0 && !self->is_open_mpi;
}

static inline Transfer pattern_exchange_transfer(const Patterns *self, bool receivers_block,
                                                 uint32_t round, uint32_t member) {
    uint32_t size = self->size, to = member + round + 1;
    if (pattern_exchange_pairs_off(self))
        to = member ^ (round + 1);
    to -= to >= size ? size : 0;
    return (Transfer){pattern_block(self, receivers_block ? to : member), self->ranks[member],
                      self->ranks[to], round};
}

/* The member whose message goes to the member `to` in that round. */
static inline uint32_t pattern_exchange_sender(const Patterns *self, uint32_t round, uint32_t to) {
    if (pattern_exchange_pairs_off(self))
        return to ^ (round + 1);
    return to > round ? to - round - 1 : to + self->size - round - 1;
}

void pattern_exchange(Patterns *self, bool receivers_block);

/* How many rounds a summed pattern keeps, about. */
enum { SUMMED_ROUNDS = 16 };

#endif
