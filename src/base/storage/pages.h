/* Arrays that may be far larger than the caches, such as those by channel or by message. */
#ifndef SEECUBE_BASE_STORAGE_PAGES_H
#define SEECUBE_BASE_STORAGE_PAGES_H

#include "base/memory.h"

/* As memory_new, for an array of which about `uses` items will be written. Where that is few, the
 * rest costs nothing. Where it is many, huge pages spare most page faults and TLB misses. */
void *pages_new(size_t count, size_t item_size, uint64_t uses, Error *error);

/* Drops the pages of a shared map of a file from memory. They are read again when needed. */
void pages_release(const void *map, size_t size);

/* Gives freed heap back to the system, so that it is no longer resident. */
void pages_trim_heap(void);

/* Prefetches an item, which may lie across two cache lines. */
#define PREFETCH_ITEM(item)                                                                        \
    (__builtin_prefetch(item), __builtin_prefetch((const char *)((item) + 1) - 1))

/* For bytes that are about to be written, and that another core may have read last. */
static inline void prefetch_for_writing(const void *at) {
#ifdef __x86_64__
    __asm__("prefetchw (%0)" : : "r"(at)); /* the builtin gives it only for a named processor */
#else
    __builtin_prefetch(at, 1);
#endif
}

#endif
