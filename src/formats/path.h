/* Small things that the readers of other tools' traces have in common. */
#ifndef SEECUBE_FORMATS_PATH_H
#define SEECUBE_FORMATS_PATH_H

#include "formats/context/reader_context.h"

#include <limits.h>

/* For `return BAD_LINE(error, cause...)` in a LineParser. */
#define BAD_LINE(error, ...) (error_set(error, ERROR_FAILURE, __VA_ARGS__), LINE_BAD)

static inline LineVerdict line_fatal_unless(bool ok) {
    return ok ? LINE_GOOD : LINE_FATAL;
}

typedef struct {
    char text[PATH_MAX]; /* empty if it would be too long, and so names no file */
} FilePath;

/* Whether the text ends so, perhaps with ".gz" or the like after it. */
bool filename_has_extension(const char *path, const char *ending);

/* A file in the same folder as `path`. */
FilePath filename_beside(const char *path, const char *format, ...) PRINTF_LIKE(2, 3);

/* The file that has `path`'s name with another extension. */
FilePath filename_with_extension(const char *path, const char *extension);

/* Whether the file is there. If only a compressed one is, the path is changed to that. */
bool filename_find(FilePath *path);

/* Runs a small file that goes with the main one through `parse`. It makes no progress. */
bool reader_read_companion(ReaderContext *reader, const char *path, LineParser parse, void *context,
                           Error *error);

/* Counts a message whose other end is no rank of the run. */
bool reader_skip_bad_peer(ReaderContext *reader, uint64_t line, Error *error);

/* Counts a put, a get or an atomic. */
bool reader_skip_one_sided(ReaderContext *reader, uint64_t line, Error *error);

/* Lists a communicator of the ranks from 0 to size - 1. */
bool foreign_list_world(ReaderContext *reader, uint32_t id, uint32_t size, Error *error);

#endif
