#include "text/content.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/span.h"
#include "base/storage/protected.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_SIZE = 16 << 10, LONGEST_MAGIC = 5, GZIP_WINDOW_BITS = 15 + 16 };

typedef struct {
    const char *name;
    const char *magic;
    int filter; /* libarchive's */
} Compression;

static const Compression compressions[] = {
    {"gzip", "\x1f\x8b\x08", ARCHIVE_FILTER_GZIP},
    {"xz", "\3757zXZ", ARCHIVE_FILTER_XZ},
    {"zstd", "\x28\xb5\x2f\xfd", ARCHIVE_FILTER_ZSTD},
    {"zstd", "\x50\x2a\x4d\x18", ARCHIVE_FILTER_ZSTD}, /* pzstd starts with a skippable frame */
    {"bzip2", "BZh", ARCHIVE_FILTER_BZIP2},
};

struct Content {
    char *name;
    int descriptor; /* -1 when reading memory */
    Span waiting;   /* the part of the block, or of the memory, that is yet to be used */
    uint64_t consumed;
    int read_errno; /* of a read that failed */
    bool at_end;    /* of the file on disk */

    const Compression *compression; /* NULL if there is none */
    bool truncated;
    struct archive *archive; /* for all but gzip */
    Span decompressed;       /* its output that is yet to be used */
    bool archive_ended;
    z_stream gzip;
    bool inside_member; /* a gzip file is a run of members */

    char block[BLOCK_SIZE];
};

/* The file on disk */

/* 0 at the end, and after a failure, which `read_errno` then tells. */
static size_t read_file(Content *content, void *out, size_t capacity) {
    ssize_t got = 0;
    while (content->descriptor >= 0 && (got = read(content->descriptor, out, capacity)) < 0 &&
           errno == EINTR)
        continue;
    if (got < 0)
        content->read_errno = errno;
    content->at_end = got <= 0;
    content->consumed += (uint64_t)GREATER(got, 0);
    return (size_t)GREATER(got, 0);
}

static bool check_reads(const Content *content, Error *error) {
    if (content->read_errno == 0)
        return true;
    errno = content->read_errno;
    return FAIL_SYSTEM(error, content->name, "read");
}

/* Empty at the end. */
static Span take_block(Content *content) {
    Span block = content->waiting;
    content->waiting.length = 0;
    return block.length > 0
               ? block
               : (Span){content->block, read_file(content, content->block, BLOCK_SIZE)};
}

/* Moves bytes from the start of `*from`, and returns how many. */
static size_t take_bytes(Span *from, char *out, size_t capacity) {
    size_t size = LESSER(capacity, from->length);
    if (size > 0) {
        memcpy(out, from->start, size);
        *from = (Span){from->start + size, from->length - size};
    }
    return size;
}

static size_t read_plain(Content *content, char *out, size_t capacity) {
    size_t size = take_bytes(&content->waiting, out, capacity);
    for (size_t got = 1; got > 0 && size < capacity; size += got)
        got = read_file(content, out + size, capacity - size);
    return size;
}

static bool refuse_damage(const Content *content, const char *cause, Error *error) {
    return FAIL_AT(error, content->name, 0, "the %s data is damaged (%s)",
                   content->compression->name, cause ? cause : "no cause given");
}

/* gzip. libarchive's filter for it does not verify the checksum, so that most damage would be read
 * as other events, and it drops the last 64 KiB of a file that is cut off. */

static bool read_gzip(Content *content, void *out, size_t capacity, size_t *size, Error *error) {
    z_stream *gzip = &content->gzip;
    uInt room = (uInt)LESSER(capacity, UINT32_MAX);
    gzip->next_out = out;
    gzip->avail_out = room;
    for (bool drained = false; gzip->avail_out > 0 && !drained;) {
        if (gzip->avail_in == 0) {
            Span block = take_block(content);
            gzip->next_in = (Bytef *)block.start;
            gzip->avail_in = (uInt)block.length;
            drained = block.length == 0;
        }
        /* Tape and block copies pad the last member with zeros. */
        for (; !content->inside_member && gzip->avail_in > 0 && !*gzip->next_in; gzip->avail_in--)
            gzip->next_in++;
        content->inside_member |= gzip->avail_in > 0;
        int status = content->inside_member ? inflate(gzip, Z_NO_FLUSH) : Z_OK;
        if (status == Z_STREAM_END) {
            content->inside_member = false;
            inflateReset(gzip);
        } else if (status != Z_OK && status != Z_BUF_ERROR) {
            return refuse_damage(content, gzip->msg ? gzip->msg : zError(status), error);
        }
    }
    content->truncated = content->at_end && content->inside_member;
    *size = room - gzip->avail_out;
    return true;
}

