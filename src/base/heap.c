#include "base/heap.h"

#include "base/memory.h"

#include <stdlib.h>

static inline void put(Heap *heap, size_t position, HeapEntry entry) {
    heap->entries[position] = entry;
    heap->positions[entry.item] = (uint32_t)position;
}

static inline void sift_up(Heap *heap, size_t position, HeapEntry entry) {
    for (; position > 0 && heap->entries[(position - 1) / 2].key > entry.key;
         position = (position - 1) / 2)
        put(heap, position, heap->entries[(position - 1) / 2]);
    put(heap, position, entry);
}

/* Moves the gap at `position` down to a leaf, and the entry up from there. The way down then has
 * no branch that depends on the keys. */
static inline void refill(Heap *heap, size_t position, HeapEntry entry) {
    for (size_t child; (child = 2 * position + 1) < heap->count; position = child) {
        child += child + 1 < heap->count && heap->entries[child + 1].key < heap->entries[child].key;
        put(heap, position, heap->entries[child]);
    }
    sift_up(heap, position, entry);
}

bool heap_add(Heap *heap, uint32_t item, int64_t key, Error *error) {
    if (!ARRAY_RESERVE(heap->entries, heap->capacity, heap->count + 1, error) ||
        !ARRAY_RESERVE(heap->positions, heap->position_capacity, (size_t)item + 1, error))
        return false;
    sift_up(heap, heap->count++, (HeapEntry){key, item});
    return true;
}

void heap_change_key(Heap *heap, uint32_t item, int64_t key) {
    refill(heap, heap->positions[item], (HeapEntry){key, item});
}

void heap_remove_first(Heap *heap) {
    if (--heap->count > 0)
        refill(heap, 0, heap->entries[heap->count]);
}

void heap_free(Heap *heap) {
    free(heap->entries);
    free(heap->positions);
    *heap = (Heap){0};
}
