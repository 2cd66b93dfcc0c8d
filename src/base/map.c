#include "base/map.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* The slot that holds a key, or the free one where it belongs. */
static MapEntry *slot_for(const Map *map, uint64_t key) {
    if (key == 0)
        return &map->entries[map->capacity];
    size_t mask = map->capacity - 1;
    size_t i = (size_t)map_mix(key) & mask;
    while (map->entries[i].key != key && map->entries[i].key != 0)
        i = (i + 1) & mask;
    return &map->entries[i];
}

static bool is_taken(const Map *map, const MapEntry *slot, uint64_t key) {
    return key == 0 ? map->has_zero : slot->key != 0;
}

static bool holds(const Map *map, uint64_t key) {
    return map->count > 0 && is_taken(map, slot_for(map, key), key);
}

uint64_t *map_find(const Map *map, uint64_t key) {
    if (map->count == 0)
        return NULL;
    MapEntry *slot = slot_for(map, key);
    return is_taken(map, slot, key) ? &slot->value : NULL;
}

static bool grow(Map *map, Error *error) {
    Map larger = *map;
    larger.capacity = map->capacity ? map->capacity * 2 : 8;
    larger.entries = memory_new(larger.capacity + 1, sizeof *larger.entries, error);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key != 0)
            *slot_for(&larger, map->entries[i].key) = map->entries[i];
    if (map->has_zero)
        larger.entries[larger.capacity] = map->entries[map->capacity];
    free(map->entries);
    *map = larger;
    return true;
}

uint64_t *map_insert(Map *map, uint64_t key, Error *error) {
    if (map->count >= map->capacity / 2 && !holds(map, key) && !grow(map, error))
        return NULL;
    MapEntry *slot = slot_for(map, key);
    if (!is_taken(map, slot, key)) {
        *slot = (MapEntry){key, 0};
        map->count++;
        map->has_zero |= key == 0;
    }
    return &slot->value;
}

bool map_put(Map *map, uint64_t key, uint64_t value, Error *error) {
    uint64_t *slot = map_insert(map, key, error);
    if (slot)
        *slot = value;
    return slot != NULL;
}

/* Moves later entries back over a freed slot, so that no search stops short of them. */
static void close_gap(Map *map, size_t gap) {
    size_t mask = map->capacity - 1;
    for (size_t i = (gap + 1) & mask; map->entries[i].key != 0; i = (i + 1) & mask) {
        size_t home = (size_t)map_mix(map->entries[i].key) & mask;
        if (((i - home) & mask) >= ((i - gap) & mask)) {
            map->entries[gap] = map->entries[i];
            gap = i;
        }
    }
    map->entries[gap].key = 0;
}

bool map_remove(Map *map, uint64_t key, uint64_t *value) {
    if (map->count == 0)
        return false;
    MapEntry *slot = slot_for(map, key);
    if (!is_taken(map, slot, key))
        return false;
    if (value)
        *value = slot->value;
    map->count--;
    if (key == 0)
        map->has_zero = false;
    else
        close_gap(map, (size_t)(slot - map->entries));
    return true;
}

bool map_next(const Map *map, size_t *position, MapEntry *entry) {
    while (map->count > 0 && *position <= map->capacity) {
        size_t i = (*position)++;
        if (i == map->capacity ? map->has_zero : map->entries[i].key != 0) {
            *entry = map->entries[i];
            return true;
        }
    }
    return false;
}

void map_clear(Map *map) {
    if (map->count > 0)
        memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
    map->has_zero = false;
}

void map_free(Map *map) {
    free(map->entries);
    *map = (Map){0};
}
