#include "trace/writer.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "base/storage/output.h"
#include "trace/sct/file.h"
#include "trace/trace.h"

#include <stdlib.h>
#include <xxhash.h>

_Static_assert((int)TRACE_BLOCK_ITEMS <= (int)SCT_BLOCK_ITEMS, "the format limits a block");

/* Large stretches are copied in pieces, to keep them out of memory. */
enum { COPY_SIZE = 1 << 20 };

typedef enum { LIST_EVENTS, LIST_MESSAGES, LIST_COUNT } List;

typedef struct {
    int descriptor;
    const char *name;
    uint64_t offset; /* of the next block */
    uint8_t contents[SCT_MOST_CONTENTS * SCT_CONTENTS_ROW_SIZE + 8];
    size_t contents_size;
} File;

typedef struct {
    SctEntry entry; /* with an offset into its part */
    List list;
} PartBlock;

struct TracePart {
    _Alignas(64) uint8_t *bytes;
    size_t size, capacity;
    PartBlock *blocks;
    size_t block_count, block_capacity;
    const TraceInfo *info;
};

typedef struct {
    Scratch rows; /* after room for their number */
    uint64_t count;
    SctEntry last;
} Directory;

/* A part on its way to the leader has this, then its blocks, then its bytes. */
typedef struct {
    size_t block_count, size;
} PartHead;

typedef struct {
    const TraceInfo *info;
    const TraceSource *source;
    const Progress *progress;
    uint64_t events_written;
    File file;
    Directory directories[LIST_COUNT];
    Scratch packed; /* the round's parts of processes other than the leader */
    TracePart parts[PARALLEL_MOST_WORKERS];
} Writer;

static bool write_bytes(File *file, const void *bytes, size_t size, Error *error) {
    file->offset += size;
    return output_write_at(file->descriptor, file->name, bytes, size, file->offset - size, error);
}

static bool write_padding(File *file, Error *error) {
    static const uint8_t padding[8] = {0};
    return write_bytes(file, padding, sct_padded(file->offset) - file->offset, error);
}

static bool write_block(File *file, uint32_t type, const void *content, size_t size, Error *error) {
    uint8_t header[SCT_BLOCK_HEADER_SIZE];
    sct_write_block_header(header, type, content, size);
    return write_bytes(file, header, sizeof header, error) &&
           write_bytes(file, content, size, error) && write_padding(file, error);
}

static void list_block(File *file, uint64_t type, uint64_t offset) {
    sct_store(file->contents + file->contents_size, type);
    sct_store(file->contents + file->contents_size + 8, offset);
    file->contents_size += SCT_CONTENTS_ROW_SIZE;
}

static bool write_listed(File *file, uint32_t type, const void *content, size_t size,
                         Error *error) {
    list_block(file, type, file->offset);
    return write_block(file, type, content, size, error);
}

static bool write_contents(File *file, Error *error) {
    sct_store(file->contents + file->contents_size, file->offset);
    return write_block(file, SCT_CONTENTS, file->contents, file->contents_size + 8, error);
}

/* Returns where the content goes, or NULL. */
static uint8_t *begin_block(TracePart *part, Error *error) {
    if (!ARRAY_RESERVE(part->bytes, part->capacity, part->size + SCT_MOST_BLOCK_SIZE, error) ||
        !ARRAY_RESERVE(part->blocks, part->block_capacity, part->block_count + 1, error))
        return NULL;
    return part->bytes + part->size + SCT_BLOCK_HEADER_SIZE;
}

static void end_block(TracePart *part, List list, SctEntry entry, uint8_t *end) {
    entry.offset = part->size;
    part->blocks[part->block_count++] = (PartBlock){entry, list};
    part->size += sct_finish_block(part->bytes + part->size,
                                   list == LIST_EVENTS ? SCT_EVENTS : SCT_MESSAGES, end);
}

bool trace_part_add_events(TracePart *part, const RecordRun *events, Error *error) {
    SctEntry entry;
    uint8_t *content = begin_block(part, error);
    if (!content)
        return false;
    uint8_t *end = sct_encode_records(events, part->info, content, &entry);
    end_block(part, LIST_EVENTS, entry, end);
    return true;
}

bool trace_part_add_messages(TracePart *part, const Message *messages, uint32_t count,
                             Error *error) {
    SctEntry entry;
    uint8_t *content = begin_block(part, error);
    if (!content)
        return false;
    uint8_t *end = sct_encode_messages(messages, count, content, &entry);
    end_block(part, LIST_MESSAGES, entry, end);
    return true;
}

static bool add_row(Directory *directory, SctEntry entry, Error *error) {
    uint8_t row[6 * VARINT_MOST_BYTES], *end = row;
    end = varint_put(end, entry.offset - directory->last.offset);
    end = varint_put(end, entry.count);
    end = varint_put(end, (uint64_t)(entry.from - directory->last.to));
    end = varint_put(end, (uint64_t)(entry.to - entry.from));
    end = varint_put(end, entry.sends);
    end = varint_put(end, entry.marks);
    directory->last = entry;
    directory->count++;
    return scratch_append(&directory->rows, row, (size_t)(end - row), error);
}

