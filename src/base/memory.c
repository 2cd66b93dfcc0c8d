#include "base/memory.h"

#include "base/minmax.h"

#include <stdlib.h>
#include <string.h>

static void set_out_of_memory(size_t count, size_t item_size, Error *error) {
    error_set(error, ERROR_FAILURE, "out of memory (%.1f MiB more wanted)",
              (double)count * (double)item_size / (1 << 20));
}

static bool fits(size_t count, size_t item_size) {
    return count <= PTRDIFF_MAX / GREATER(item_size, 1);
}

void *memory_new(size_t count, size_t item_size, Error *error) {
    void *room = fits(count, item_size) ? calloc(GREATER(count, 1), GREATER(item_size, 1)) : NULL;
    if (!room)
        set_out_of_memory(count, item_size, error);
    return room;
}

void *memory_new_aligned(size_t size, Error *error) {
    enum { CACHE_LINE = 64 };
    void *room = aligned_alloc(CACHE_LINE, size);
    if (!room)
        set_out_of_memory(1, size, error);
    return room ? memset(room, 0, size) : NULL;
}

char *memory_copy_text(const char *text, size_t length, Error *error) {
    char *copy = memory_new(length + 1, 1, error);
    if (copy && length > 0)
        memcpy(copy, text, length);
    return copy;
}

bool memory_replace_text(char **slot, const char *text, Error *error) {
    char *copy = text ? memory_copy_text(text, strlen(text), error) : NULL;
    if (text && !copy)
        return false;
    free(*slot);
    *slot = copy;
    return true;
}

bool memory_grow(void *pointer_address, size_t *capacity, size_t needed, size_t item_size,
                 Error *error) {
    size_t count = GREATER(GREATER(needed, 4), *capacity + *capacity / 2);
    void *items = NULL;
    memcpy(&items, pointer_address, sizeof items);
    items = fits(count, item_size) ? realloc(items, count * item_size) : NULL;
    if (!items) {
        set_out_of_memory(count, item_size, error);
        return false;
    }
    memcpy(pointer_address, &items, sizeof items);
    *capacity = count;
    return true;
}
