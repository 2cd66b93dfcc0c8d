#include "index/format/storage.h"

#include "network/bandwidth.h"

#include <string.h>
#include <xxhash.h>

/* Raise the version whenever the bytes or their meaning change: older indexes are then rebuilt. */
#define STORAGE_MAGIC UINT64_C(0x7865646e69637321)
enum { STORAGE_VERSION = 8 };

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
    return bytes && size >= sizeof(StorageHeader) &&
           memcmp((const char *)bytes + size - sizeof(StorageHeader), start, sizeof start) == 0;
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
    memcpy(header, storage->bytes + size - sizeof *header, sizeof *header);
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

bool storage_base(const Storage *storage, PartSeries series, uint64_t segment, VarintReader *reader,
                  Error *error) {
    StorageEntry entry;
    return storage_entry(storage, SERIES_BLOCK_BASES + series, segment - 1, &entry, error) &&
           storage_part(storage, &entry, reader, error);
}

void storage_seal_header(StorageHeader *header) {
    header->magic = STORAGE_MAGIC;
    header->version = STORAGE_VERSION;
    header->checksum = header_checksum(header);
}

void storage_seal_entry(StorageEntry *entry, uint64_t position) {
    entry->entry_checksum = entry_checksum(entry, position);
}
