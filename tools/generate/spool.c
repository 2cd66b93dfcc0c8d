#define ZLIB_CONST

#include "tools/generate/spool.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/storage/output.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    ALL_BUFFERS = 128 << 20,
    LARGEST_BUFFER = 1 << 20,
    SMALLEST_BUFFER = 4 * SPOOL_LONGEST_ROW,
    GZIP_WINDOW_BITS = 15 + 16,
    GZIP_MEMORY_LEVEL = 8,
};

typedef struct {
    size_t used;
    bool started; /* its file exists and has the header */
} FileBuffer;

struct Spool {
    SpoolDestination destination;
    const char *header;
    uint32_t file_count, current;
    int digits; /* in a file's name */
    FileBuffer *buffers;
    char *bytes;
    size_t buffer_size;
    Output *output; /* of a single file that is not standard output */
    z_stream zip;
};

static bool check_empty_folder(const char *path, Error *error) {
    DIR *folder = opendir(path);
    if (!folder)
        return FAIL_SYSTEM(error, path, "open the folder");
    bool empty = true;
    for (const struct dirent *entry; empty && (entry = readdir(folder));)
        empty = entry->d_name[0] == '.';
    closedir(folder);
    return empty || FAIL_AT(error, path, 0,
                            "the folder is not empty, and its files would be read as part of "
                            "the trace; name a new one");
}

static bool open_destination(Spool *spool, Error *error) {
    const char *path = spool->destination.path;
    if (spool->destination.gzip &&
        deflateInit2(&spool->zip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                     GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return FAIL(error, "out of memory for compression");
    if (!spool->destination.single)
        return output_make_folder(path, error) && check_empty_folder(path, error);
    if (strcmp(path, "-") == 0)
        return true;
    spool->output = output_open(path, error);
    return spool->output != NULL;
}

Spool *spool_open(const SpoolDestination *destination, uint32_t nodes, const char *header,
                  Error *error) {
    Spool *spool = memory_new(1, sizeof *spool, error);
    if (!spool)
        return NULL;
    uint32_t count = destination->single ? 1 : nodes;
    *spool = (Spool){*destination, header, count, .digits = snprintf(NULL, 0, "%u", count - 1)};
    spool->buffer_size = CLAMPED(ALL_BUFFERS / count, SMALLEST_BUFFER, LARGEST_BUFFER);
    spool->buffers = memory_new(count, sizeof *spool->buffers, error);
    spool->bytes = memory_new(count, spool->buffer_size, error);
    if (spool->buffers && spool->bytes && open_destination(spool, error))
        return spool;
    spool_discard(spool);
    return NULL;
}

static void name_file(const Spool *spool, uint32_t file, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/node-%0*u.csv%s", spool->destination.path, spool->digits, file,
             spool->destination.gzip ? ".gz" : "");
}

/* The `last` piece of a flush ends a gzip member. Members in a row are one gzip file. */
static void write_piece(Spool *spool, FILE *stream, const char *text, size_t size, bool last) {
    if (!spool->destination.gzip) {
        fwrite(text, 1, size, stream);
        return;
    }
    z_stream *zip = &spool->zip;
    zip->next_in = (const Bytef *)text;
    zip->avail_in = (uInt)size;
    do {
        Bytef packed[1 << 16];
        zip->next_out = packed;
        zip->avail_out = sizeof packed;
        deflate(zip, last ? Z_FINISH : Z_NO_FLUSH);
        fwrite(packed, 1, sizeof packed - zip->avail_out, stream);
        zip->next_out = NULL;
    } while (zip->avail_out == 0);
    if (last)
        deflateReset(zip);
}

static bool write_buffer(Spool *spool, uint32_t file, FILE *stream) {
    FileBuffer *buffer = &spool->buffers[file];
    if (!buffer->started)
        write_piece(spool, stream, spool->header, strlen(spool->header), false);
    write_piece(spool, stream, spool->bytes + file * spool->buffer_size, buffer->used, true);
    *buffer = (FileBuffer){.started = true};
    return !ferror(stream);
}

static bool flush(Spool *spool, uint32_t file, Error *error) {
    if (spool->destination.single) {
        FILE *stream = spool->output ? output_stream(spool->output) : stdout;
        return (write_buffer(spool, file, stream) && fflush(stream) == 0) ||
               FAIL_SYSTEM(error, spool->destination.path, "write");
    }
    char path[PATH_MAX];
    name_file(spool, file, path);
    FILE *stream = fopen(path, spool->buffers[file].started ? "ab" : "wbx");
    if (!stream)
        return FAIL_SYSTEM(error, path, "write");
    bool written = write_buffer(spool, file, stream);
    return (fclose(stream) == 0 && written) || FAIL_SYSTEM(error, path, "write");
}

char *spool_begin_row(Spool *spool, uint32_t node, Error *error) {
    uint32_t file = spool->current = spool->destination.single ? 0 : node;
    const FileBuffer *buffer = &spool->buffers[file];
    if (buffer->used + SPOOL_LONGEST_ROW > spool->buffer_size && !flush(spool, file, error))
        return NULL;
    return spool->bytes + file * spool->buffer_size + buffer->used;
}

void spool_end_row(Spool *spool, const char *end) {
    const char *start = spool->bytes + spool->current * spool->buffer_size;
    spool->buffers[spool->current].used = (size_t)(end - start);
}

static void release(Spool *spool) {
    deflateEnd(&spool->zip);
    free(spool->buffers);
    free(spool->bytes);
    free(spool);
}

bool spool_commit(Spool *spool, Error *error) {
    for (uint32_t file = 0; file < spool->file_count; file++) {
        if (!flush(spool, file, error)) {
            spool_discard(spool);
            return false;
        }
    }
    bool ok = !spool->output || output_commit(spool->output, error);
    release(spool);
    return ok;
}

void spool_discard(Spool *spool) {
    output_discard(spool->output);
    bool has_files = !spool->destination.single && spool->buffers;
    for (uint32_t file = 0; has_files && file < spool->file_count; file++) {
        char path[PATH_MAX];
        name_file(spool, file, path);
        if (spool->buffers[file].started)
            unlink(path);
    }
    release(spool);
}
