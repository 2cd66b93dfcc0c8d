#include "pair_map.h"

#include <stdlib.h>

static size_t home_of(const PairMap *map, uint64_t first, uint64_t second) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = first * odd + second;
    return (size_t)((mixed ^ mixed >> 32) * odd >> 32) & (map->capacity - 1);
}

/* The key's slot, or the free one where it belongs. */
static PairSlot *slot_of(const PairMap *map, uint64_t first, uint64_t second) {
    for (size_t at = home_of(map, first, second);; at = (at + 1) & (map->capacity - 1)) {
        PairSlot *slot = &map->slots[at];
        if (!slot->value || (slot->first == first && slot->second == second))
            return slot;
    }
}

uint64_t pair_map_get(const PairMap *map, uint64_t first, uint64_t second) {
    return map->count ? slot_of(map, first, second)->value : 0;
}

static bool grow(PairMap *map) {
    PairMap grown = {NULL, map->capacity ? 2 * map->capacity : 64, map->count};
    if (!(grown.slots = calloc(grown.capacity, sizeof *grown.slots)))
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            *slot_of(&grown, map->slots[i].first, map->slots[i].second) = map->slots[i];
    free(map->slots);
    *map = grown;
    return true;
}

/* The keys that follow the emptied slot are placed again, so that no search stops short. */
static void empty_slot(PairMap *map, PairSlot *slot) {
    slot->value = 0;
    map->count--;
    size_t mask = map->capacity - 1;
    for (size_t at = (size_t)(slot - map->slots + 1) & mask; map->slots[at].value;
         at = (at + 1) & mask) {
        PairSlot moved = map->slots[at];
        map->slots[at].value = 0;
        *slot_of(map, moved.first, moved.second) = moved;
    }
}

bool pair_map_set(PairMap *map, uint64_t first, uint64_t second, uint64_t value) {
    if (2 * map->count >= map->capacity && !grow(map))
        return false;
    PairSlot *slot = slot_of(map, first, second);
    if (value) {
        map->count += !slot->value;
        *slot = (PairSlot){first, second, value};
    } else if (slot->value) {
        empty_slot(map, slot);
    }
    return true;
}

void pair_map_free(PairMap *map) {
    free(map->slots);
    *map = (PairMap){0};
}
