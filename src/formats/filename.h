/* File names: their parts, what they say about a trace, and the names of files beside them. A
 * pointer or Span that is returned points into the path that was given. */
#ifndef SEECUBE_FORMATS_FILENAME_H
#define SEECUBE_FORMATS_FILENAME_H

#include "network/placement.h"

#include <limits.h>

/* The part after the last slash. */
const char *filename_base(const char *path);

/* The path without a compression ending such as ".gz", and whether it has one. */
Span filename_uncompressed(const char *path);
bool filename_is_compressed(const char *path);

/* The name without its folder, its compression ending and its extension. */
Span filename_stem(const char *path);

/* These two ignore letter case, and `ending` includes its dot. The second allows a compression
 * ending after it. */
bool filename_ends_with(const char *path, const char *ending);
bool filename_has_extension(const char *path, const char *ending);

/* Whether the path stands for an open descriptor, as /dev/fd/63 does. */
bool filename_is_descriptor(const char *path);

/* The node of a per-node file: the last number in its name, or RANK_FRONT_END if the word "host"
 * comes after that. RANK_NONE if there is neither, and for a descriptor. The number is not checked
 * against any limit. */
int64_t filename_node(const char *path);

/* Whether two names differ only in their numbers, as node3.csv and node12.csv.gz do. */
bool filename_same_series(const char *a, const char *b);

/* Whether a copy of `original` might have this name: the same but for compression and extension,
 * or with what a file manager adds, as in "node3 (1).csv" and "node3 copy.csv". */
bool filename_suggests_copy(const char *name, const char *original);

/* Compares as strcmp does, except that part9 comes before part10. */
int filename_compare(const char *a, const char *b);

/* Whether the name is that of a note, script or picture, which people keep beside their traces. */
bool filename_is_auxiliary(const char *path);

typedef struct {
    char text[PATH_MAX]; /* empty if the path would be too long, so that it names no file */
} PathBuffer;

/* The path of a file in the same folder as `path`. */
PathBuffer filename_beside(const char *path, const char *format, ...) PRINTF_LIKE(2, 3);
PathBuffer filename_with_extension(const char *path, const char *extension);

/* Whether the file exists. If only a compressed form does, `path` is changed to that. */
bool filename_find(PathBuffer *path);

#endif
