#include "index/format/storage.h"

#include "base/map.h"
#include "base/minmax.h"
#include "network/bandwidth.h"

#include <string.h>
#include <xxhash.h>

/* Raise the version whenever the bytes or their meaning change: older indexes are then rebuilt. */
#define STORAGE_MAGIC UINT64_C(0x7865646e69637321)
enum { STORAGE_VERSION = 6 };

StorageSource storage_source(const TraceInfo *info, const Model *model) {
    return (StorageSource){model->key, info->event_count, info->message_count,
                           model->placement.rank_count, model->placement.network->channel_slots};
}

static uint64_t header_checksum(const StorageHeader *header) {
    return XXH3_64bits(header, offsetof(StorageHeader, checksum));
}

static uint32_t entry_checksum(const StorageEntry *entry, uint64_t position) {
    return (uint32_t)XXH3_64bits_withSeed(entry, offsetof(StorageEntry, entry_checksum), position);
}

void storage_set_damaged(const Storage *storage, Error *error) {
    error_set_at(error, storage->name, 0, "its index is damaged; merge the trace again");
}

bool storage_is_current(const void *bytes, size_t size) {
    const uint64_t start[2] = {STORAGE_MAGIC, STORAGE_VERSION};
    return bytes && size >= sizeof start && memcmp(bytes, start, sizeof start) == 0;
}

static bool is_time(Nanos time) {
    return time >= 0 && time <= NANOS_LIMIT;
}

static bool is_speed(double speed) {
    return speed >= BANDWIDTH_LEAST && speed <= BANDWIDTH_MOST;
}

bool storage_open(Storage *storage, const void *bytes, size_t size, const char *name,
                  Error *error) {
    *storage = (Storage){.bytes = bytes, .size = size, .name = name};
    StorageHeader *header = &storage->header;
    const LinkSpeed *speed = &header->flights.speed;
    if (size < sizeof *header)
        return FAIL_DAMAGED(storage, error);
    memcpy(header, bytes, sizeof *header);
    if (header->checksum != header_checksum(header) || !is_time(header->busiest_time) ||
        !is_speed(speed->bandwidth) || !is_speed(speed->host_bandwidth) ||
        !is_time(speed->latency) || speed->source >= SPEED_SOURCE_COUNT)
        return FAIL_DAMAGED(storage, error);
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        if (header->tables[i].offset > size ||
            header->tables[i].count > (size - header->tables[i].offset) / sizeof(StorageEntry))
            return FAIL_DAMAGED(storage, error);
        storage->tables[i] = storage->bytes + header->tables[i].offset;
    }
    return true;
}

bool storage_entry(const Storage *storage, PartSeries series, uint64_t position,
                   StorageEntry *entry, Error *error) {
    if (position >= storage_count(storage, series))
        return FAIL_DAMAGED(storage, error);
    memcpy(entry, storage->tables[series] + position * sizeof *entry, sizeof *entry);
    if (entry->entry_checksum != entry_checksum(entry, position) || entry->offset > storage->size ||
        entry->size > storage->size - entry->offset || !is_time(entry->place.time) ||
        entry->place.block > storage_count(storage, SERIES_BLOCKS))
        return FAIL_DAMAGED(storage, error);
    return true;
}

bool storage_count_until(const Storage *storage, PartSeries series, Nanos time, uint64_t *count,
                         Error *error) {
    *count = 0;
    for (uint64_t high = storage_count(storage, series); *count < high;) {
        uint64_t middle = *count + (high - *count) / 2;
        StorageEntry probe;
        if (!storage_entry(storage, series, middle, &probe, error))
            return false;
        if (probe.place.time <= time)
            *count = middle + 1;
        else
            high = middle;
    }
    return true;
}

bool storage_find(const Storage *storage, PartSeries series, Nanos time, StorageEntry *entry,
                  Error *error) {
    uint64_t count;
    *entry = (StorageEntry){0};
    return storage_count_until(storage, series, time, &count, error) &&
           (count == 0 || storage_entry(storage, series, count - 1, entry, error));
}

bool storage_part(const Storage *storage, const StorageEntry *entry, VarintReader *reader,
                  Error *error) {
    const uint8_t *start = storage->bytes + entry->offset;
    *reader = (VarintReader){start, start + entry->size, false};
    return entry->part_checksum == (uint32_t)XXH3_64bits(start, entry->size) ||
           FAIL_DAMAGED(storage, error);
}

uint8_t *storage_begin_part(StorageWriter *writer, size_t most, Error *error) {
    writer->used = GREATER(writer->used, sizeof(StorageHeader));
    if (writer->used + most > writer->bytes.size &&
        !scratch_resize(&writer->bytes, writer->used + most, error))
        return NULL;
    return (uint8_t *)writer->bytes.bytes + writer->used;
}

