#include "trace/writer.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/parallel.h"
#include "trace/sct.h"

#include <stdlib.h>

/* Blocks are coded in rounds of several batches, while those of the round before are written. */
enum { BATCH_BLOCKS = 8, BATCHES_A_WORKER = 8 };

typedef struct {
    int descriptor;
    const char *name;
    uint64_t offset; /* of the next block */
    uint8_t contents[SCT_MOST_CONTENTS * SCT_CONTENTS_ROW_SIZE + 8];
    size_t contents_size;
} File;

typedef union {
    Event events[SCT_BLOCK_ITEMS];
    Message messages[SCT_BLOCK_ITEMS];
} Items;

typedef struct {
    SctEntry entries[BATCH_BLOCKS]; /* with offsets into `bytes` */
    size_t entry_count;
    uint8_t *bytes;
    size_t size, capacity;
} Batch;

/* All the blocks of one type, and their directory. */
typedef struct {
    const TraceSource *source;
    uint32_t type;
    uint64_t count, coded; /* items; those of earlier rounds */
    File *file;
    Items *items; /* by worker */
    size_t batch_count;
    Batch *coding, *writing;
    Scratch directory;
    SctEntry last;
} Series;

static bool write_bytes(File *file, const void *bytes, size_t size, Error *error) {
    file->offset += size;
    return output_write_at(file->descriptor, file->name, bytes, size, file->offset - size, error);
}

