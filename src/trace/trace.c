/* Opens a .sct file: its header, its table of contents, its TraceInfo and its directories. */
#include "trace/trace.h"

#include "base/memory.h"
#include "base/storage/pages.h"
#include "base/storage/protected.h"
#include "trace/sct/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool trace_verify(const Trace *trace, const Progress *progress, Error *error) {
    for (uint64_t offset = SCT_HEADER_SIZE; offset < trace->size;) {
        VarintReader content = {0};
        uint32_t type = (uint32_t)sct_load(trace->bytes + offset);
        if (!sct_open_block(trace, offset, type, &content, error) ||
            !progress_step(progress, "Checking", offset, trace->size, error))
            return false;
        offset = sct_padded((uint64_t)(content.end - trace->bytes));
    }
    return true;
}

static bool read_info(Trace *trace, uint64_t offset, Error *error) {
    VarintReader content = {0};
    if (!sct_open_block(trace, offset, SCT_INFO, &content, error) ||
        !sct_decode_info(&content, &trace->info, error))
        return false;
    return !content.overrun || sct_damaged(trace, "a bad summary", offset, error);
}

static bool read_choices(Trace *trace, uint64_t offset, Error *error) {
    VarintReader content = {0};
    if (!sct_open_block(trace, offset, SCT_CHOICES, &content, error))
        return false;
    trace->info.choices = content.at;
    trace->info.choices_size = (size_t)(content.end - content.at);
    return true;
}

static bool read_directory(Trace *trace, uint64_t offset, uint32_t type, Error *error) {
    VarintReader content = {0};
    if (!sct_open_block(trace, offset, type, &content, error))
        return false;
    bool events = type == SCT_EVENT_DIRECTORY;
    SctDirectory *directory = events ? &trace->events : &trace->messages;
    const TraceInfo *info = &trace->info;
    SctEntry last;
    if (!sct_directory_read(directory, &content, info->duration, &last, error))
        return false;
    bool valid = !content.overrun && last.offset < trace->size &&
                 last.first + last.count == (events ? info->event_count : info->message_count) &&
                 last.sends_before + last.sends == (events ? info->message_count : 0);
    return valid || sct_damaged(trace, "a bad directory", offset, error);
}

/* Where the blocks are that the table of contents lists; 0 for those that it does not. */
typedef struct {
    uint64_t info, events, messages, index, choices;
} Contents;

static bool read_contents(const Trace *trace, Contents *contents, Error *error) {
    uint64_t offset = sct_load(trace->bytes + trace->size - 8);
    VarintReader rows = {0};
    if (trace->size % 8 != 0 || !sct_locate_block(trace, offset, SCT_CONTENTS, &rows) ||
        rows.end != trace->bytes + trace->size)
        return FAIL_AT(error, trace->name, 0,
                       "the merged trace is cut short or damaged at its end; merge it again");
    if (!sct_open_block(trace, offset, SCT_CONTENTS, &rows, error))
        return false;
    for (; rows.end - rows.at >= SCT_CONTENTS_ROW_SIZE; rows.at += SCT_CONTENTS_ROW_SIZE) {
        uint64_t type = sct_load(rows.at), place = sct_load(rows.at + 8);
        if (type == SCT_INFO)
            contents->info = place;
        else if (type == SCT_EVENT_DIRECTORY)
            contents->events = place;
        else if (type == SCT_MESSAGE_DIRECTORY)
            contents->messages = place;
        else if (type == SCT_INDEX)
            contents->index = place;
        else if (type == SCT_CHOICES)
            contents->choices = place;
        else if (!(type & SCT_OPTIONAL_BIT))
            return FAIL_AT(error, trace->name, 0,
                           "the merged trace has a part that only a newer Seecube can read");
    }
    return true;
}

static bool check_header(const Trace *trace, Error *error) {
    if (memcmp(trace->bytes, SCT_MAGIC, SCT_MAGIC_SIZE) != 0)
        return FAIL_AT(error, trace->name, 0, "not a merged trace, or damaged at its start");
    uint64_t version = sct_load(trace->bytes + SCT_MAGIC_SIZE);
    if (version > SCT_VERSION)
        return FAIL_AT(error, trace->name, 0,
                       "the merged trace has format version %" PRIu64
                       ", which is newer than this Seecube reads (%d)",
                       version, SCT_VERSION);
    return version != 0 || sct_damaged(trace, "version 0", SCT_MAGIC_SIZE, error);
}

