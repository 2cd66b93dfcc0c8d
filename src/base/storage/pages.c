#define _DEFAULT_SOURCE /* madvise */

#include "base/storage/pages.h"

#include <malloc.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, ITEMS_A_USE = 32 };

void *pages_new(size_t count, size_t item_size, uint64_t uses, Error *error) {
    char *items = memory_new(count, item_size, error);
    size_t size = count * item_size, skipped = (0 - (uintptr_t)items) % HUGE_PAGE;
    if (items && uses >= count / ITEMS_A_USE && size >= skipped + HUGE_PAGE) {
#ifdef MADV_HUGEPAGE
        madvise(items + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#endif
    }
    return items;
}

void pages_release(const void *map, size_t size) {
    madvise((void *)map, size, MADV_DONTNEED);
}

void pages_trim_heap(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
