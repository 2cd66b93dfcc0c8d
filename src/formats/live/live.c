#include "formats/live/live.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "formats/filename.h"
#include "formats/recording/parser.h"
#include "formats/recording/recording.h"
#include "formats/table/table.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define OPENED UINT64_MAX

/* A recording holds about so many times as many events as a table of its size. */
enum { RECORDING_DENSITY = 16 };

typedef struct {
    char *path;
    ReaderContext *reader;
    TableParser *table; /* one of these two is NULL */
    RecordingParser *recording;
    ino_t inode;
    uint64_t offset, line; /* consumed so far */
} LiveFile;

struct LiveTables {
    char *path;
    ReadState shared;
    TraceInfo *info;
    Places *places;
    Map seen; /* hash of a path -> OPENED, or the size at which it was not a table */
    LiveFile *files;
    size_t count, capacity;
    char *buffer;
    size_t buffer_capacity;
};

LiveTables *live_tables_new(const char *path, const EventSink *sink, TraceInfo *info,
                            Error *error) {
    LiveTables *tables = memory_new(1, sizeof *tables, error);
    if (!tables)
        return NULL;
    tables->shared = (ReadState){
        .sink = sink, .metadata = metadata_new(info, SOURCE_NONE, error), .lenient = true};
    tables->info = info;
    if (tables->shared.metadata && (tables->places = places_new(error)) &&
        memory_replace_text(&tables->path, path, error) &&
        memory_replace_text(&info->format, table_format.name, error))
        return tables;
    live_tables_free(tables);
    return NULL;
}

void live_tables_free(LiveTables *tables) {
    if (!tables)
        return;
    for (size_t i = 0; i < tables->count; i++) {
        table_free(tables->files[i].table);
        recording_parser_free(tables->files[i].recording);
        reader_free(tables->files[i].reader);
        free(tables->files[i].path);
    }
    metadata_free(tables->shared.metadata);
    places_free(tables->places);
    map_free(&tables->seen);
    free(tables->files);
    free(tables->buffer);
    free(tables->path);
    free(tables);
}

static bool open_table(LiveTables *tables, const char *path, ino_t inode, bool is_recording,
                       Error *error) {
    if (!ARRAY_RESERVE(tables->files, tables->capacity, tables->count + 1, error))
        return false;
    uint32_t number = (uint32_t)tables->count++;
    LiveFile *file = &tables->files[number];
    *file = (LiveFile){.inode = inode};
    if (!memory_replace_text(&file->path, path, error))
        return false;
    ReadSource source = {number, file->path, filename_base(file->path), 0};
    file->reader = reader_open(&tables->shared, source, 0, error);
    if (file->reader && is_recording) {
        file->recording =
            recording_parser_new(file->reader, file->path, tables->places, NULL, error);
        return file->recording && places_load(tables->places, path, error) &&
               memory_replace_text(&tables->info->format, recording_format.name, error);
    }
    file->table = file->reader ? table_new(file->reader, file->path, error) : NULL;
    return file->table != NULL;
}

/* A file that has no header yet is probed again when it has grown. */
static bool probe_file(LiveTables *tables, const char *path, Error *error) {
    uint64_t *seen = map_insert(&tables->seen, XXH3_64bits(path, strlen(path)), error);
    struct stat status;
    if (!seen || *seen == OPENED || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        *seen == (uint64_t)status.st_size)
        return seen != NULL;
    *seen = (uint64_t)status.st_size;
    if (filename_is_compressed(path))
        return true;
    char head[2 * RECORDING_HEAD_SIZE];
    Probe probe = {path, {head, 0}};
    Error ignored;
    Claim claim = lines_peek(path, head, sizeof head, &probe.head.length, &ignored)
                      ? recording_format.probe(&probe)
                      : CLAIM_NONE;
    if (claim == CLAIM_COMPANION ||
        (claim == CLAIM_NONE && table_format.probe(&(Probe){.path = path}) != CLAIM_TRACE))
        return true;
    *seen = OPENED;
    return open_table(tables, path, status.st_ino, claim == CLAIM_TRACE, error);
}

bool live_tables_scan(LiveTables *tables, size_t *count, Error *error) {
    DIR *folder = opendir(tables->path);
    bool ok = folder || errno == ENOENT ||
              (errno == ENOTDIR ? probe_file(tables, tables->path, error)
                                : FAIL_SYSTEM(error, tables->path, "read the folder"));
    for (struct dirent *entry; folder && ok && (entry = readdir(folder));) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", tables->path, entry->d_name);
        ok = filename_is_auxiliary(entry->d_name) || probe_file(tables, path, error);
    }
    if (folder)
        closedir(folder);
    *count = tables->count;
    return ok;
}