static bool encode_part(void *context, size_t number, size_t worker, Error *error) {
    Writer *writer = context;
    TracePart *part = &writer->parts[worker];
    part->info = writer->info;
    part->size = part->block_count = 0;
    return writer->source->fill(writer->source->context, number, worker, part, error);
}

static bool write_part(Writer *writer, const PartBlock *blocks, PartHead head, const void *bytes,
                       Error *error) {
    for (size_t i = 0; i < head.block_count; i++) {
        PartBlock block = blocks[i];
        block.entry.offset += writer->file.offset;
        writer->events_written += block.list == LIST_EVENTS ? block.entry.count : 0;
        if (!add_row(&writer->directories[block.list], block.entry, error))
            return false;
    }
    return write_bytes(&writer->file, bytes, head.size, error) &&
           progress_step(writer->progress, "Merging", writer->events_written,
                         writer->info->event_count, error);
}

static bool commit_part(void *context, size_t number, size_t worker, Error *error) {
    (void)number;
    Writer *writer = context;
    const TracePart *part = &writer->parts[worker];
    PartHead head = {part->block_count, part->size};
    if (group_leads(writer->source->group))
        return write_part(writer, part->blocks, head, part->bytes, error);
    return scratch_append(&writer->packed, &head, sizeof head, error) &&
           scratch_append(&writer->packed, part->blocks, head.block_count * sizeof(PartBlock),
                          error) &&
           scratch_append(&writer->packed, part->bytes, head.size, error) &&
           progress_step(writer->progress, "Merging", 0, 1, error);
}

/* The leader takes the others' parts from a few of them at a time, to bound its memory. */
static bool write_others_parts(Writer *writer, Error *error) {
    enum { PROCESSES_AT_ONCE = 8 };
    Group *group = writer->source->group;
    Scratch nothing = {0};
    for (uint32_t first = 0; first < group->size; first += PROCESSES_AT_ONCE) {
        bool takes_part = group_leads(group) || group->self - first < PROCESSES_AT_ONCE;
        if (!group_gather(group, takes_part ? &writer->packed : &nothing, error))
            return false;
        if (!group_leads(group))
            continue;
        for (Parcel rest = {writer->packed.bytes, writer->packed.size}; rest.size > 0;) {
            const PartHead *head = parcel_skip(&rest, sizeof *head);
            const PartBlock *blocks = parcel_skip(&rest, head->block_count * sizeof *blocks);
            if (!write_part(writer, blocks, *head, parcel_skip(&rest, head->size), error))
                return false;
        }
        writer->packed.size = 0;
    }
    return true;
}

static bool write_round(Writer *writer, size_t round, Error *error) {
    const TraceSource *source = writer->source;
    size_t count;
    writer->packed.size = 0;
    return source->begin_round(source->context, round, &count, error) &&
           parallel_run_ordered(count, source->workers, encode_part, commit_part, writer, error) &&
           write_others_parts(writer, error);
}

static bool write_directory(Writer *writer, List list, Error *error) {
    const Directory *directory = &writer->directories[list];
    uint8_t count[VARINT_MOST_BYTES];
    size_t size = (size_t)(varint_put(count, directory->count) - count);
    uint8_t *start = (uint8_t *)directory->rows.bytes + VARINT_MOST_BYTES - size;
    memcpy(start, count, size);
    return write_listed(&writer->file,
                        list == LIST_EVENTS ? SCT_EVENT_DIRECTORY : SCT_MESSAGE_DIRECTORY, start,
                        size + directory->rows.size - VARINT_MOST_BYTES, error);
}

static bool write_start(Writer *writer, Error *error) {
    uint8_t header[SCT_HEADER_SIZE] = SCT_MAGIC;
    sct_store(header + SCT_MAGIC_SIZE, SCT_VERSION);
    for (List list = 0; list < LIST_COUNT; list++)
        if (!scratch_resize(&writer->directories[list].rows, VARINT_MOST_BYTES, error))
            return false;
    return write_bytes(&writer->file, header, sizeof header, error);
}

static bool write_end(Writer *writer, const TraceInfo *info, Error *error) {
    Scratch encoded_info = {0};
    bool ok = write_directory(writer, LIST_EVENTS, error) &&
              write_directory(writer, LIST_MESSAGES, error) &&
              sct_encode_info(info, &encoded_info, error) &&
              write_listed(&writer->file, SCT_INFO, encoded_info.bytes, encoded_info.size, error) &&
              write_contents(&writer->file, error);
    scratch_free(&encoded_info);
    return ok;
}

