#include "base/content.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/protected.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { PACKED_SIZE = 16 << 10, WIDE_SIZE = 4 << 10, GZIP_WINDOW_BITS = 15 + 16 };

typedef enum { PACKING_UNKNOWN, PACKING_NONE, PACKING_GZIP } Packing;
typedef enum { ENCODING_UNKNOWN, ENCODING_BYTES, ENCODING_UTF16_LE, ENCODING_UTF16_BE } Encoding;

struct Content {
    char *name;
    int descriptor; /* -1 when reading `memory` */
    Span memory;
    uint64_t consumed;

    Packing packing;
    z_stream zip;
    bool inside_member; /* a gzip file is a run of members */
    uint8_t packed[PACKED_SIZE];

    Encoding encoding;
    size_t wide_size;
    uint8_t wide[WIDE_SIZE]; /* UTF-16 that is yet to be converted */
};

Content *content_open_memory(const char *name, const void *bytes, size_t size, Error *error) {
    Content *content = memory_new(1, sizeof *content, error);
    if (!content || !memory_replace_text(&content->name, name, error)) {
        free(content);
        return NULL;
    }
    content->descriptor = -1;
    content->memory = (Span){bytes, size};
    return content;
}

Content *content_open(const char *path, Error *error) {
    protected_add(path);
    Content *content = content_open_memory(path, NULL, 0, error);
    if (!content)
        return NULL;
    content->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (content->descriptor < 0) {
        error_set_system(error, path, "open");
        content_close(content);
        return NULL;
    }
    return content;
}

void content_close(Content *content) {
    if (!content)
        return;
    if (content->packing == PACKING_GZIP)
        inflateEnd(&content->zip);
    if (content->descriptor >= 0)
        close(content->descriptor);
    free(content->name);
    free(content);
}

static bool read_raw(Content *content, void *out, size_t capacity, size_t *size, Error *error) {
    if (content->descriptor < 0) {
        *size = LESSER(capacity, content->memory.length - (size_t)content->consumed);
        if (*size > 0)
            memcpy(out, content->memory.start + content->consumed, *size);
    } else {
        ssize_t got = 0;
        do
            got = read(content->descriptor, out, capacity);
        while (got < 0 && errno == EINTR);
        if (got < 0)
            return FAIL_SYSTEM(error, content->name, "read");
        *size = (size_t)got;
    }
    content->consumed += *size;
    return true;
}

static bool read_gzip(Content *content, void *out, size_t capacity, size_t *size, Error *error) {
    z_stream *zip = &content->zip;
    uInt room = (uInt)LESSER(capacity, UINT32_MAX);
    zip->next_out = out;
    zip->avail_out = room;
    for (bool drained = false; zip->avail_out > 0 && !drained;) {
        if (zip->avail_in == 0) {
            size_t got = 0;
            if (!read_raw(content, content->packed, PACKED_SIZE, &got, error))
                return false;
            zip->next_in = content->packed;
            zip->avail_in = (uInt)got;
            drained = got == 0;
        }
        /* Tape and block copies pad the last member with zeros. */
        for (; !content->inside_member && zip->avail_in > 0 && *zip->next_in == 0; zip->avail_in--)
            zip->next_in++;
        content->inside_member |= zip->avail_in > 0;
        int status = content->inside_member ? inflate(zip, Z_NO_FLUSH) : Z_OK;
        if (status == Z_STREAM_END) {
            content->inside_member = false;
            inflateReset(zip);
        } else if (status != Z_OK && status != Z_BUF_ERROR) {
            return FAIL_AT(error, content->name, 0, "the gzip data is damaged (%s)",
                           zip->msg ? zip->msg : zError(status));
        }
    }
    *size = room - zip->avail_out;
    return true;
}

static bool read_unpacked(Content *content, void *out, size_t capacity, size_t *size,
                          Error *error) {
    if (content->packing == PACKING_GZIP)
        return read_gzip(content, out, capacity, size, error);
    if (content->packing == PACKING_NONE)
        return read_raw(content, out, capacity, size, error);
    if (!read_raw(content, out, LESSER(capacity, PACKED_SIZE), size, error))
        return false;
    if (*size < 3 || memcmp(out, "\x1f\x8b\x08", 3) != 0) {
        content->packing = *size > 0 ? PACKING_NONE : PACKING_UNKNOWN;
        return true;
    }
    memcpy(content->packed, out, *size);
    content->zip.next_in = content->packed;
    content->zip.avail_in = (uInt)*size;
    if (inflateInit2(&content->zip, GZIP_WINDOW_BITS) != Z_OK)
        return FAIL_AT(error, content->name, 0, "out of memory to unzip it");
    content->packing = PACKING_GZIP;
    return read_gzip(content, out, capacity, size, error);
}

