/* Maps the ids of a rank's threads, which may have 64 bits, to the distinct 16-bit numbers that
 * events carry. */
#ifndef SEECUBE_FORMATS_CONTEXT_THREAD_NUMBERS_H
#define SEECUBE_FORMATS_CONTEXT_THREAD_NUMBERS_H

#include "base/map.h"
#include "trace/event.h"

/* Zeroed, it is empty and ready. */
typedef struct {
    Map assigned; /* thread_key -> its number */
    Map taken;    /* rank and number -> its id */
    Map searched; /* rank -> how many of its highest numbers are known to be taken */
} ThreadNumbers;

static inline uint64_t thread_key(Rank rank, uint64_t id) {
    return map_mix(id) + (uint32_t)rank;
}

/* `id` must not be 0, whose number is always 0. The number is the id modulo 65,536 or, if another
 * thread has that, the highest free number. It is 0 if none is free. */
bool thread_numbers_assign(ThreadNumbers *numbers, Rank rank, uint64_t id, uint16_t *number,
                           Error *error);
void thread_numbers_free(ThreadNumbers *numbers);

#endif
