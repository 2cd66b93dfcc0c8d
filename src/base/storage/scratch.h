/* Working storage that need not fit in memory. It starts on the heap and, past a threshold, moves
 * to a mapped file with no name in $TMPDIR (else /var/tmp, as /tmp is often memory). Disk space is
 * reserved before it is mapped, so a full disk is an error and not a SIGBUS. */
#ifndef SEECUBE_BASE_STORAGE_SCRATCH_H
#define SEECUBE_BASE_STORAGE_SCRATCH_H

#include "base/error.h"

#include <stddef.h>

enum { SCRATCH_HEAP_LIMIT = 32 << 20 };

/* The bytes of a file that become resident together. Linux maps so many around a fault, and keeps
 * what is written at once as one unit. */
enum { SCRATCH_UNIT = 64 << 10 };

/* Zeroed, it is empty and ready. */
typedef struct {
    void *bytes;       /* moves when the capacity grows */
    size_t size;       /* bytes in use */
    size_t capacity;   /* bytes reserved */
    size_t heap_limit; /* the threshold; 0 means SCRATCH_HEAP_LIMIT */
    bool mapped;
    bool sparse;    /* see scratch_start_sparse */
    int descriptor; /* when mapped */
} Scratch;

/* Sets the size. Bytes that were never in use before are zero. */
bool scratch_resize(Scratch *scratch, size_t size, Error *error);
bool scratch_append(Scratch *scratch, const void *bytes, size_t size, Error *error);

/* These copy bytes that lie within the size. In a file that is faster than touching the same pages
 * for the first time, and keeps them out of memory. Threads may work on different bytes at once. */
bool scratch_read(const Scratch *scratch, size_t offset, void *bytes, size_t size, Error *error);
bool scratch_write(const Scratch *scratch, size_t offset, const void *bytes, size_t size,
                   Error *error);

/* As scratch_resize, for a scratch whose content may be lost and that is about to be written all
 * over through `bytes`. */
bool scratch_prepare(Scratch *scratch, size_t size, Error *error);

/* Adds bytes at the end, which may hold anything, and returns where they start. NULL on failure. */
void *scratch_extend(Scratch *scratch, size_t size, Error *error);

/* Sizes an empty scratch without reserving disk space, which is then taken only as it is written.
 * No byte may be touched through `bytes` before scratch_write has written it. */
bool scratch_start_sparse(Scratch *scratch, size_t size, Error *error);

/* Gives back the disk space of bytes that will not be used again, if the file system can. */
void scratch_discard(const Scratch *scratch, size_t offset, size_t size);

/* Drops the file's pages from memory. Nothing is lost and no address changes, so
 * other threads may go on using it. */
void scratch_release(const Scratch *scratch);

/* The same for the two units before the one that holds this byte. */
void scratch_release_before(const Scratch *scratch, size_t offset);

/* For one of many walks forward through a scratch, which has just gone from one byte to another.
 * Drops each unit once the walk is `margin` bytes past it, when slower threads should have left it
 * too, and again with the next. Releasing all would make every walk fault again. */
static inline void scratch_release_passed(const Scratch *scratch, size_t from, size_t to,
                                          size_t margin) {
    for (from += (margin - from) % SCRATCH_UNIT; from < to; from += SCRATCH_UNIT)
        scratch_release_before(scratch, from);
}

/* Sets how pages that have left the system's cache are read back. By default they come in units
 * that grow to the disk's read-ahead, and each becomes resident as a whole. With `small_units` they
 * come as single pages, and only those ahead are read early, so a walk backwards is slow. It holds
 * until the capacity grows. */
void scratch_advise(const Scratch *scratch, bool small_units);

/* Leaves it empty and ready. */
void scratch_free(Scratch *scratch);

/* Where working files go. */
const char *scratch_folder(void);

/* An empty read-write file with no name, in the same place. The caller closes it. -1 on failure. */
int scratch_open_file(Error *error);

/* A second, read-only map of what a scratch holds now. It stays where it is when the scratch grows
 * or is freed, and shows what is later written to those bytes. Zeroed, it is empty. */
typedef struct {
    const void *bytes;
    size_t size;
} ScratchView;

/* For `heap_limit`: a scratch must be in a file from the start if it is to have views. */
enum { SCRATCH_VIEWABLE = 1 };

bool scratch_view(const Scratch *scratch, ScratchView *view, Error *error);
void scratch_view_close(ScratchView *view);

#endif