static bool write_block(File *file, uint32_t type, const void *content, size_t size, Error *error) {
    static const uint8_t padding[8] = {0};
    uint8_t header[SCT_BLOCK_HEADER_SIZE];
    sct_seal(header, type, content, size);
    return write_bytes(file, header, sizeof header, error) &&
           write_bytes(file, content, size, error) &&
           write_bytes(file, padding, sct_padded(size) - size, error);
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

static void encode_block(const Series *series, Items *items, Batch *batch, uint64_t first,
                         uint32_t count) {
    const TraceSource *source = series->source;
    SctEntry *entry = &batch->entries[batch->entry_count++];
    uint8_t *header = batch->bytes + batch->size, *content = header + SCT_BLOCK_HEADER_SIZE, *end;
    if (series->type == SCT_EVENTS) {
        source->events(source->context, first, count, items->events);
        end = sct_encode_events(items->events, count, content, entry);
    } else {
        source->messages(source->context, first, count, items->messages);
        end = sct_encode_messages(items->messages, count, content, entry);
    }
    sct_store(end, 0);
    sct_seal(header, series->type, content, (uint64_t)(end - content));
    entry->offset = batch->size;
    batch->size += sct_padded((uint64_t)(end - header));
}

static bool encode_batch(const Series *series, size_t number, Items *items, Error *error) {
    Batch *batch = &series->coding[number];
    batch->size = batch->entry_count = 0;
    uint64_t first = series->coded + number * BATCH_BLOCKS * SCT_BLOCK_ITEMS;
    for (; first < series->count && batch->entry_count < BATCH_BLOCKS; first += SCT_BLOCK_ITEMS) {
        if (!ARRAY_RESERVE(batch->bytes, batch->capacity, batch->size + SCT_MOST_BLOCK_SIZE, error))
            return false;
        encode_block(series, items, batch, first,
                     (uint32_t)LESSER(series->count - first, SCT_BLOCK_ITEMS));
    }
    return true;
}

static bool write_batch(File *file, Series *series, const Batch *batch, Error *error) {
    for (size_t i = 0; i < batch->entry_count; i++) {
        SctEntry entry = batch->entries[i];
        entry.offset += file->offset;
        uint8_t row[6 * VARINT_MOST_BYTES], *end = row;
        end = varint_put(end, entry.offset - series->last.offset);
        end = varint_put(end, entry.count);
        end = varint_put(end, (uint64_t)(entry.from - series->last.to));
        end = varint_put(end, (uint64_t)(entry.to - entry.from));
        end = varint_put(end, entry.sends);
        end = varint_put(end, entry.marks);
        if (!scratch_append(&series->directory, row, (size_t)(end - row), error))
            return false;
        series->last = entry;
    }
    return write_bytes(file, batch->bytes, batch->size, error);
}

static bool work_on_round(void *context, size_t job, size_t worker, Error *error) {
    Series *series = context;
    if (job > 0)
        return encode_batch(series, job - 1, &series->items[worker], error);
    for (size_t i = 0; i < series->batch_count; i++)
        if (!write_batch(series->file, series, &series->writing[i], error))
            return false;
    return true;
}

static bool write_rounds(Series *series, size_t workers, const Progress *progress, Error *error) {
    const char *stage = series->type == SCT_EVENTS ? "Writing events" : "Writing messages";
    while (series->coded < series->count) {
        if (!progress_step(progress, stage, series->coded, series->count, error) ||
            !parallel_run(1 + series->batch_count, workers, work_on_round, series, error))
            return false;
        Batch *written = series->writing;
        series->writing = series->coding;
        series->coding = written;
        series->coded += series->batch_count * BATCH_BLOCKS * SCT_BLOCK_ITEMS;
    }
    return work_on_round(series, 0, 0, error);
}

static bool write_series(File *file, Series *series, const Progress *progress, Error *error) {
    bool events = series->type == SCT_EVENTS;
    uint64_t blocks = (series->count + SCT_BLOCK_ITEMS - 1) / SCT_BLOCK_ITEMS;
    size_t workers = LESSER(parallel_workers(), blocks / BATCH_BLOCKS + 1);
    uint8_t head[VARINT_MOST_BYTES];
    series->file = file;
    series->batch_count = workers * BATCHES_A_WORKER;
    series->items = memory_new(workers, sizeof(Items), error);
    Batch *batches = memory_new(2 * series->batch_count, sizeof(Batch), error);
    series->coding = batches;
    series->writing = batches ? batches + series->batch_count : NULL;
    bool ok = batches && series->items &&
              scratch_append(&series->directory, head, (size_t)(varint_put(head, blocks) - head),
                             error) &&
              write_rounds(series, workers, progress, error);
    ok = ok && write_listed(file, events ? SCT_EVENT_DIRECTORY : SCT_MESSAGE_DIRECTORY,
                            series->directory.bytes, series->directory.size, error);
    for (size_t i = 0; batches && i < 2 * series->batch_count; i++)
        free(batches[i].bytes);
    free(batches);
    free(series->items);
    scratch_free(&series->directory);
    return ok;
}

bool trace_write(const TraceInfo *info, const TraceSource *source, int descriptor, const char *name,
                 const Progress *progress, Error *error) {
    File file = {.descriptor = descriptor, .name = name};
    uint8_t header[SCT_HEADER_SIZE] = SCT_MAGIC;
    sct_store(header + SCT_MAGIC_SIZE, SCT_VERSION);
    Series events = {source, SCT_EVENTS, info->event_count};
    Series messages = {source, SCT_MESSAGES, info->message_count};
    Scratch facts = {0};
    bool ok = write_bytes(&file, header, sizeof header, error) &&
              write_series(&file, &events, progress, error) &&
              write_series(&file, &messages, progress, error) &&
              sct_encode_info(info, &facts, error) &&
              write_listed(&file, SCT_INFO, facts.bytes, facts.size, error) &&
              write_contents(&file, error);
    scratch_free(&facts);
    return ok;
}

/* Takes over the table of contents, but for any index, and goes to its start. The new blocks
 * replace it, so that a file cut off before its index is not taken for a whole one. */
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

bool trace_append_index(int descriptor, const char *name, const void *bytes, size_t size,
                        Error *error) {
    File file = {.descriptor = descriptor, .name = name};
    return reopen(&file, error) && write_listed(&file, SCT_INDEX, bytes, size, error) &&
           write_contents(&file, error);
}
