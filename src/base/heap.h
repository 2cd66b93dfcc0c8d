/* A priority queue of small numbers whose keys can change: an indexed binary heap. An EventQueue
 * is faster, but cannot move an entry once it has been added. */
#ifndef SEECUBE_BASE_HEAP_H
#define SEECUBE_BASE_HEAP_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t key;
    uint32_t item;
} HeapEntry;

/* Zeroed, it is empty and ready. The first entry has the least key. */
typedef struct {
    HeapEntry *entries;
    uint32_t *positions; /* by item, for those in the heap */
    size_t count, capacity, position_capacity;
} Heap;

/* The item must not be in the heap yet. */
bool heap_add(Heap *heap, uint32_t item, int64_t key, Error *error);

/* The item must be in the heap. */
void heap_change_key(Heap *heap, uint32_t item, int64_t key);

/* The heap must not be empty. */
void heap_remove_first(Heap *heap);

void heap_free(Heap *heap);

#endif
