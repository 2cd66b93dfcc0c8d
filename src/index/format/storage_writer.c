#include "index/format/storage_writer.h"

#include "base/minmax.h"

#include <xxhash.h>

enum {
    BUFFER_SIZE = 256 << 10, /* it stays in the processor's cache */
    TABLE_HEAP_LIMIT = 4 << 20,
    ENTRIES_PER_RELEASE = 1 << 16,
};

void storage_writer_free(StorageWriter *writer) {
    scratch_free(&writer->bytes);
    scratch_free(&writer->buffer);
    for (size_t i = 0; i < SERIES_COUNT; i++)
        scratch_free(&writer->tables[i]);
    writer->written = writer->segment = writer->activities = writer->digest = 0;
}

static bool write_bytes(StorageWriter *writer, const void *bytes, size_t size, Error *error) {
    writer->written += size;
    return size == 0 ||
           (writer->sink.write ? writer->sink.write(writer->sink.context, bytes, size, error)
                               : scratch_append(&writer->bytes, bytes, size, error));
}

static bool flush(StorageWriter *writer, Error *error) {
    size_t size = writer->buffer.size;
    writer->buffer.size = 0;
    return write_bytes(writer, writer->buffer.bytes, size, error);
}

uint8_t *storage_begin_part(StorageWriter *writer, size_t most, Error *error) {
    if (writer->buffer.size >= BUFFER_SIZE && !flush(writer, error))
        return NULL;
    uint8_t *start = scratch_extend(&writer->buffer, most, error);
    writer->buffer.size -= start ? most : 0;
    return start;
}

static Scratch *table_of(StorageWriter *writer, PartSeries series) {
    Scratch *table = &writer->tables[series];
    table->heap_limit = table->heap_limit ? table->heap_limit : TABLE_HEAP_LIMIT;
    return table;
}

bool storage_end_part(StorageWriter *writer, const uint8_t *end, PartSeries series,
                      StreamPlace place, Error *error) {
    Scratch *buffer = &writer->buffer;
    const uint8_t *start = (const uint8_t *)buffer->bytes + buffer->size;
    size_t size = (size_t)(end - start);
    uint64_t hash = XXH3_64bits(start, size);
    StorageEntry entry = {place, writer->written + buffer->size, size, writer->segment,
                          (uint32_t)hash};
    storage_seal_entry(&entry, storage_written_count(writer, series));
    buffer->size += size;
    writer->digest += map_mix(hash + (uint64_t)place.time);
    return scratch_append(table_of(writer, series), &entry, sizeof entry, error);
}

bool storage_move_parts(StorageWriter *writer, StorageWriter *from, Error *error) {
    bool ok = flush(from, error);
    for (PartSeries series = 0; series < SERIES_COUNT; series++) {
        const StorageEntry *entries = from->tables[series].bytes;
        for (size_t i = 0; ok && i < storage_written_count(from, series); i++) {
            size_t size = entries[i].size;
            uint8_t *out = storage_begin_part(writer, size, error);
            ok = out && scratch_read(&from->bytes, entries[i].offset, out, size, error) &&
                 storage_end_part(writer, out + size, series, entries[i].place, error);
        }
        from->tables[series].size = 0;
    }
    from->bytes.size = from->written = 0;
    return ok;
}

typedef struct {
    StorageWriter *writer;
    const Progress *progress;
    uint64_t total; /* of the bytes of all parts */
} Gathering;

static bool take_parts(void *destination, uint64_t offset, const void *bytes, size_t size,
                       Error *error) {
    (void)offset;
    const Gathering *self = destination;
    return progress_step(self->progress, "Writing the index", self->writer->written, self->total,
                         error) &&
           write_bytes(self->writer, bytes, size, error);
}

/* Entries from `first` on came from a writer whose bytes and blocks now follow so many others. */
static void shift_entries(StorageWriter *writer, PartSeries series, uint64_t first, uint64_t bytes,
                          uint64_t blocks) {
    StorageEntry *entries = writer->tables[series].bytes;
    for (uint64_t i = first; i < storage_written_count(writer, series); i++) {
        entries[i].offset += bytes;
        entries[i].place.block += series <= SERIES_GROUP_TOTALS ? blocks : 0;
        storage_seal_entry(&entries[i], i);
        if (i % ENTRIES_PER_RELEASE == 0)
            scratch_release(&writer->tables[series]);
    }
}