/* xz, zstd and bzip2 */

static la_ssize_t supply_block(struct archive *archive, void *content, const void **bytes) {
    (void)archive;
    Span block = take_block(content);
    *bytes = block.start;
    return (la_ssize_t)block.length;
}

/* A filter that fails after it has asked for more than the file has was cut off. */
static bool end_filter(Content *content, la_ssize_t status, Error *error) {
    bool failed = status < 0;
    if (failed && !content->at_end)
        return refuse_damage(content, archive_error_string(content->archive), error);
    content->archive_ended = true;
    content->truncated = failed;
    return true;
}

static bool open_filter(Content *content, Error *error) {
    struct archive *archive = content->archive = archive_read_new();
    if (!archive)
        return FAIL_AT(error, content->name, 0, "out of memory to decompress it");
    archive_read_support_filter_by_code(archive, content->compression->filter);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    struct archive_entry *entry;
    int status = archive_read_open(archive, content, NULL, supply_block, NULL);
    if (status == ARCHIVE_OK)
        status = archive_read_next_header(archive, &entry);
    return status == ARCHIVE_OK || end_filter(content, status, error);
}

static bool read_filter(Content *content, char *out, size_t capacity, size_t *size, Error *error) {
    Span *block = &content->decompressed;
    for (*size = 0; *size < capacity && !content->archive_ended;) {
        if (block->length == 0) {
            const void *bytes = NULL;
            size_t length = 0;
            la_int64_t offset;
            int status = archive_read_data_block(content->archive, &bytes, &length, &offset);
            if (status != ARCHIVE_OK)
                return end_filter(content, status, error);
            *block = (Span){bytes, length};
        }
        *size += take_bytes(block, out + *size, capacity - *size);
    }
    return true;
}

/* Opening and reading */

Content *content_open_memory(const char *name, const void *bytes, size_t size, Error *error) {
    Content *content = memory_new(1, sizeof *content, error);
    if (!content || !memory_replace_text(&content->name, name, error)) {
        free(content);
        return NULL;
    }
    content->descriptor = -1;
    content->waiting = (Span){bytes, size};
    content->consumed = size;
    return content;
}

static bool detect_compression(Content *content, Error *error) {
    size_t size = 0;
    while (size < LONGEST_MAGIC && !content->at_end)
        size += read_file(content, content->block + size, BLOCK_SIZE - size);
    content->waiting = (Span){content->block, size};
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        size_t length = strlen(compressions[i].magic);
        if (size >= length && memcmp(content->block, compressions[i].magic, length) == 0)
            content->compression = &compressions[i];
    }
    if (!content->compression)
        return true;
    if (content->compression->filter != ARCHIVE_FILTER_GZIP)
        return open_filter(content, error);
    return inflateInit2(&content->gzip, GZIP_WINDOW_BITS) == Z_OK ||
           FAIL_AT(error, content->name, 0, "out of memory to decompress it");
}

Content *content_open(const char *path, Error *error) {
    protected_add(path);
    Content *content = content_open_memory(path, NULL, 0, error);
    if (!content)
        return NULL;
    content->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (content->descriptor < 0)
        error_set_system(error, path, "open");
    else if (detect_compression(content, error) && check_reads(content, error))
        return content;
    content_close(content);
    return NULL;
}

void content_close(Content *content) {
    if (!content)
        return;
    if (content->archive)
        archive_read_free(content->archive);
    else if (content->compression)
        inflateEnd(&content->gzip);
    if (content->descriptor >= 0)
        close(content->descriptor);
    free(content->name);
    free(content);
}

bool content_read(Content *content, void *out, size_t capacity, size_t *size, Error *error) {
    bool ok = true;
    if (!content->compression)
        *size = read_plain(content, out, capacity);
    else if (content->archive)
        ok = read_filter(content, out, capacity, size, error);
    else
        ok = read_gzip(content, out, capacity, size, error);
    return check_reads(content, error) && ok;
}

int64_t content_seek(Content *content, int64_t offset, int whence) {
    if (whence == SEEK_CUR)
        offset -= (int64_t)content->waiting.length;
    off_t position = lseek(content->descriptor, offset, whence);
    if (position >= 0) {
        content->waiting.length = 0;
        content->consumed = (uint64_t)position;
    }
    return position;
}

const char *content_name(const Content *content) {
    return content->name;
}

bool content_is_compressed(const Content *content) {
    return content->compression != NULL;
}

uint64_t content_consumed(const Content *content) {
    return content->consumed;
}

bool content_truncated(const Content *content) {
    return content->truncated;
}
