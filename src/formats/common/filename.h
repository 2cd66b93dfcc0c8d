/* What a file's name says. Results point into the path that was given. */
#ifndef SEECUBE_FORMATS_COMMON_FILENAME_H
#define SEECUBE_FORMATS_COMMON_FILENAME_H

#include "network/placement.h"

const char *filename_base(const char *path);

/* ".gz" and the like. NULL ends the list. */
extern const char *const filename_compression_endings[];

/* The path without such an ending, and whether it has one. */
Span filename_uncompressed(const char *path);
bool filename_is_compressed(const char *path);

/* Without the folder, a final ".gz" or the like, and the extension before that. */
Span filename_stem(const char *path);

/* Ignores letter case. `ending` includes its dot. */
bool filename_ends_with(const char *path, const char *ending);

/* Whether the path stands for an open descriptor, as /dev/fd/63 does. */
bool filename_is_descriptor(const char *path);

/* The node of a per-node file: the last number in its name, or RANK_HOST if the word "host" comes
 * after that. RANK_NONE if there is neither, and for a descriptor. The number is not checked
 * against any limit. */
int64_t filename_node(const char *path);

/* Whether two names differ only in their numbers, as node3.csv and node12.csv.gz do. */
bool filename_same_series(const char *a, const char *b);

/* Whether a copy of `original` might have this name: the same but for compression and extension,
 * or with what a file manager adds, as in "node3 (1).csv" and "node3 copy.csv". */
bool filename_suggests_copy(const char *name, const char *original);

/* As strcmp, but that part9 comes before part10. */
int filename_compare(const char *a, const char *b);

/* Whether the name is that of a note, script or picture, which people keep beside their traces. */
bool filename_is_auxiliary(const char *path);

#endif
