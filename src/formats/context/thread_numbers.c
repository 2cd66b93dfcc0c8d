#include "formats/context/thread_numbers.h"

static uint64_t slot_key(Rank rank, uint16_t number) {
    return (uint64_t)(uint32_t)rank << 16 | number;
}

bool thread_numbers_assign(ThreadNumbers *numbers, Rank rank, uint64_t id, uint16_t *number,
                           Error *error) {
    const uint64_t *known = map_find(&numbers->assigned, thread_key(rank, id));
    if (known) {
        *number = (uint16_t)*known;
        return true;
    }
    uint64_t *searched = map_insert(&numbers->searched, (uint32_t)rank, error);
    if (!searched)
        return false;
    *number = (uint16_t)id;
    while (*number == 0 || map_find(&numbers->taken, slot_key(rank, *number))) {
        *number = (uint16_t)(UINT16_MAX - *searched);
        if (*number == 0)
            return true;
        ++*searched;
    }
    return map_put(&numbers->taken, slot_key(rank, *number), id, error) &&
           map_put(&numbers->assigned, thread_key(rank, id), *number, error);
}

void thread_numbers_free(ThreadNumbers *numbers) {
    map_free(&numbers->assigned);
    map_free(&numbers->taken);
    map_free(&numbers->searched);
}
