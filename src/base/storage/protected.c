#define _GNU_SOURCE /* statx */

#include "base/storage/protected.h"

#include "base/map.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <xxhash.h>

static struct {
    bool enabled;
    pthread_mutex_t lock; /* for the rest */
    Map kinds;            /* FileKind by identity */
    bool incomplete;      /* memory ran out, so any file may be an input */
} files = {.lock = PTHREAD_MUTEX_INITIALIZER};

void protected_begin(void) {
    files.enabled = true;
}

/* The time of creation tells a deleted input from a new file that was given its inode. */
static bool identify(const char *path, uint64_t *identity) {
    struct statx status;
    if (!files.enabled ||
        statx(AT_FDCWD, path, 0, STATX_TYPE | STATX_INO | STATX_BTIME, &status) != 0 ||
        !S_ISREG(status.stx_mode))
        return false;
    struct statx_timestamp created =
        status.stx_mask & STATX_BTIME ? status.stx_btime : (struct statx_timestamp){0};
    const uint64_t fields[] = {status.stx_dev_major, status.stx_dev_minor, status.stx_ino,
                               (uint64_t)created.tv_sec, created.tv_nsec};
    *identity = XXH3_64bits(fields, sizeof fields);
    return true;
}

void protected_add_as(const char *path, FileKind kind) {
    uint64_t identity;
    if (!identify(path, &identity))
        return;
    Error ignored;
    pthread_mutex_lock(&files.lock);
    uint64_t *known = map_insert(&files.kinds, identity, &ignored);
    if (known && kind != FILE_KIND_OTHER)
        *known = kind;
    files.incomplete |= !known;
    pthread_mutex_unlock(&files.lock);
}

void protected_add(const char *path) {
    protected_add_as(path, FILE_KIND_OTHER);
}

void protected_remove(const char *path) {
    uint64_t identity;
    if (!identify(path, &identity))
        return;
    pthread_mutex_lock(&files.lock);
    map_remove(&files.kinds, identity, NULL);
    pthread_mutex_unlock(&files.lock);
}

bool protected_check(const char *path, FileKind kind, Error *error) {
    uint64_t identity;
    if (!identify(path, &identity))
        return true;
    pthread_mutex_lock(&files.lock);
    const uint64_t *known = map_find(&files.kinds, identity);
    bool refused = known && (kind == FILE_KIND_OTHER || *known != kind);
    bool incomplete = files.incomplete;
    pthread_mutex_unlock(&files.lock);
    if (refused)
        return FAIL_AT(error, path, 0,
                       "it is one of the inputs, and would be lost; choose another name");
    return !incomplete || FAIL_AT(error, path, 0, "out of memory for the list of inputs");
}
