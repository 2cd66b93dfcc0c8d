/* The content of a file as a stream of bytes, decompressed if it is gzip, xz, zstd or bzip2 data.
 */
#ifndef SEECUBE_TEXT_CONTENT_H
#define SEECUBE_TEXT_CONTENT_H

#include "base/error.h"

#include <stddef.h>

typedef struct Content Content;

Content *content_open(const char *path, Error *error);

/* Reads the bytes without decompressing them. They are borrowed. */
Content *content_open_memory(const char *name, const void *bytes, size_t size, Error *error);
void content_close(Content *content);

/* `*size` is less than `capacity` only at the end. */
bool content_read(Content *content, void *out, size_t capacity, size_t *size, Error *error);

/* As lseek, in a regular file that is not compressed. */
int64_t content_seek(Content *content, int64_t offset, int whence);

const char *content_name(const Content *content);
bool content_is_compressed(const Content *content);

/* How many bytes of the file on disk have been read. */
uint64_t content_consumed(const Content *content);

/* At the end: whether the compressed data stopped short. */
bool content_truncated(const Content *content);

#endif