bool trace_write(const TraceInfo *info, const TraceSource *source, int descriptor, const char *name,
                 const Progress *progress, Error *error) {
    Writer writer = {info, source, progress, .file = {.descriptor = descriptor, .name = name}};
    bool leads = group_leads(source->group), ok = !leads || write_start(&writer, error);
    for (size_t round = 0; ok && round < source->round_count; round++)
        ok = write_round(&writer, round, error);
    ok = ok && (!leads || write_end(&writer, info, error));
    for (List list = 0; list < LIST_COUNT; list++)
        scratch_free(&writer.directories[list].rows);
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++) {
        free(writer.parts[worker].bytes);
        free(writer.parts[worker].blocks);
    }
    scratch_free(&writer.packed);
    return ok;
}

/* Copies the table of contents, without any index, and seeks to its start. The new blocks
 * overwrite it, so that a file cut off before its index is not taken for a whole one. */
static bool reopen(File *file, Error *error) {
    Trace *trace = trace_open_descriptor(file->descriptor, file->name, error);
    if (!trace)
        return false;
    const uint8_t *end = trace->bytes + trace->size;
    file->offset = sct_load(end - 8);
    const uint8_t *row = trace->bytes + file->offset + SCT_BLOCK_HEADER_SIZE;
    bool fits = (end - row) / SCT_CONTENTS_ROW_SIZE < SCT_MOST_CONTENTS;
    for (; fits && end - row >= SCT_CONTENTS_ROW_SIZE; row += SCT_CONTENTS_ROW_SIZE)
        if (sct_load(row) != SCT_INDEX)
            list_block(file, sct_load(row), sct_load(row + 8));
    trace_close(trace);
    return fits || FAIL_AT(error, file->name, 0, "the merged trace has too many parts");
}

typedef struct {
    File file;
    XXH3_state_t *hash;
} IndexBlock;

static bool write_index_bytes(void *context, const void *bytes, size_t size, Error *error) {
    IndexBlock *block = context;
    XXH3_64bits_update(block->hash, bytes, size);
    return write_bytes(&block->file, bytes, size, error);
}

static bool write_index(IndexBlock *block, IndexSource source, void *context, Error *error) {
    File *file = &block->file;
    XXH3_64bits_reset_withSeed(block->hash, SCT_INDEX);
    uint64_t start = file->offset;
    list_block(file, SCT_INDEX, start);
    file->offset += SCT_BLOCK_HEADER_SIZE;
    if (!source(context, (IndexSink){write_index_bytes, block}, error))
        return false;
    uint8_t header[SCT_BLOCK_HEADER_SIZE];
    sct_store_block_header(header, SCT_INDEX, file->offset - start - sizeof header,
                           XXH3_64bits_digest(block->hash));
    return write_padding(file, error) &&
           output_write_at(file->descriptor, file->name, header, sizeof header, start, error);
}

bool trace_append_index(int descriptor, const char *name, IndexSource source, void *context,
                        Error *error) {
    IndexBlock block = {{.descriptor = descriptor, .name = name}, XXH3_createState()};
    bool ok = (block.hash || FAIL(error, "out of memory")) && reopen(&block.file, error) &&
              write_index(&block, source, context, error) && write_contents(&block.file, error);
    XXH3_freeState(block.hash);
    return ok;
}

bool trace_copy(const Trace *trace, int descriptor, const char *name, const Progress *progress,
                Error *error) {
    File file = {.descriptor = descriptor, .name = name};
    uint64_t end = sct_load(trace->bytes + trace->size - 8);
    const uint8_t *last = trace->bytes + trace->size - SCT_CONTENTS_ROW_SIZE;
    for (const uint8_t *row = trace->bytes + end + SCT_BLOCK_HEADER_SIZE; row <= last;
         row += SCT_CONTENTS_ROW_SIZE) {
        if (file.contents_size / SCT_CONTENTS_ROW_SIZE == SCT_MOST_CONTENTS)
            return FAIL_AT(error, trace->name, 0, "the merged trace has too many parts");
        if (sct_load(row) != SCT_CHOICES)
            list_block(&file, sct_load(row), sct_load(row + 8));
    }
    /* The choices are the last block, as they are appended. */
    if (trace->info.choices && sct_padded((uint64_t)(trace->info.choices - trace->bytes) +
                                          trace->info.choices_size) == end)
        end = (uint64_t)(trace->info.choices - trace->bytes) - SCT_BLOCK_HEADER_SIZE;
    while (file.offset < end) {
        if (!write_bytes(&file, trace->bytes + file.offset, LESSER(end - file.offset, COPY_SIZE),
                         error) ||
            !progress_step(progress, "Copying", file.offset, end, error))
            return false;
        trace_release(trace);
    }
    return write_contents(&file, error);
}

bool trace_append_choices(int descriptor, const char *name, const void *bytes, size_t size,
                          Error *error) {
    File file = {.descriptor = descriptor, .name = name};
    return reopen(&file, error) && write_listed(&file, SCT_CHOICES, bytes, size, error) &&
           write_contents(&file, error);
}
