#define _GNU_SOURCE /* fallocate */

#include "base/storage/scratch.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "base/span.h"
#include "base/storage/output.h"
#include "base/storage/pages.h"
#include "base/task.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A file grows by a small share of its size, as all that it reserves is taken from the disk. Each
 * step also drops its pages from memory. */
enum { GROWTH_PART = 32, LEAST_GROWTH = 2 << 20, MOST_GROWTH = 64 << 20 };

const char *scratch_folder(void) {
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

static bool write_file(int descriptor, size_t offset, const char *bytes, size_t size,
                       Error *error) {
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = LESSER(size - done, SCRATCH_UNIT - (offset + done) % SCRATCH_UNIT);
        if (!output_write_at(descriptor, scratch_folder(), bytes + done, piece, offset + done,
                             error))
            return false;
    }
    return true;
}

/* Reserves the part of the file from `reserved` on, and maps all of it. */
static void *map_reserved(int descriptor, size_t reserved, size_t capacity, Error *error) {
    do
        errno = reserved == capacity
                    ? (ftruncate(descriptor, (off_t)capacity) == 0 ? 0 : errno)
                    : posix_fallocate(descriptor, (off_t)reserved, (off_t)(capacity - reserved));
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

static bool move_to_file(Scratch *scratch, size_t capacity, bool sparse, Error *error) {
    int descriptor = scratch_open_file(error);
    if (descriptor < 0)
        return false;
    void *bytes = write_file(descriptor, 0, scratch->bytes, scratch->size, error)
                      ? map_reserved(descriptor, sparse ? capacity : 0, capacity, error)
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

static bool fits_heap(const Scratch *scratch, size_t size) {
    return size <= (scratch->heap_limit ? scratch->heap_limit : SCRATCH_HEAP_LIMIT);
}

static bool reserve(Scratch *scratch, size_t size, Error *error) {
    if (size <= scratch->capacity)
        return true;
    if (size > PTRDIFF_MAX / 2)
        return FAIL(error, "%zu bytes of working space is too much", size);
    if (!scratch->mapped && fits_heap(scratch, size))
        return memory_grow(&scratch->bytes, &scratch->capacity, size, 1, error);
    size_t growth = CLAMPED(scratch->capacity / GROWTH_PART, LEAST_GROWTH, MOST_GROWTH);
    size_t capacity = GREATER(size, scratch->capacity + growth);
    return scratch->mapped ? grow_mapped(scratch, capacity, error)
                           : move_to_file(scratch, capacity, false, error);
}

/* Fresh pages from the system are zero already, and cost nothing until they are used. */
static bool start_on_heap(Scratch *scratch, size_t size, uint64_t uses, Error *error) {
    scratch->bytes = pages_new(size, 1, uses, error);
    scratch->size = scratch->capacity = scratch->bytes ? size : 0;
    return scratch->bytes != NULL;
}

bool scratch_resize(Scratch *scratch, size_t size, Error *error) {
    if (!scratch->bytes && size > 0 && fits_heap(scratch, size))
        return start_on_heap(scratch, size, 0, error);
    if (!reserve(scratch, size, error))
        return false;
    if (!scratch->mapped && scratch->bytes && size > scratch->size)
        memset((char *)scratch->bytes + scratch->size, 0, size - scratch->size);
    scratch->size = size;
    return true;
}

bool scratch_prepare(Scratch *scratch, size_t size, Error *error) {
    if (!scratch->bytes && size > 0 && fits_heap(scratch, size))
        return start_on_heap(scratch, size, size, error);
    if (!scratch_resize(scratch, size, error))
        return false;
    if (!scratch->mapped)
        return true;
    char *zeros = memory_new(SCRATCH_UNIT, 1, error);
    bool ok = zeros != NULL;
    for (size_t done = 0; done < size && ok; done += SCRATCH_UNIT)
        ok = write_file(scratch->descriptor, done, zeros, LESSER(size - done, SCRATCH_UNIT), error);
    free(zeros);
    return ok;
}

bool scratch_start_sparse(Scratch *scratch, size_t size, Error *error) {
    if (fits_heap(scratch, size))
        return scratch_resize(scratch, size, error);
    scratch->sparse = move_to_file(scratch, size, true, error);
    scratch->size = scratch->sparse ? size : 0;
    return scratch->sparse;
}

void *scratch_extend(Scratch *scratch, size_t size, Error *error) {
    if (!reserve(scratch, GREATER(scratch->size + size, 1), error))
        return NULL;
    scratch->size += size;
    return (char *)scratch->bytes + scratch->size - size;
}

void scratch_discard(const Scratch *scratch, size_t offset, size_t size) {
    if (scratch->mapped && size > 0)
        fallocate(scratch->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                  (off_t)size);
}

bool scratch_read(const Scratch *scratch, size_t offset, void *bytes, size_t size, Error *error) {
    if (!scratch->mapped && size > 0)
        memcpy(bytes, (const char *)scratch->bytes + offset, size);
    for (size_t done = 0; scratch->mapped && done < size;) {
        errno = EIO;
        ssize_t got =
            pread(scratch->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got <= 0 && errno != EINTR)
            return FAIL_SYSTEM(error, scratch_folder(), "read a working file");
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool scratch_write(const Scratch *scratch, size_t offset, const void *bytes, size_t size,
                   Error *error) {
    /* A large write() fills the page cache for far less than a fault on each page of the map. */
    if (scratch->mapped && (size >= 16384 || scratch->sparse))
        return write_file(scratch->descriptor, offset, bytes, size, error);
    if (size > 0)
        memcpy((char *)scratch->bytes + offset, bytes, size);
    return true;
}

bool scratch_append(Scratch *scratch, const void *bytes, size_t size, Error *error) {
    if (!reserve(scratch, scratch->size + size, error) ||
        !scratch_write(scratch, scratch->size, bytes, size, error))
        return false;
    scratch->size += size;
    return true;
}

void scratch_release(const Scratch *scratch) {
    if (scratch->mapped)
        pages_release(scratch->bytes, scratch->capacity);
}

void scratch_release_before(const Scratch *scratch, size_t offset) {
    size_t end = offset / SCRATCH_UNIT * SCRATCH_UNIT, size = LESSER(end, 2 * (size_t)SCRATCH_UNIT);
    if (scratch->mapped)
        pages_release((char *)scratch->bytes + end - size, size);
}

/* Given both hints, Linux reads ahead at a fault but not in the background, where the units grow.
 */
void scratch_advise(const Scratch *scratch, bool small_units) {
    if (!scratch->mapped)
        return;
    posix_madvise(scratch->bytes, scratch->capacity,
                  small_units ? POSIX_MADV_SEQUENTIAL : POSIX_MADV_NORMAL);
    posix_fadvise(scratch->descriptor, 0, 0, small_units ? POSIX_FADV_RANDOM : POSIX_FADV_NORMAL);
}

static void *close_file(void *descriptor) {
    close(*(int *)descriptor);
    free(descriptor);
    return NULL;
}

/* The system takes a while to drop the pages of a large file, and nobody need wait for that. */
static bool close_in_background(const Scratch *scratch) {
    int *descriptor = scratch->size > SCRATCH_HEAP_LIMIT ? malloc(sizeof *descriptor) : NULL;
    if (!descriptor)
        return false;
    *descriptor = scratch->descriptor;
    bool started = parallel_workers() > 1 && task_start_detached(close_file, descriptor);
    if (!started)
        free(descriptor);
    return started;
}

void scratch_free(Scratch *scratch) {
    if (scratch->mapped) {
        munmap(scratch->bytes, scratch->capacity);
        if (!close_in_background(scratch))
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
