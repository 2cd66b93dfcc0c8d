#include "base/scratch.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *scratch_folder(void) {
    const char *folder = getenv("TMPDIR");
    if (folder && folder[0])
        return folder;
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

int scratch_open_file(Error *error) {
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/seecube-XXXXXX", scratch_folder());
    int descriptor = mkstemp(path);
    if (descriptor < 0) {
        error_set_system(error, scratch_folder(), "make a working file (TMPDIR sets where)");
        return -1;
    }
    unlink(path);
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return descriptor;
}

/* Reserves the part of the file from `reserved` on, and maps all of it. */
static void *map_reserved(int descriptor, size_t reserved, size_t capacity, Error *error) {
    do
        errno = posix_fallocate(descriptor, (off_t)reserved, (off_t)(capacity - reserved));
    while (errno == EINTR);
    void *bytes = errno == 0
                      ? mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                      : MAP_FAILED;
    if (bytes != MAP_FAILED)
        return bytes;
    error_set_system(error, scratch_folder(), "grow a working file (TMPDIR sets where)");
    return NULL;
}

static bool grow_mapped(Scratch *scratch, size_t capacity, Error *error) {
    void *bytes = map_reserved(scratch->descriptor, scratch->capacity, capacity, error);
    if (!bytes)
        return false;
    munmap(scratch->bytes, scratch->capacity);
    scratch->bytes = bytes;
    scratch->capacity = capacity;
    return true;
}

static bool move_to_file(Scratch *scratch, size_t capacity, Error *error) {
    int descriptor = scratch_open_file(error);
    if (descriptor < 0)
        return false;
    void *bytes =
        output_write_at(descriptor, scratch_folder(), scratch->bytes, scratch->size, 0, error)
            ? map_reserved(descriptor, 0, capacity, error)
            : NULL;
    if (!bytes) {
        close(descriptor);
        return false;
    }
    free(scratch->bytes);
    scratch->bytes = bytes;
    scratch->capacity = capacity;
    scratch->mapped = true;
    scratch->descriptor = descriptor;
    return true;
}

static bool reserve(Scratch *scratch, size_t size, Error *error) {
    if (size <= scratch->capacity)
        return true;
    if (size > PTRDIFF_MAX / 2)
        return FAIL(error, "%s of working space is too much", number_bytes((double)size).text);
    if (!scratch->mapped &&
        size <= (scratch->heap_limit ? scratch->heap_limit : SCRATCH_HEAP_LIMIT))
        return memory_grow(&scratch->bytes, &scratch->capacity, size, 1, error);
    size_t capacity = GREATER(size, scratch->capacity * 2);
    return scratch->mapped ? grow_mapped(scratch, capacity, error)
                           : move_to_file(scratch, capacity, error);
}

bool scratch_resize(Scratch *scratch, size_t size, Error *error) {
    if (!scratch->bytes && size > 0 &&
        size <= (scratch->heap_limit ? scratch->heap_limit : SCRATCH_HEAP_LIMIT)) {
        /* Fresh pages from the system are zero already, and cost nothing until they are used. */
        scratch->bytes = memory_new(size, 1, error);
        scratch->size = scratch->capacity = scratch->bytes ? size : 0;
        return scratch->bytes != NULL;
    }
    if (!reserve(scratch, size, error))
        return false;
    if (!scratch->mapped && scratch->bytes && size > scratch->size)
        memset((char *)scratch->bytes + scratch->size, 0, size - scratch->size);
    scratch->size = size;
    return true;
}

bool scratch_append(Scratch *scratch, const void *bytes, size_t size, Error *error) {
    if (size == 0)
        return true;
    if (!reserve(scratch, scratch->size + size, error))
        return false;
    /* A large write() fills the page cache for far less than a fault on each page of the map. */
    if (scratch->mapped && size >= 16384) {
        if (!output_write_at(scratch->descriptor, scratch_folder(), bytes, size, scratch->size,
                             error))
            return false;
    } else {
        memcpy((char *)scratch->bytes + scratch->size, bytes, size);
    }
    scratch->size += size;
    return true;
}

void scratch_free(Scratch *scratch) {
    if (scratch->mapped) {
        munmap(scratch->bytes, scratch->capacity);
        close(scratch->descriptor);
    } else {
        free(scratch->bytes);
    }
    *scratch = (Scratch){.heap_limit = scratch->heap_limit};
}

bool scratch_view(const Scratch *scratch, ScratchView *view, Error *error) {
    *view = (ScratchView){0};
    if (scratch->size == 0)
        return true;
    void *bytes = mmap(NULL, scratch->size, PROT_READ, MAP_SHARED, scratch->descriptor, 0);
    if (bytes == MAP_FAILED)
        return FAIL_SYSTEM(error, scratch_folder(), "map a working file");
    *view = (ScratchView){bytes, scratch->size};
    return true;
}

void scratch_view_close(ScratchView *view) {
    if (view->bytes)
        munmap((void *)view->bytes, view->size);
    *view = (ScratchView){0};
}
