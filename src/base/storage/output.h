/* A file that appears whole or not at all. Until output_commit the old file is untouched, and
 * where the file system allows the new one has no name, so even a kill leaves nothing behind. */
#ifndef SEECUBE_BASE_STORAGE_OUTPUT_H
#define SEECUBE_BASE_STORAGE_OUTPUT_H

#include "base/storage/protected.h"

#include <stddef.h>
#include <stdio.h>

typedef struct Output Output;

/* Whether the path is "-" for standard output, a device or a pipe. These are written in place. */
bool output_is_stream(const char *path);

/* Opening and committing both refuse to replace a file that this process reads. Committing also
 * fails if a mapped input has changed, as the result may then be wrong. */
Output *output_open(const char *path, Error *error);

/* The same, but it may replace a file that was read as the same kind, as when saving settings. */
Output *output_open_as(const char *path, FileKind kind, Error *error);

/* Write through one of these two. The Output owns both. Unless the path is a device or a pipe,
 * the descriptor can also be read and mapped. A failed write to the stream is reported by
 * output_commit, so callers need not check each one. */
FILE *output_stream(Output *output);
int output_descriptor(const Output *output);

/* Each frees the Output. output_discard accepts NULL. */
bool output_commit(Output *output, Error *error);
void output_discard(Output *output);

/* Writes all the bytes at `offset` of an open file. `name` is used in errors. */
bool output_write_at(int descriptor, const char *name, const void *bytes, size_t size,
                     uint64_t offset, Error *error);

/* Makes a folder and those above it, as needed. */
bool output_make_folder(const char *path, Error *error);

#endif
