/* A hash table from 64-bit keys to 64-bit values, with open addressing. */
#ifndef SEECUBE_BASE_MAP_H
#define SEECUBE_BASE_MAP_H

#include "base/error.h"

#include <stddef.h>

typedef struct {
    uint64_t key, value;
} MapEntry;

/* Zeroed, it is empty and ready. Any key is allowed. */
typedef struct {
    MapEntry *entries; /* `capacity` slots where key 0 means free, then one slot for key 0 */
    size_t capacity;   /* 0 or a power of two */
    size_t count;
    bool has_zero;
} Map;

/* The key's value, or NULL. Pointers into a map are valid until it next gains or loses a key. */
uint64_t *map_find(const Map *map, uint64_t key);

/* The key's value, which is 0 if the key is new. NULL on failure. */
uint64_t *map_insert(Map *map, uint64_t key, Error *error);
bool map_put(Map *map, uint64_t key, uint64_t value, Error *error);

/* Whether the key was there. `value` may be NULL. */
bool map_remove(Map *map, uint64_t key, uint64_t *value);

/* Visits every entry, in no useful order. Start with `*position` at 0. */
bool map_next(const Map *map, size_t *position, MapEntry *entry);

void map_clear(Map *map);
void map_free(Map *map);

/* Scatters the bits of a number, one to one. */
static inline uint64_t map_mix(uint64_t key) {
    key = (key ^ (key >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
    key = (key ^ (key >> 29)) * UINT64_C(0xbf58476d1ce4e5b9);
    return key ^ (key >> 32);
}

#endif
