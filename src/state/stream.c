#include "state/stream.h"

#include "base/bounds.h"

/* A change is a head, the time since the one before, its subject, and what its kind adds. A head
 * below FIRST_KIND_HEAD is a change of activity: before * 8 + after. */
enum {
    FIRST_KIND_HEAD = 64,
    CHANGE_MOST_BYTES = 3 * VARINT_MOST_BYTES + DEPARTURE_MOST_BYTES,
    TOTALS_MOST_BYTES = CENSUS_MOST_BYTES + 3 * VARINT_MOST_BYTES,
    STATE_BYTES_A_BLOCK = 2048, /* loading this much takes about as long as replaying a block */
};

uint8_t *departure_put(uint8_t *out, const Departure *departure, uint64_t *previous) {
    out = varint_put_signed(out, (int64_t)(departure->origin - *previous));
    *previous = departure->origin;
    out = varint_put(out, departure->bytes);
    out = varint_put(out, (uint64_t)departure->duration * 2 + departure->modelled);
    out = varint_put(out, departure->source);
    out = varint_put(out, departure->destination);
    return varint_put_signed(out, departure->tag);
}

void departure_get(VarintReader *reader, Departure *departure, uint64_t *previous,
                   uint32_t rank_count) {
    departure->origin = *previous += (uint64_t)varint_get_signed(reader);
    departure->bytes = varint_get(reader);
    uint64_t duration = varint_get(reader);
    departure->duration = (Nanos)(duration / 2);
    departure->modelled = duration % 2;
    departure->source = (uint32_t)varint_get(reader);
    departure->destination = (uint32_t)varint_get(reader);
    departure->tag = (int32_t)varint_get_signed(reader);
    if (departure->duration > NANOS_LIMIT || departure->source > rank_count ||
        departure->destination > rank_count)
        reader->overrun = true;
}

static uint8_t *put_change(uint8_t *out, const Change *change, Nanos before, uint64_t *origin) {
    *out++ = change->kind == CHANGE_ACTIVITY
                 ? (uint8_t)(change->activity.before * 8 + change->activity.after)
                 : (uint8_t)(FIRST_KIND_HEAD + change->kind);
    out = varint_put(out, (uint64_t)(change->time - before));
    out = varint_put(out, change->subject);
    switch (change->kind) {
    case CHANGE_REGION:
        return varint_put(varint_put(out, change->region.frame), change->region.name);
    case CHANGE_START:
        return departure_put(out, &change->departure, origin);
    case CHANGE_RECEIVE:
        return varint_put(out, change->received_bytes);
    default:
        return out;
    }
}

bool stream_write_block(ImageWriter *writer, StreamPlace place, const Totals *totals,
                        const Change *changes, size_t count, Error *error) {
    uint8_t *out = image_begin_part(writer, TOTALS_MOST_BYTES + count * CHANGE_MOST_BYTES, error);
    if (!out)
        return false;
    out = census_put(out, &totals->census, place.time);
    out = integral_put(out, totals->flights, place.time);
    out = varint_put(out, totals->bytes);
    uint64_t origin = 0;
    for (size_t i = 0; i < count; i++)
        out = put_change(out, &changes[i], i ? changes[i - 1].time : place.time, &origin);
    return image_end_part(writer, out, SERIES_BLOCKS, place, error);
}

/* Reads all but the time. Slots are checked by the cursor, which knows those in use. */
static bool get_change(VarintReader *reader, unsigned head, Change *change, uint64_t *origin,
                       uint32_t rank_count) {
    change->subject = (uint32_t)varint_get(reader);
    if (head < FIRST_KIND_HEAD) {
        change->kind = CHANGE_ACTIVITY;
        change->activity.before = (uint8_t)(head / 8);
        change->activity.after = (uint8_t)(head % 8);
        return change->subject <= rank_count && head / 8 < ACTIVITY_COUNT &&
               head % 8 < ACTIVITY_COUNT;
    }
    change->kind = (ChangeKind)(head - FIRST_KIND_HEAD);
    switch (change->kind) {
    case CHANGE_REGION:
        change->region.frame = (uint32_t)varint_get(reader);
        change->region.name = (NameId)varint_get(reader);
        return change->subject <= rank_count;
    case CHANGE_START:
        departure_get(reader, &change->departure, origin, rank_count);
        return true;
    case CHANGE_RECEIVE:
        change->received_bytes = varint_get(reader);
        return change->subject <= rank_count;
    default:
        return change->kind >= CHANGE_HOP && change->kind <= CHANGE_DELIVER;
    }
}

static bool get_changes(Stream *stream, VarintReader reader, Nanos time) {
    uint32_t rank_count = (uint32_t)stream->image->header.source.rank_count;
    uint64_t origin = 0;
    size_t count = 0;
    for (; reader.at < reader.end && count < BLOCK_CHANGES; count++) {
        unsigned head = *reader.at++;
        uint64_t step = varint_get(&reader);
        if (step > (uint64_t)(NANOS_LIMIT - time) ||
            !get_change(&reader, head, &stream->changes[count], &origin, rank_count))
            return false;
        stream->changes[count].time = time += (Nanos)step;
    }
    if (count == 0 || reader.overrun || reader.at != reader.end)
        return false;
    stream->position = 0;
    stream->count = count;
    return true;
}

Next stream_read_block(Stream *stream, Error *error) {
    if (stream->next_block >= image_count(stream->image, SERIES_BLOCKS))
        return NEXT_END;
    ImageEntry entry;
    VarintReader reader;
    stream->position = stream->count = 0;
    if (!image_entry(stream->image, SERIES_BLOCKS, stream->next_block, &entry, error) ||
        !image_part(stream->image, &entry, &reader, error))
        return NEXT_FAILED;
    census_get(&reader, &stream->totals.census, entry.place.time);
    stream->totals.flights = integral_get(&reader, entry.place.time);
    stream->totals.bytes = varint_get(&reader);
    if (!get_changes(stream, reader, entry.place.time)) {
        image_set_damaged(stream->image, error);
        return NEXT_FAILED;
    }
    stream->next_block++;
    return NEXT_ITEM;
}

void stream_go_to(Stream *stream, uint64_t block) {
    stream->next_block = block;
    stream->position = stream->count = 0;
}

bool stream_go_near(Stream *stream, Nanos time, Error *error) {
    ImageEntry entry;
    if (!image_find(stream->image, SERIES_BLOCKS, GREATER(time, 0) - 1, &entry, error))
        return false;
    stream_go_to(stream, entry.place.block);
    return stream_read_block(stream, error) != NEXT_FAILED;
}

Next stream_next_start(Stream *stream, Nanos until, const Change **change, Error *error) {
    Next next;
    do
        next = stream_next(stream, until, change, error);
    while (next == NEXT_ITEM && (*change)->kind != CHANGE_START);
    return next;
}

bool stream_should_skip(const Stream *stream, const ImageEntry *state) {
    return state->place.block > stream->next_block + state->size / STATE_BYTES_A_BLOCK;
}