/* To the parser these two are comments like any other. */
static void read_heartbeat(Span line, TableUpdate *update) {
    static const char alive[] = "# alive: ";
    const size_t length = sizeof alive - 1;
    int64_t time;
    if (span_is(line, "# end"))
        update->ended = true;
    else if (span_starts_with(line, alive) &&
             number_parse_integer((Span){line.start + length, line.length - length}, -NANOS_LIMIT,
                                  NANOS_LIMIT, &time))
        update->alive = time;
}

static bool parse(LiveFile *file, const char *text, TableUpdate *update, Error *error) {
    LineReader *lines = lines_open_memory(file->path, text, update->bytes, error);
    Next next = lines ? NEXT_ITEM : NEXT_FAILED;
    for (Line line; next == NEXT_ITEM && (next = lines_next(lines, &line, error)) == NEXT_ITEM;) {
        line.number = ++file->line;
        if (line.text.start[0] == '#')
            read_heartbeat(line.text, update);
        LineVerdict verdict = table_read_line(file->table, &line, error);
        if (verdict == LINE_FATAL ||
            (verdict == LINE_BAD && !reader_bad_record(file->reader, line.number, false, error)))
            next = NEXT_FAILED;
    }
    lines_close(lines);
    file->offset += update->bytes;
    return next == NEXT_END && reader_flush(file->reader, error);
}

static bool parse_blocks(LiveFile *file, const char *bytes, TableUpdate *update, Error *error) {
    RecordDecoder *decoder = recording_parser_decoder(file->recording);
    if (!records_decode(decoder, bytes, update->bytes, error))
        return false;
    update->bytes = (size_t)(decoder->offset - file->offset);
    update->more &= !decoder->damage[0];
    update->alive = recording_parser_alive(file->recording);
    update->ended = recording_parser_ended(file->recording);
    file->offset = decoder->offset;
    return reader_flush(file->reader, error);
}

/* Leaves in the buffer the next `size` bytes or, of text, the whole lines among them. */
static bool fetch(LiveTables *tables, const LiveFile *file, int descriptor, size_t size,
                  TableUpdate *update, Error *error) {
    if (!ARRAY_RESERVE(tables->buffer, tables->buffer_capacity, size, error))
        return false;
    ssize_t got = pread(descriptor, tables->buffer, size, (off_t)file->offset);
    if (got < 0)
        return FAIL_SYSTEM(error, file->path, "read");
    for (update->bytes = (size_t)got;
         file->table && update->bytes > 0 && tables->buffer[update->bytes - 1] != '\n';)
        update->bytes--;
    return true;
}

static bool read_open(LiveTables *tables, LiveFile *file, int descriptor, size_t limit,
                      TableUpdate *update, Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return FAIL_SYSTEM(error, file->path, "read");
    update->replaced = status.st_ino != file->inode || (uint64_t)status.st_size < file->offset;
    update->modified =
        (Nanos)CLAMPED(status.st_mtim.tv_sec, 0, NANOS_LIMIT / NANOS_PER_SECOND - 1) *
            NANOS_PER_SECOND +
        status.st_mtim.tv_nsec;
    uint64_t waiting = update->replaced ? 0 : (uint64_t)status.st_size - file->offset;
    limit = file->recording ? limit / RECORDING_DENSITY + 1 : limit;
    for (; waiting > 0; limit *= 2) {
        update->more = waiting > limit;
        if (!fetch(tables, file, descriptor, (size_t)LESSER(waiting, limit), update, error))
            return false;
        if (file->table && update->bytes > 0)
            return parse(file, tables->buffer, update, error);
        if (file->recording && !parse_blocks(file, tables->buffer, update, error))
            return false;
        if (update->bytes > 0 || !update->more)
            break;
        if (file->table && limit > LINE_LIMIT)
            return FAIL_AT(error, file->path, file->line + 1,
                           "the line is longer than the limit of 1 MiB");
    }
    return true;
}

/* Opening it each time also makes a network file system look at the file again. */
bool live_tables_read(LiveTables *tables, size_t number, size_t limit, TableUpdate *update,
                      Error *error) {
    LiveFile *file = &tables->files[number];
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    *update = (TableUpdate){.alive = NANOS_NEVER, .replaced = descriptor < 0};
    if (descriptor < 0)
        return errno == ENOENT || FAIL_SYSTEM(error, file->path, "open");
    bool ok = read_open(tables, file, descriptor, limit, update, error);
    close(descriptor);
    return ok;
}
