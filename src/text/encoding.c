#include "text/encoding.h"

#include "base/memory.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_MARK = 4, BUFFER_SIZE = 4 << 10 };

typedef struct {
    Span bytes;
    const char *encoding; /* iconv's name; NULL if there is nothing to convert */
} ByteOrderMark;

/* The mark of UTF-32LE starts with that of UTF-16LE. The last matches any text. */
static const ByteOrderMark marks[] = {
    {{"\xff\xfe\0\0", 4}, "UTF-32LE"}, {{"\0\0\xfe\xff", 4}, "UTF-32BE"},
    {{"\xff\xfe", 2}, "UTF-16LE"},     {{"\xfe\xff", 2}, "UTF-16BE"},
    {{"\xef\xbb\xbf", 3}, NULL},       {{"", 0}, NULL},
};

struct TextDecoder {
    Content *content;
    const char *encoding;
    iconv_t converter; /* if there is an encoding */
    uint64_t line;     /* of the next character to convert */
    char *waiting;     /* in the buffer: read, but not yet converted */
    size_t waiting_size;
    char buffer[BUFFER_SIZE];
};

static bool read_mark(TextDecoder *decoder, Error *error) {
    size_t size = 0;
    if (!content_read(decoder->content, decoder->buffer, LONGEST_MARK, &size, error))
        return false;
    const ByteOrderMark *mark = marks;
    while (mark->bytes.length > size ||
           memcmp(decoder->buffer, mark->bytes.start, mark->bytes.length) != 0)
        mark++;
    decoder->waiting = decoder->buffer + mark->bytes.length;
    decoder->waiting_size = size - mark->bytes.length;
    if (mark->encoding &&
        (intptr_t)(decoder->converter = iconv_open("UTF-8", mark->encoding)) == -1)
        return FAIL_AT(error, content_name(decoder->content), 0,
                       "this system's iconv cannot convert %s; save the file as UTF-8",
                       mark->encoding);
    decoder->encoding = mark->encoding;
    return true;
}

TextDecoder *decoder_open(Content *content, Error *error) {
    TextDecoder *decoder = memory_new(1, sizeof *decoder, error);
    if (!decoder)
        return NULL;
    decoder->content = content;
    decoder->line = 1;
    if (read_mark(decoder, error))
        return decoder;
    free(decoder);
    return NULL;
}

void decoder_close(TextDecoder *decoder) {
    if (decoder && decoder->encoding)
        iconv_close(decoder->converter);
    free(decoder);
}

/* A last character that is cut off is dropped, which leaves its line unfinished. */
static bool convert(TextDecoder *decoder, char *out, size_t capacity, size_t *size, Error *error) {
    size_t kept = decoder->waiting_size, got = 0, room = capacity;
    memmove(decoder->buffer, decoder->waiting, kept);
    decoder->waiting = decoder->buffer;
    if (!content_read(decoder->content, decoder->buffer + kept, BUFFER_SIZE - kept, &got, error))
        return false;
    decoder->waiting_size += got;
    char *end = out;
    bool invalid = iconv(decoder->converter, &decoder->waiting, &decoder->waiting_size, &end,
                         &room) == (size_t)-1 &&
                   errno == EILSEQ;
    *size = capacity - room;
    for (const char *at = out; at < end; at++)
        decoder->line += *at == '\n';
    return *size > 0 || !invalid ||
           FAIL_AT(error, content_name(decoder->content), decoder->line,
                   "the text is not valid %s, which its byte-order mark names", decoder->encoding);
}

bool decoder_read(TextDecoder *decoder, char *out, size_t capacity, size_t *size, Error *error) {
    if (decoder->encoding)
        return convert(decoder, out, capacity, size, error);
    size_t first = decoder->waiting_size;
    memcpy(out, decoder->waiting, first);
    decoder->waiting_size = 0;
    if (!content_read(decoder->content, out + first, capacity - first, size, error))
        return false;
    *size += first;
    return true;
}

bool encoding_lacks_bom(Span head) {
    if (head.length < 8)
        return false;
    size_t zero_side = head.start[0] == '\0' ? 0 : 1;
    for (size_t i = 0; i < 8; i += 2)
        if (head.start[i + zero_side] != '\0' || (uint8_t)head.start[i + 1 - zero_side] < '\t')
            return false;
    return true;
}
