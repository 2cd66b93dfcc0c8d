#include "formats/table/live.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "formats/common/filename.h"
#include "formats/context/read_state.h"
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

#define ADOPTED UINT64_MAX

typedef struct {
    Input *input; /* the intake points to it */
    ReaderContext *intake;
    Table *table;
    ino_t inode;
    uint64_t offset, line; /* taken in so far */
} Tail;

struct LiveTables {
    char *path;
    Reading reading;
    Map seen; /* by the hash of a path: ADOPTED, or its size when it was last found to be no table
               */
    Tail *tails;
    size_t count, capacity;
    char *buffer;
    size_t buffer_capacity;
};

LiveTables *live_tables_new(const char *path, const EventSink *sink, TraceInfo *info,
                            Error *error) {
    LiveTables *tables = memory_new(1, sizeof *tables, error);
    if (!tables)
        return NULL;
    tables->reading =
        (Reading){.sink = sink, .metadata = metadata_new(info, error), .lenient = true};
    if (tables->reading.metadata && memory_replace_text(&tables->path, path, error) &&
        memory_replace_text(&info->format, table_reader.name, error))
        return tables;
    live_tables_free(tables);
    return NULL;
}

void live_tables_free(LiveTables *tables) {
    if (!tables)
        return;
    for (size_t i = 0; i < tables->count; i++) {
        table_free(tables->tails[i].table);
        reader_free(tables->tails[i].intake);
        free(tables->tails[i].input->path);
        free(tables->tails[i].input);
    }
    metadata_free(tables->reading.metadata);
    map_free(&tables->seen);
    free(tables->tails);
    free(tables->buffer);
    free(tables->path);
    free(tables);
}

static bool adopt(LiveTables *tables, const char *path, ino_t inode, Error *error) {
    Input *input = ARRAY_RESERVE(tables->tails, tables->capacity, tables->count + 1, error)
                       ? memory_new(1, sizeof *input, error)
                       : NULL;
    if (!input)
        return false;
    uint32_t source = (uint32_t)tables->count++;
    Tail *tail = &tables->tails[source];
    *tail = (Tail){input, .inode = inode};
    if (!memory_replace_text(&input->path, path, error))
        return false;
    input->name = filename_base(input->path);
    tail->intake = reader_open(&tables->reading, input, source, 0, error);
    tail->table = tail->intake ? table_new(tail->intake, tail->input->path, error) : NULL;
    return tail->table != NULL;
}

/* A file that has no header yet is asked again when it has grown. */
static bool consider(LiveTables *tables, const char *path, Error *error) {
    uint64_t *seen = map_insert(&tables->seen, XXH3_64bits(path, strlen(path)), error);
    struct stat status;
    if (!seen || *seen == ADOPTED || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        *seen == (uint64_t)status.st_size)
        return seen != NULL;
    *seen = (uint64_t)status.st_size;
    if (filename_is_compressed(path) || table_reader.probe(&(Probe){.path = path}) != CLAIM_TRACE)
        return true;
    *seen = ADOPTED;
    return adopt(tables, path, status.st_ino, error);
}

bool live_tables_scan(LiveTables *tables, size_t *count, Error *error) {
    DIR *folder = opendir(tables->path);
    bool ok = folder || errno == ENOENT ||
              (errno == ENOTDIR ? consider(tables, tables->path, error)
                                : FAIL_SYSTEM(error, tables->path, "read the folder"));
    for (struct dirent *entry; folder && ok && (entry = readdir(folder));) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", tables->path, entry->d_name);
        ok = filename_is_aside(entry->d_name) || consider(tables, path, error);
    }
    if (folder)
        closedir(folder);
    *count = tables->count;
    return ok;
}

/* To the parser these two are comments like any other. */
static void note_sign_of_life(Span line, TableNews *news) {
    static const char alive[] = "# alive: ";
    const size_t length = sizeof alive - 1;
    int64_t time;
    if (span_is(line, "# end"))
        news->ended = true;
    else if (span_starts_with(line, alive) &&
             number_parse_integer((Span){line.start + length, line.length - length}, -NANOS_LIMIT,
                                  NANOS_LIMIT, &time))
        news->alive = time;
}

static bool parse(Tail *tail, const char *text, TableNews *news, Error *error) {
    LineReader *lines = lines_open_memory(tail->input->path, text, news->bytes, error);
    Next next = lines ? NEXT_ITEM : NEXT_FAILED;
    for (Line line; next == NEXT_ITEM && (next = lines_next(lines, &line, error)) == NEXT_ITEM;) {
        line.number = ++tail->line;
        if (line.text.start[0] == '#')
            note_sign_of_life(line.text, news);
        LineVerdict verdict = table_read_line(tail->table, &line, error);
        if (verdict == LINE_FATAL ||
            (verdict == LINE_BAD && !reader_bad_record(tail->intake, line.number, false, error)))
            next = NEXT_FAILED;
    }
    lines_close(lines);
    tail->offset += news->bytes;
    return next == NEXT_END && reader_pass_on(tail->intake, error);
}

/* Leaves in the buffer the whole lines among the next `size` bytes. */
static bool fetch(LiveTables *tables, const Tail *tail, int descriptor, size_t size,
                  TableNews *news, Error *error) {
    if (!ARRAY_RESERVE(tables->buffer, tables->buffer_capacity, size, error))
        return false;
    ssize_t got = pread(descriptor, tables->buffer, size, (off_t)tail->offset);
    if (got < 0)
        return FAIL_SYSTEM(error, tail->input->path, "read");
    for (news->bytes = (size_t)got; news->bytes > 0 && tables->buffer[news->bytes - 1] != '\n';)
        news->bytes--;
    return true;
}

static bool read_open(LiveTables *tables, Tail *tail, int descriptor, size_t limit, TableNews *news,
                      Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return FAIL_SYSTEM(error, tail->input->path, "read");
    news->replaced = status.st_ino != tail->inode || (uint64_t)status.st_size < tail->offset;
    news->modified = (Nanos)CLAMPED(status.st_mtim.tv_sec, 0, NANOS_LIMIT / NANOS_PER_SECOND - 1) *
                         NANOS_PER_SECOND +
                     status.st_mtim.tv_nsec;
    uint64_t waiting = news->replaced ? 0 : (uint64_t)status.st_size - tail->offset;
    for (; waiting > 0; limit *= 2) {
        news->more = waiting > limit;
        if (!fetch(tables, tail, descriptor, (size_t)LESSER(waiting, limit), news, error))
            return false;
        if (news->bytes > 0)
            return parse(tail, tables->buffer, news, error);
        if (!news->more)
            break;
        if (limit > LINE_LIMIT)
            return FAIL_AT(error, tail->input->path, tail->line + 1,
                           "the line is longer than the limit of 1 MiB");
    }
    return true;
}

/* Opening it each time also makes a network file system look at the file again. */
bool live_tables_read(LiveTables *tables, size_t number, size_t limit, TableNews *news,
                      Error *error) {
    Tail *tail = &tables->tails[number];
    int descriptor = open(tail->input->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    *news = (TableNews){.alive = NANOS_NEVER, .replaced = descriptor < 0};
    if (descriptor < 0)
        return errno == ENOENT || FAIL_SYSTEM(error, tail->input->path, "open");
    bool ok = read_open(tables, tail, descriptor, limit, news, error);
    close(descriptor);
    return ok;
}
