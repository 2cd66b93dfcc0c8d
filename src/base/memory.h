/* Heap allocation that checks for overflow and reports exhaustion as an error.
 * Everything from here is released with free(). */
#ifndef SEECUBE_BASE_MEMORY_H
#define SEECUBE_BASE_MEMORY_H

#include "base/error.h"

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed room for `count` items. Never NULL on success, even for none. */
void *memory_new(size_t count, size_t item_size, Error *error);

/* The same for one item whose type is aligned to a cache line. */
void *memory_new_aligned(size_t size, Error *error);

/* A terminated copy of `length` bytes of text. */
char *memory_copy_text(const char *text, size_t length, Error *error);

/* Frees `*slot` and stores a copy of `text` there (NULL stays NULL). Unchanged on failure. */
bool memory_replace_text(char **slot, const char *text, Error *error);

/* Reallocates the array whose pointer is at `pointer_address` to hold at least `needed` items.
 * New items are not zeroed. Unchanged on failure. Use it through ARRAY_RESERVE. */
bool memory_grow(void *pointer_address, size_t *capacity, size_t needed, size_t item_size,
                 Error *error);

/* Makes room for `needed` items in `items`, a pointer with a size_t `capacity` beside it. */
#define ARRAY_RESERVE(items, capacity, needed, error)                                              \
    (((items) && (needed) <= (capacity)) ||                                                        \
     memory_grow(&(items), &(capacity), needed, sizeof *(items), error))

#endif
