#include "index/image.h"

#include "base/map.h"
#include "base/minmax.h"
#include "network/bandwidth.h"

#include <string.h>
#include <xxhash.h>

/* Raise the version whenever the bytes or their meaning change: older indexes are then rebuilt. */
#define IMAGE_MAGIC UINT64_C(0x7865646e69637321)
enum { IMAGE_VERSION = 3 };

ImageSource image_source(const Trace *trace, const Model *model) {
    const TraceInfo *info = trace_info(trace);
    return (ImageSource){model->key, info->event_count, info->message_count,
                         model->placement.rank_count, model->placement.network.channel_slots};
}

static uint64_t header_checksum(const ImageHeader *header) {
    return XXH3_64bits(header, offsetof(ImageHeader, checksum));
}

static uint32_t entry_checksum(const ImageEntry *entry, uint64_t position) {
    return (uint32_t)XXH3_64bits_withSeed(entry, offsetof(ImageEntry, entry_checksum), position);
}

void image_set_damaged(const Image *image, Error *error) {
    error_set_at(error, image->name, 0, "its index is damaged; merge the trace again");
}

bool image_is_current(const void *bytes, size_t size) {
    const uint64_t start[2] = {IMAGE_MAGIC, IMAGE_VERSION};
    return bytes && size >= sizeof start && memcmp(bytes, start, sizeof start) == 0;
}

static bool is_time(Nanos time) {
    return time >= 0 && time <= NANOS_LIMIT;
}

static bool is_speed(double speed) {
    return speed >= BANDWIDTH_LEAST && speed <= BANDWIDTH_MOST;
}

bool image_open(Image *image, const void *bytes, size_t size, const char *name, Error *error) {
    *image = (Image){.bytes = bytes, .size = size, .name = name};
    ImageHeader *header = &image->header;
    const LinkSpeed *speed = &header->flights.speed;
    if (size < sizeof *header)
        return FAIL_DAMAGED(image, error);
    memcpy(header, bytes, sizeof *header);
    if (header->checksum != header_checksum(header) || !is_time(header->busiest_time) ||
        !is_speed(speed->bandwidth) || !is_speed(speed->host_bandwidth) ||
        !is_time(speed->latency) || speed->source >= SPEED_SOURCE_COUNT)
        return FAIL_DAMAGED(image, error);
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        if (header->tables[i].offset > size ||
            header->tables[i].count > (size - header->tables[i].offset) / sizeof(ImageEntry))
            return FAIL_DAMAGED(image, error);
        image->tables[i] = image->bytes + header->tables[i].offset;
    }
    return true;
}

bool image_entry(const Image *image, PartSeries series, uint64_t position, ImageEntry *entry,
                 Error *error) {
    if (position >= image_count(image, series))
        return FAIL_DAMAGED(image, error);
    memcpy(entry, image->tables[series] + position * sizeof *entry, sizeof *entry);
    if (entry->entry_checksum != entry_checksum(entry, position) || entry->offset > image->size ||
        entry->size > image->size - entry->offset || !is_time(entry->place.time) ||
        entry->place.block > image_count(image, SERIES_BLOCKS))
        return FAIL_DAMAGED(image, error);
    return true;
}

bool image_find(const Image *image, PartSeries series, Nanos time, ImageEntry *entry,
                Error *error) {
    *entry = (ImageEntry){0};
    for (uint64_t low = 0, high = image_count(image, series); low < high;) {
        uint64_t middle = low + (high - low) / 2;
        ImageEntry probe;
        if (!image_entry(image, series, middle, &probe, error))
            return false;
        if (probe.place.time <= time) {
            *entry = probe;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return true;
}

bool image_part(const Image *image, const ImageEntry *entry, VarintReader *reader, Error *error) {
    const uint8_t *start = image->bytes + entry->offset;
    *reader = (VarintReader){start, start + entry->size, false};
    return entry->part_checksum == (uint32_t)XXH3_64bits(start, entry->size) ||
           FAIL_DAMAGED(image, error);
}

uint8_t *image_begin_part(ImageWriter *writer, size_t most, Error *error) {
    writer->used = GREATER(writer->used, sizeof(ImageHeader));
    if (writer->used + most > writer->bytes.size &&
        !scratch_resize(&writer->bytes, writer->used + most, error))
        return NULL;
    return (uint8_t *)writer->bytes.bytes + writer->used;
}

bool image_end_part(ImageWriter *writer, const uint8_t *end, PartSeries series, StreamPlace place,
                    Error *error) {
    const uint8_t *start = (const uint8_t *)writer->bytes.bytes + writer->used;
    Scratch *table = &writer->tables[series];
    size_t size = (size_t)(end - start);
    uint64_t hash = XXH3_64bits(start, size);
    ImageEntry entry = {place, writer->used, size, (uint32_t)hash, 0};
    entry.entry_checksum = entry_checksum(&entry, table->size / sizeof entry);
    writer->used += size;
    writer->digest = map_mix(writer->digest ^ hash);
    return scratch_append(table, &entry, sizeof entry, error);
}

bool image_finish(ImageWriter *writer, ImageSource source, const FlightBasis *flights,
                  Nanos busiest_time, Scratch *image, Error *error) {
    ImageHeader header = {IMAGE_MAGIC, IMAGE_VERSION, source,
                          *flights,    busiest_time,  writer->digest};
    if (!scratch_resize(&writer->bytes, GREATER(writer->used, sizeof header), error))
        return false;
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        const Scratch *table = &writer->tables[i];
        header.tables[i].offset = writer->bytes.size;
        header.tables[i].count = table->size / sizeof(ImageEntry);
        if (table->size && !scratch_append(&writer->bytes, table->bytes, table->size, error))
            return false;
    }
    header.checksum = header_checksum(&header);
    memcpy(writer->bytes.bytes, &header, sizeof header);
    *image = writer->bytes;
    writer->bytes = (Scratch){0};
    return true;
}

void image_writer_free(ImageWriter *writer) {
    scratch_free(&writer->bytes);
    for (size_t i = 0; i < SERIES_COUNT; i++)
        scratch_free(&writer->tables[i]);
}

void image_writer_share(ImageWriter *writer) {
    writer->bytes.heap_limit = SCRATCH_VIEWABLE;
    for (size_t i = 0; i < SERIES_COUNT; i++)
        writer->tables[i].heap_limit = SCRATCH_VIEWABLE;
}

bool image_snapshot(const ImageWriter *writer, ImageSource source, ImageViews *views, Image *image,
                    Error *error) {
    if (!scratch_view(&writer->bytes, &views->bytes, error))
        return false;
    image->bytes = views->bytes.bytes;
    image->size = writer->used;
    image->header.source = source;
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        if (!scratch_view(&writer->tables[i], &views->tables[i], error))
            return false;
        image->tables[i] = views->tables[i].bytes;
        image->header.tables[i].count = views->tables[i].size / sizeof(ImageEntry);
    }
    return true;
}

void image_views_close(ImageViews *views) {
    scratch_view_close(&views->bytes);
    for (size_t i = 0; i < SERIES_COUNT; i++)
        scratch_view_close(&views->tables[i]);
}
