/* Reads text a line at a time, as people save it: plain or compressed; in UTF-8, or in what a
 * byte-order mark says; with LF, CRLF or CR. Lines come out without their line end. */
#ifndef SEECUBE_TEXT_LINES_H
#define SEECUBE_TEXT_LINES_H

#include "base/error.h"
#include "base/span.h"

enum { LINE_LIMIT = 1 << 20 }; /* bytes; a longer line is an error */

typedef struct LineReader LineReader;

typedef struct {
    Span text;       /* valid until the next call; a NUL follows it, and 32 readable bytes */
    uint64_t number; /* from 1 */
    bool unfinished; /* the file stops here with no line end, so the line may be cut off */
} Line;

/* What any iterator's `next` returns. */
typedef enum { NEXT_ITEM, NEXT_END, NEXT_FAILED } Next;

LineReader *lines_open(const char *path, Error *error);

/* Reads bytes that the caller keeps alive. `name` stands for the file in errors. */
LineReader *lines_open_memory(const char *name, const void *bytes, size_t size, Error *error);
void lines_close(LineReader *reader);

Next lines_next(LineReader *reader, Line *line, Error *error);

/* Where a line lies in some text. */
typedef struct {
    uint32_t start, length;
} LinePlace;

/* Takes up to `most` whole lines from what is already buffered, and returns how many, which may be
 * 0. `places` are relative to `*text`, which is terminated, padded and valid as a Line's text is.
 */
size_t lines_next_many(LineReader *reader, LinePlace *places, size_t most, Span *text);

const char *lines_path(const LineReader *reader);

/* How many bytes of the file on disk have been read. */
uint64_t lines_consumed(const LineReader *reader);

/* After NEXT_END: whether the compressed data stopped short. What it held has been delivered. */
bool lines_truncated(const LineReader *reader);

/* The start of a file's text, as encoding.h gives it. For telling formats apart. */
bool lines_peek(const char *path, char *head, size_t capacity, size_t *size, Error *error);

#endif
