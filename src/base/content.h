/* The content of a file as a stream of bytes: unzipped if it is gzipped, and as UTF-8 with no
 * byte-order mark if it is UTF-16 text. Reading after the end goes on if the file has grown. */
#ifndef SEECUBE_BASE_CONTENT_H
#define SEECUBE_BASE_CONTENT_H

#include "base/error.h"

#include <stddef.h>

typedef struct Content Content;

enum { CONTENT_LEAST_READ = 64 };

Content *content_open(const char *path, Error *error);

/* The caller keeps the bytes alive. */
Content *content_open_memory(const char *name, const void *bytes, size_t size, Error *error);
void content_close(Content *content);

/* `capacity` is at least CONTENT_LEAST_READ. `*size` is 0 only at the end. */
bool content_read(Content *content, char *out, size_t capacity, size_t *size, Error *error);

const char *content_name(const Content *content);

/* Bytes taken from the file as it is on disk. */
uint64_t content_consumed(const Content *content);

/* At the end: whether a gzip stream stopped short. */
bool content_truncated(const Content *content);

#endif
