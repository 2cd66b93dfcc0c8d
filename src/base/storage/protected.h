/* The files that this process reads, which base/storage/output.h refuses to replace. A file is
 * known by its device and inode, so a link to it or another spelling of its path is the same file.
 * Any thread may call these. */
#ifndef SEECUBE_BASE_STORAGE_PROTECTED_H
#define SEECUBE_BASE_STORAGE_PROTECTED_H

#include "base/error.h"

/* What a file was read as. All but the first can be saved back as the same kind. */
typedef enum {
    FILE_KIND_OTHER,
    FILE_KIND_SETTINGS,
    FILE_KIND_COLORS,
    FILE_KIND_MERGED_TRACE,
} FileKind;

/* Nothing is protected until a program calls this, before it starts any thread. */
void protected_begin(void);

/* Both ignore a path that is no regular file. The first keeps a kind that is already known; the
 * second is for a file that has been read as `kind` with success. */
void protected_add(const char *path);
void protected_add_as(const char *path, FileKind kind);

/* For a file that was opened only to see whether it may be replaced. */
void protected_remove(const char *path);

/* Fails if writing a file of `kind` to the path would replace a protected file of another kind, or
 * any protected file if `kind` is FILE_KIND_OTHER. */
bool protected_check(const char *path, FileKind kind, Error *error);

#endif