static bool read_parts(Trace *trace, Error *error) {
    Contents contents = {0};
    if (!check_header(trace, error) || !read_contents(trace, &contents, error) ||
        (trace->size <= SCT_SMALL_FILE && !trace_verify(trace, NULL, error)) ||
        !read_info(trace, contents.info, error) ||
        (contents.choices != 0 && !read_choices(trace, contents.choices, error)) ||
        !read_directory(trace, contents.events, SCT_EVENT_DIRECTORY, error) ||
        !read_directory(trace, contents.messages, SCT_MESSAGE_DIRECTORY, error))
        return false;
    if (contents.index != 0) {
        VarintReader index;
        if (!sct_locate_block(trace, contents.index, SCT_INDEX, &index))
            return sct_damaged(trace, "a bad block header", contents.index, error);
        trace->index = index.at;
        trace->index_size = (size_t)(index.end - index.at);
    }
    trace->checked = memory_new(trace->messages.count, sizeof *trace->checked, error);
    return trace->checked != NULL;
}

static bool copy_file(Trace *trace, int descriptor, Error *error) {
    trace->bytes = trace->copy = memory_new(trace->size, 1, error);
    for (size_t done = 0; trace->copy && done < trace->size;) {
        ssize_t got = pread(descriptor, trace->copy + done, trace->size - done, (off_t)done);
        if (got == 0)
            return FAIL_AT(error, trace->name, 0, "the merged trace is cut short; merge it again");
        if (got < 0 && errno != EINTR)
            return FAIL_SYSTEM(error, trace->name, "read");
        done += got > 0 ? (size_t)got : 0;
    }
    return trace->copy != NULL;
}

/* A file that has a name may be cut short or overwritten by another program at any time. */
static bool load_named_file(Trace *trace, int descriptor, Error *error) {
    if (trace->size <= SCT_SMALL_FILE)
        return copy_file(trace, descriptor, error);
    trace->mapping = mapping_open(descriptor, trace->size, trace->name, error);
    trace->bytes = trace->mapping ? trace->mapping->bytes : NULL;
    return trace->mapping != NULL;
}

static bool load_working_file(Trace *trace, int descriptor, Error *error) {
    void *bytes = mmap(NULL, trace->size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED)
        return FAIL_SYSTEM(error, trace->name, "map");
    trace->bytes = bytes;
    return true;
}

static bool measure_file(Trace *trace, int descriptor, Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return FAIL_SYSTEM(error, trace->name, "read");
    if (!S_ISREG(status.st_mode))
        return FAIL_AT(error, trace->name, 0, "a merged trace must be a regular file");
    if (status.st_size < SCT_HEADER_SIZE)
        return FAIL_AT(error, trace->name, 0, "the merged trace is cut short; merge it again");
    trace->size = (size_t)status.st_size;
    return true;
}

void trace_release(const Trace *trace) {
    if (!trace->info.growing && !trace->copy)
        pages_release(trace->bytes, trace->size);
}

static Trace *open_with(bool (*load)(Trace *, int, Error *), int descriptor, const char *name,
                        Error *error) {
    Trace *trace = memory_new(1, sizeof *trace, error);
    if (trace && memory_replace_text(&trace->name, name, error) &&
        trace_info_init(&trace->info, error) && measure_file(trace, descriptor, error) &&
        load(trace, descriptor, error) && read_parts(trace, error))
        return trace;
    trace_close(trace);
    return NULL;
}

Trace *trace_open_descriptor(int descriptor, const char *name, Error *error) {
    return open_with(load_working_file, descriptor, name, error);
}

Trace *trace_open(const char *path, Error *error) {
    protected_add(path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        error_set_system(error, path, "open");
        return NULL;
    }
    Trace *trace = open_with(load_named_file, descriptor, path, error);
    close(descriptor);
    return trace;
}

bool trace_is_merged_file(const char *path) {
    /* Only a regular file is opened: looking into a pipe would take its first bytes away. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    char magic[SCT_MAGIC_SIZE];
    ssize_t size = read(descriptor, magic, sizeof magic);
    close(descriptor);
    return size >= 4 && memcmp(magic, SCT_MAGIC, (size_t)size) == 0;
}

void trace_close(Trace *trace) {
    if (!trace)
        return;
    if (trace->bytes && !trace->copy && !trace->mapping)
        munmap((void *)trace->bytes, trace->size);
    mapping_close(trace->mapping);
    free(trace->copy);
    if (!trace->live_entries.bytes)
        sct_directory_free(&trace->events);
    scratch_view_close(&trace->live_entries);
    scratch_view_close(&trace->live_messages);
    trace_info_free(&trace->info);
    sct_directory_free(&trace->messages);
    free(trace->checked);
    free(trace->name);
    free(trace);
}

const char *trace_name(const Trace *trace) {
    return trace->name;
}

const TraceInfo *trace_info(const Trace *trace) {
    return &trace->info;
}

const void *trace_stored_index(const Trace *trace, size_t *size) {
    *size = trace->index_size;
    return trace->index;
}