bool storage_end_part(StorageWriter *writer, const uint8_t *end, PartSeries series,
                      StreamPlace place, Error *error) {
    const uint8_t *start = (const uint8_t *)writer->bytes.bytes + writer->used;
    Scratch *table = &writer->tables[series];
    size_t size = (size_t)(end - start);
    uint64_t hash = XXH3_64bits(start, size);
    StorageEntry entry = {place, writer->used, size, (uint32_t)hash, 0};
    entry.entry_checksum = entry_checksum(&entry, table->size / sizeof entry);
    writer->used += size;
    writer->digest = map_mix(writer->digest ^ hash);
    return scratch_append(table, &entry, sizeof entry, error);
}

bool storage_copy_series(StorageWriter *writer, const StorageWriter *from, PartSeries series,
                         Error *error) {
    const StorageEntry *entries = from->tables[series].bytes;
    for (size_t i = 0; i < from->tables[series].size / sizeof *entries; i++) {
        uint8_t *out = storage_begin_part(writer, entries[i].size, error);
        if (!out || !scratch_read(&from->bytes, entries[i].offset, out, entries[i].size, error) ||
            !storage_end_part(writer, out + entries[i].size, series, entries[i].place, error))
            return false;
    }
    return true;
}

/* It comes before the bytes of each exported part. */
typedef struct {
    StreamPlace place;
    uint64_t series, size;
} PartLabel;

/* Of the entries from `next[series]` on in each table, the one whose part was written first. */
static const StorageEntry *earliest_entry(const StorageWriter *writer, const size_t *next,
                                          size_t *series) {
    const StorageEntry *earliest = NULL;
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        const StorageEntry *entries = writer->tables[i].bytes;
        if (next[i] < writer->tables[i].size / sizeof *entries &&
            (!earliest || entries[next[i]].offset < earliest->offset)) {
            earliest = &entries[next[i]];
            *series = i;
        }
    }
    return earliest;
}

bool storage_export_parts(StorageWriter *writer, Scratch *out, Error *error) {
    size_t next[SERIES_COUNT] = {0}, series = 0;
    for (const StorageEntry *entry; (entry = earliest_entry(writer, next, &series));
         next[series]++) {
        PartLabel label = {entry->place, series, entry->size};
        if (!scratch_append(out, &label, sizeof label, error) ||
            !scratch_append(out, (const uint8_t *)writer->bytes.bytes + entry->offset, entry->size,
                            error))
            return false;
    }
    writer->used = 0;
    for (size_t i = 0; i < SERIES_COUNT; i++)
        writer->tables[i].size = 0;
    return true;
}

bool storage_import_parts(StorageWriter *writer, Parcel parts, Error *error) {
    for (PartLabel label; parts.size > 0;) {
        parcel_take(&parts, &label, sizeof label);
        uint8_t *out = storage_begin_part(writer, label.size, error);
        if (!out)
            return false;
        parcel_take(&parts, out, label.size);
        if (!storage_end_part(writer, out + label.size, (PartSeries)label.series, label.place,
                              error))
            return false;
    }
    return true;
}

bool storage_finish(StorageWriter *writer, StorageSource source, const FlightBasis *flights,
                    Nanos busiest_time, Scratch *storage, Error *error) {
    StorageHeader header = {STORAGE_MAGIC, STORAGE_VERSION,    source,        *flights,
                            busiest_time,  writer->activities, writer->digest};
    if (!scratch_resize(&writer->bytes, GREATER(writer->used, sizeof header), error))
        return false;
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        const Scratch *table = &writer->tables[i];
        header.tables[i].offset = writer->bytes.size;
        header.tables[i].count = table->size / sizeof(StorageEntry);
        if (table->size && !scratch_append(&writer->bytes, table->bytes, table->size, error))
            return false;
    }
    header.checksum = header_checksum(&header);
    memcpy(writer->bytes.bytes, &header, sizeof header);
    *storage = writer->bytes;
    writer->bytes = (Scratch){0};
    return true;
}

void storage_writer_free(StorageWriter *writer) {
    scratch_free(&writer->bytes);
    for (size_t i = 0; i < SERIES_COUNT; i++)
        scratch_free(&writer->tables[i]);
}

void storage_writer_share(StorageWriter *writer) {
    writer->bytes.heap_limit = SCRATCH_VIEWABLE;
    for (size_t i = 0; i < SERIES_COUNT; i++)
        writer->tables[i].heap_limit = SCRATCH_VIEWABLE;
}

bool storage_snapshot(const StorageWriter *writer, StorageSource source, StorageViews *views,
                      Storage *storage, Error *error) {
    if (!scratch_view(&writer->bytes, &views->bytes, error))
        return false;
    storage->bytes = views->bytes.bytes;
    storage->size = writer->used;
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
