/* A hash table whose keys are pairs of words. Unlike base/map.h it needs no other file, so that it
 * can run inside other people's programs. */
#ifndef SEECUBE_COLLECTOR_PAIR_MAP_H
#define SEECUBE_COLLECTOR_PAIR_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t first, second;
    uint64_t value; /* 0 in a free slot */
} PairSlot;

/* Zeroed, it is empty and ready. */
typedef struct {
    PairSlot *slots;
    size_t capacity, count;
} PairMap;

/* 0 if the key is not there. */
uint64_t pair_map_get(const PairMap *map, uint64_t first, uint64_t second);

/* A value of 0 removes the key. False if memory ran out. */
bool pair_map_set(PairMap *map, uint64_t first, uint64_t second, uint64_t value);

/* Leaves it empty and ready. */
void pair_map_free(PairMap *map);

#endif