static bool gather_member(Group *group, uint32_t member, const uint64_t counts[SERIES_COUNT],
                          Gathering *gathering, Error *error) {
    StorageWriter *writer = gathering->writer;
    uint64_t bytes = writer->written, blocks = storage_written_count(writer, SERIES_BLOCKS);
    if (!group_copy(group,
                    (GroupCopy){member, 0, 0, writer->bytes.size, scratch_read_piece,
                                &writer->bytes, take_parts, gathering},
                    error))
        return false;
    for (PartSeries series = 0; series < SERIES_COUNT; series++) {
        Scratch *table = table_of(writer, series);
        uint64_t first = storage_written_count(writer, series);
        if (counts[series] > 0 && !group_append(group, member, table, error))
            return false;
        if (group_leads(group))
            shift_entries(writer, series, first, bytes, blocks);
    }
    if (group->self == member)
        storage_writer_free(writer);
    return true;
}

/* What all the writers of a group hold together. */
typedef struct {
    uint64_t bytes, digest, activities;
    uint64_t counts[SERIES_COUNT];
} StorageSums;

static void add_sums(void *sums, const void *others) {
    StorageSums *sum = sums;
    const StorageSums *other = others;
    sum->bytes += other->bytes;
    sum->digest += other->digest;
    sum->activities |= other->activities;
    for (size_t i = 0; i < SERIES_COUNT; i++)
        sum->counts[i] += other->counts[i];
}

bool storage_gather(Group *group, StorageWriter *writer, const Progress *progress, Error *error) {
    if (!flush(writer, error))
        return false;
    StorageSums sums = {writer->written, writer->digest, writer->activities};
    for (PartSeries series = 0; series < SERIES_COUNT; series++)
        sums.counts[series] = storage_written_count(writer, series);
    bool ok = group_reduce(group, &sums, 1, sizeof sums, add_sums, error);
    Gathering gathering = {writer, progress, sums.bytes};
    for (uint32_t member = 1; ok && member < group->size; member++)
        ok = gather_member(group, member, sums.counts, &gathering, error);
    writer->digest = sums.digest;
    writer->activities = sums.activities;
    return ok;
}

static bool write_table(StorageWriter *writer, const Scratch *table, Error *error) {
    for (size_t at = 0; at < table->size; at += BUFFER_SIZE) {
        size_t size = LESSER(table->size - at, BUFFER_SIZE);
        uint8_t *piece = storage_begin_part(writer, size, error);
        if (!piece || !scratch_read(table, at, piece, size, error) ||
            !write_bytes(writer, piece, size, error))
            return false;
    }
    return true;
}

bool storage_finish(StorageWriter *writer, StorageSource source, const FlightBasis *flights,
                    Nanos busiest_time, Error *error) {
    StorageHeader header = {.source = source,
                            .flights = *flights,
                            .busiest_time = busiest_time,
                            .activities = writer->activities,
                            .digest = writer->digest};
    bool ok = flush(writer, error);
    for (PartSeries series = 0; ok && series < SERIES_COUNT; series++) {
        header.tables[series].offset = writer->written;
        header.tables[series].count = storage_written_count(writer, series);
        ok = write_table(writer, &writer->tables[series], error);
    }
    storage_seal_header(&header);
    return ok && write_bytes(writer, &header, sizeof header, error);
}

Scratch storage_take_bytes(StorageWriter *writer) {
    Scratch bytes = writer->bytes;
    writer->bytes = (Scratch){0};
    return bytes;
}

void storage_writer_share(StorageWriter *writer) {
    writer->bytes.heap_limit = SCRATCH_VIEWABLE;
    for (size_t i = 0; i < SERIES_COUNT; i++)
        writer->tables[i].heap_limit = SCRATCH_VIEWABLE;
}

bool storage_snapshot(StorageWriter *writer, StorageSource source, StorageViews *views,
                      Storage *storage, Error *error) {
    if (!flush(writer, error) || !scratch_view(&writer->bytes, &views->bytes, error))
        return false;
    storage->bytes = views->bytes.bytes;
    storage->size = views->bytes.size;
    storage->header.source = source;
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        if (!scratch_view(&writer->tables[i], &views->tables[i], error))
            return false;
        storage->tables[i] = views->tables[i].bytes;
        storage->header.tables[i].count = views->tables[i].size / sizeof(StorageEntry);
    }
    return true;
}

void storage_views_close(StorageViews *views) {
    scratch_view_close(&views->bytes);
    for (size_t i = 0; i < SERIES_COUNT; i++)
        scratch_view_close(&views->tables[i]);
}
