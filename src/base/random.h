/* Seeded pseudo-random numbers that are the same on every machine. */
#ifndef SEECUBE_BASE_RANDOM_H
#define SEECUBE_BASE_RANDOM_H

#include "base/map.h"

/* Any state is a good seed: Random random = {7}; */
typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random) {
    random->state += UINT64_C(0xd1342543de82ef95);
    return map_mix(random->state);
}

/* In [0, limit). `limit` is not 0. */
static inline uint64_t random_below(Random *random, uint64_t limit) {
    return random_next(random) % limit;
}

/* In [0, 1). */
static inline double random_unit(Random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

#endif
