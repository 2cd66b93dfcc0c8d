#include "text/lines.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "text/bytewise.h"
#include "text/encoding.h"

#include <stdlib.h>
#include <string.h>

enum { READ_SIZE = 48 << 10, SCAN_SIZE = 4 * BYTEWISE_MASK_BYTES, SLACK = 1 + SCAN_SIZE };

struct LineReader {
    Content *content;
    TextDecoder *decoder;
    char *buffer;
    size_t capacity;
    size_t start, end; /* the bytes not yet handed out */
    uint64_t number;
    char line_end; /* '\r' for a file with no line feeds; 0 until a line end has been seen */
};

static LineReader *wrap(Content *content, Error *error) {
    LineReader *reader = content ? memory_new(1, sizeof *reader, error) : NULL;
    if (reader && (reader->decoder = decoder_open(content, error))) {
        reader->content = content;
        return reader;
    }
    free(reader);
    content_close(content);
    return NULL;
}

LineReader *lines_open(const char *path, Error *error) {
    return wrap(content_open(path, error), error);
}

LineReader *lines_open_memory(const char *name, const void *bytes, size_t size, Error *error) {
    return wrap(content_open_memory(name, bytes, size, error), error);
}

void lines_close(LineReader *reader) {
    if (!reader)
        return;
    decoder_close(reader->decoder);
    content_close(reader->content);
    free(reader->buffer);
    free(reader);
}

static bool refill(LineReader *reader, size_t *got, Error *error) {
    size_t kept = reader->end - reader->start;
    if (kept > 0)
        memmove(reader->buffer, reader->buffer + reader->start, kept);
    reader->start = 0;
    reader->end = kept;
    if (!ARRAY_RESERVE(reader->buffer, reader->capacity, kept + READ_SIZE + SLACK, error) ||
        !decoder_read(reader->decoder, reader->buffer + kept, READ_SIZE, got, error))
        return false;
    reader->end += *got;
    if (reader->number == 0 && encoding_lacks_bom((Span){reader->buffer, reader->end}))
        return FAIL_AT(error, lines_path(reader), 0,
                       "the text seems to be UTF-16 with no byte-order mark; save it as UTF-8, or "
                       "with a mark");
    memset(reader->buffer + reader->end, 0, SLACK);
    if (!reader->line_end && memchr(reader->buffer, '\n', reader->end))
        reader->line_end = '\n';
    else if (!reader->line_end && reader->end > 0 && memchr(reader->buffer, '\r', reader->end - 1))
        reader->line_end = '\r';
    return true;
}

static Next refuse_long_line(const LineReader *reader, Error *error) {
    error_set_at(error, lines_path(reader), reader->number + 1,
                 "the line is longer than the limit of 1 MiB");
    return NEXT_FAILED;
}

static Next take_line(LineReader *reader, size_t length, bool ended, Line *line, Error *error) {
    char *text = reader->buffer + reader->start;
    reader->start += length + (ended ? 1 : 0);
    for (; length > 0 && text[length - 1] == '\r'; length--)
        ended = true;
    if (length > LINE_LIMIT)
        return refuse_long_line(reader, error);
    text[length] = '\0';
    *line = (Line){{text, length}, ++reader->number, !ended};
    return NEXT_ITEM;
}

Next lines_next(LineReader *reader, Line *line, Error *error) {
    for (;;) {
        size_t waiting = reader->end - reader->start;
        if (reader->line_end) {
            const char *text = reader->buffer + reader->start;
            const char *end = memchr(text, reader->line_end, waiting);
            if (end)
                return take_line(reader, (size_t)(end - text), true, line, error);
        }
        if (waiting > LINE_LIMIT + 1)
            return refuse_long_line(reader, error);
        size_t got = 0;
        if (!refill(reader, &got, error))
            return NEXT_FAILED;
        if (got == 0)
            return waiting == 0 ? NEXT_END : take_line(reader, waiting, false, line, error);
    }
}

static inline uint64_t find_line_feeds(const char *at) {
    uint64_t feeds = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < SCAN_SIZE; i += BYTEWISE_MASK_BYTES)
        feeds |= bytewise_mask(at + i, '\n', '\n') << i;
    return feeds;
}

size_t lines_next_many(LineReader *reader, LinePlace *restrict places, size_t most, Span *text) {
    if (reader->line_end != '\n')
        return 0;
    char *restrict bytes = reader->buffer + reader->start;
    size_t size = LESSER(reader->end - reader->start, READ_SIZE);
    size_t count = 0, start = 0;
    for (size_t at = 0; at < size && count + SCAN_SIZE <= most; at += SCAN_SIZE) {
        for (uint64_t feeds = find_line_feeds(bytes + at); feeds; feeds &= feeds - 1) {
            size_t feed = at + (size_t)__builtin_ctzll(feeds), end = feed;
            while (end > start && bytes[end - 1] == '\r')
                end--;
            bytes[end] = '\0';
            places[count++] = (LinePlace){(uint32_t)start, (uint32_t)(end - start)};
            start = feed + 1;
        }
    }
    reader->start += start;
    reader->number += count;
    *text = (Span){bytes, start};
    return count;
}

const char *lines_path(const LineReader *reader) {
    return content_name(reader->content);
}

uint64_t lines_consumed(const LineReader *reader) {
    return content_consumed(reader->content);
}

bool lines_truncated(const LineReader *reader) {
    return content_truncated(reader->content);
}

bool lines_peek(const char *path, char *head, size_t capacity, size_t *size, Error *error) {
    LineReader *reader = lines_open(path, error);
    bool ok = reader != NULL;
    *size = 0;
    for (size_t got = 1; ok && got > 0 && *size < capacity;) {
        char piece[4096];
        ok = decoder_read(reader->decoder, piece, sizeof piece, &got, error);
        got = ok ? LESSER(got, capacity - *size) : 0;
        memcpy(head + *size, piece, got);
        *size += got;
    }
    lines_close(reader);
    return ok;
}
