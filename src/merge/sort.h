/* A stable radix sort of 16-byte records that start with a signed key. */
#ifndef SEECUBE_MERGE_SORT_H
#define SEECUBE_MERGE_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Any record of this size and with such a start may be cast to it. */
typedef struct __attribute__((may_alias)) {
    int64_t key;
    uint32_t first, second;
} SortItem;

/* `count` is below 2^32. `spare` has room for as many items, and is overwritten. */
void sort_items(SortItem *items, SortItem *spare, size_t count);

/* The same, but it returns whichever of the two the result is in. */
SortItem *sort_items_somewhere(SortItem *items, SortItem *spare, size_t count);

#endif
