/* Gives each of a rank's threads a number of its own that fits an event, whatever its id. */
#ifndef SEECUBE_FORMATS_CONTEXT_THREAD_NUMBERS_H
#define SEECUBE_FORMATS_CONTEXT_THREAD_NUMBERS_H

#include "base/map.h"
#include "trace/event.h"

/* Zeroed, it is empty and ready. */
typedef struct {
    Map assigned; /* thread_key -> its number */
    Map taken;    /* by rank and number */
    Map searched; /* rank -> how many of its highest numbers are known to be taken */
} ThreadNumbers;

static inline uint64_t thread_key(Rank rank, uint64_t id) {
    return map_mix(id) + (uint32_t)rank;
}

/* `id` is not 0, which is always number 0. The number is the id modulo 65,536 unless another thread
 * has that, and then the highest that is free. It is 0 if none is. */
bool thread_numbers_assign(ThreadNumbers *numbers, Rank rank, uint64_t id, uint16_t *number,
                           Error *error);
void thread_numbers_free(ThreadNumbers *numbers);

#endif