/* UTF-16 with no mark shows as ASCII text with a zero before or after each character. */
static bool is_widened_ascii(const uint8_t *bytes, size_t size, size_t zero_side) {
    for (size_t i = 0; i + 1 < LESSER(size, 16); i += 2) {
        uint8_t letter = bytes[i + 1 - zero_side];
        bool text = (letter >= ' ' && letter < 0x7f) || (letter >= '\t' && letter <= '\r');
        if (bytes[i + zero_side] != 0 || !text)
            return false;
    }
    return size >= 8;
}

/* Returns the length of the byte-order mark. */
static size_t detect_encoding(Content *content, const uint8_t *bytes, size_t size) {
    bool little_mark = size >= 2 && memcmp(bytes, "\xff\xfe", 2) == 0;
    bool big_mark = size >= 2 && memcmp(bytes, "\xfe\xff", 2) == 0;
    if (little_mark || is_widened_ascii(bytes, size, 1))
        content->encoding = ENCODING_UTF16_LE;
    else if (big_mark || is_widened_ascii(bytes, size, 0))
        content->encoding = ENCODING_UTF16_BE;
    else
        content->encoding = ENCODING_BYTES;
    if (size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
        return 3;
    return little_mark || big_mark ? 2 : 0;
}

static uint32_t wide_unit(const Content *content, size_t at) {
    size_t high = content->encoding == ENCODING_UTF16_LE ? 1 : 0;
    return (uint32_t)content->wide[at + high] << 8 | content->wide[at + 1 - high];
}

/* Converts the whole characters that are waiting, as far as they fit. */
static size_t convert_wide(Content *content, char *out, size_t capacity) {
    size_t at = 0;
    size_t size = 0;
    for (; at + 2 <= content->wide_size && size + 4 <= capacity; at += 2) {
        uint32_t character = wide_unit(content, at);
        bool leads_pair = (character & 0xfc00) == 0xd800;
        if (leads_pair && at + 4 > content->wide_size)
            break;
        if (leads_pair && (wide_unit(content, at + 2) & 0xfc00) == 0xdc00) {
            at += 2;
            character = 0x10000 + ((character & 0x3ff) << 10) + (wide_unit(content, at) & 0x3ff);
        } else if ((character & 0xf800) == 0xd800) {
            character = 0xfffd;
        }
        size += utf8_encode(character, out + size);
    }
    content->wide_size -= at;
    memmove(content->wide, content->wide + at, content->wide_size);
    return size;
}

static bool read_wide(Content *content, char *out, size_t capacity, size_t *size, Error *error) {
    for (size_t got = 1; (*size = convert_wide(content, out, capacity)) == 0 && got > 0;) {
        if (!read_unpacked(content, content->wide + content->wide_size,
                           WIDE_SIZE - content->wide_size, &got, error))
            return false;
        content->wide_size += got;
    }
    return true;
}

bool content_read(Content *content, char *out, size_t capacity, size_t *size, Error *error) {
    if (content->encoding == ENCODING_UNKNOWN) {
        if (!read_unpacked(content, out, LESSER(capacity, WIDE_SIZE), size, error))
            return false;
        if (*size == 0)
            return true;
        size_t mark = detect_encoding(content, (const uint8_t *)out, *size);
        *size -= mark;
        if (content->encoding != ENCODING_BYTES) {
            memcpy(content->wide, out + mark, *size);
            content->wide_size = *size;
        } else if (*size > 0) {
            memmove(out, out + mark, *size);
            return true;
        }
    }
    return content->encoding == ENCODING_BYTES ? read_unpacked(content, out, capacity, size, error)
                                               : read_wide(content, out, capacity, size, error);
}

const char *content_name(const Content *content) {
    return content->name;
}

uint64_t content_consumed(const Content *content) {
    return content->consumed;
}

bool content_truncated(const Content *content) {
    return content->inside_member;
}
