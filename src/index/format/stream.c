#include "index/format/stream.h"

#include "base/minmax.h"

/* A block is the totals, a row for each change, and then rows of what some kinds add: those of
 * regions, of sends, of legs and of moves. A head is before * 8 + after for a change of activity,
 * and else FIRST_KIND_HEAD + kind. A step is the time since the change before. */
enum { HEAD, STEP, SUBJECT, CHANGE_COLUMNS };
enum { FRAME, NAME, REGION_COLUMNS };
enum { LEG_DURATION, LEG_BYTES, LEG_COLUMNS };
enum { NEW_SLOT, MOVE_COLUMNS };

enum {
    FIRST_KIND_HEAD = 64,
    STATE_BYTES_PER_BLOCK = 4096, /* loading this much takes about as long as replaying a block */
};

/* The places in a block of the changes of each kind. All that begin a leg count as launches. */
typedef struct {
    uint16_t counts[CHANGE_KIND_COUNT];
    uint8_t places[CHANGE_KIND_COUNT][BLOCK_CHANGES];
} Kinds;

static inline void note_kind(Kinds *kinds, ChangeKind kind, size_t place) {
    kind = kind == CHANGE_HOP || kind == CHANGE_RATE ? CHANGE_LAUNCH : kind;
    kinds->places[kind][kinds->counts[kind]++] = (uint8_t)place;
}

static uint8_t *put_additions(uint8_t *out, const Change *changes, const Kinds *kinds, Rows *rows) {
    rows->count = kinds->counts[CHANGE_REGION];
    for (size_t row = 0; row < rows->count; row++) {
        RankRegion region = changes[kinds->places[CHANGE_REGION][row]].region;
        rows->cells[FRAME][row] = region.frame;
        rows->cells[NAME][row] = region.name;
    }
    out = rows_put(out, rows, REGION_COLUMNS);
    rows->count = kinds->counts[CHANGE_SEND];
    for (size_t row = 0; row < rows->count; row++)
        departure_put(rows, row, &changes[kinds->places[CHANGE_SEND][row]].departure);
    out = rows_put(out, rows, DEPARTURE_COLUMNS);
    rows->count = kinds->counts[CHANGE_LAUNCH];
    for (size_t row = 0; row < rows->count; row++) {
        Leg leg = changes[kinds->places[CHANGE_LAUNCH][row]].leg;
        rows->cells[LEG_DURATION][row] = (uint64_t)leg.duration;
        rows->cells[LEG_BYTES][row] = leg.bytes;
    }
    out = rows_put(out, rows, LEG_COLUMNS);
    rows->count = kinds->counts[CHANGE_MOVE];
    for (size_t row = 0; row < rows->count; row++)
        rows->cells[NEW_SLOT][row] = changes[kinds->places[CHANGE_MOVE][row]].new_slot;
    return rows_put(out, rows, MOVE_COLUMNS);
}

static uint8_t *put_changes(uint8_t *out, const Change *changes, size_t count, Nanos time) {
    Rows rows;
    Kinds kinds = {0};
    for (size_t i = 0; i < count; i++) {
        const Change *change = &changes[i];
        unsigned activities = change->activity.before * 8U + change->activity.after;
        unsigned other = 0 - (unsigned)(change->kind != CHANGE_ACTIVITY); /* a mask, not a branch */
        rows.cells[HEAD][i] = (activities & ~other) | ((FIRST_KIND_HEAD + change->kind) & other);
        rows.cells[STEP][i] = (uint64_t)(change->time - time);
        rows.cells[SUBJECT][i] = change->subject;
        time = change->time;
        note_kind(&kinds, change->kind, i);
    }
    rows.count = count;
    return put_additions(rows_put(out, &rows, CHANGE_COLUMNS), changes, &kinds, &rows);
}

bool stream_write_block(StorageWriter *writer, StreamPlace place, const MachineTotals *totals,
                        const Change *changes, size_t count, Error *error) {
    size_t most =
        MACHINE_TOTALS_MOST_BYTES + 5 * (size_t)ROWS_MOST_OVERHEAD + count * ROW_MOST_BYTES;
    uint8_t *out = storage_begin_part(writer, most, error);
    if (!out)
        return false;
    out = put_changes(machine_totals_put(out, totals, place.time), changes, count, place.time);
    return storage_end_part(writer, out, SERIES_BLOCKS, place, error);
}

bool totals_write(StorageWriter *writer, PartSeries series, StreamPlace place,
                  const RunningTotals *groups, uint32_t count, Error *error) {
    uint8_t *out = storage_begin_part(writer, (size_t)count * RUNNING_TOTALS_MOST_BYTES, error);
    for (uint32_t group = 0; out && group < count; group++)
        out = running_totals_put(out, &groups[group], place.time);
    return out && storage_end_part(writer, out, series, place, error);
}

bool stream_write_base(StorageWriter *writer, const BlockBase *base, Error *error) {
    uint8_t *out = storage_begin_part(writer, VARINT_MOST_BYTES + MACHINE_TOTALS_MOST_BYTES, error);
    return out && storage_end_part(
                      writer, machine_totals_put(varint_put(out, base->frames), &base->totals, 0),
                      SERIES_BLOCK_BASES, (StreamPlace){0}, error);
}

bool stream_read_base(const Storage *storage, uint64_t segment, BlockBase *base, Error *error) {
    VarintReader reader;
    if (segment == 0) {
        *base = (BlockBase){0};
        return true;
    }
    if (!storage_base(storage, SERIES_BLOCKS, segment, &reader, error))
        return false;
    base->frames = (uint32_t)varint_get(&reader);
    machine_totals_get(&reader, &base->totals, 0);
    return !reader.overrun || FAIL_DAMAGED(storage, error);
}

/* Slots are not checked here but by the cursor, which knows those in use. */
static bool get_additions(VarintReader *reader, Stream *stream, const Kinds *kinds, Rows *rows) {
    Change *changes = stream->changes;
    uint32_t rank_count = (uint32_t)stream->storage->header.source.rank_count;
    bool sound = true;
    for (size_t i = 0; i < kinds->counts[CHANGE_ACTIVITY]; i++) {
        const Change *change = &changes[kinds->places[CHANGE_ACTIVITY][i]];
        sound &= change->subject <= rank_count && change->activity.before < ACTIVITY_COUNT &&
                 change->activity.after < ACTIVITY_COUNT;
    }
    sound &= rows_get(reader, rows, REGION_COLUMNS) == kinds->counts[CHANGE_REGION];
    for (size_t row = 0; sound && row < rows->count; row++) {
        Change *change = &changes[kinds->places[CHANGE_REGION][row]];
        uint32_t frame = (uint32_t)rows->cells[FRAME][row];
        change->region = (RankRegion){frame + (frame != 0) * stream->base.frames,
                                      (NameId)rows->cells[NAME][row]};
        sound = change->subject <= rank_count;
    }
    sound &= rows_get(reader, rows, DEPARTURE_COLUMNS) == kinds->counts[CHANGE_SEND];
    for (size_t row = 0; sound && row < rows->count; row++)
        sound = departure_get(rows, row, rank_count,
                              &changes[kinds->places[CHANGE_SEND][row]].departure);
    sound &= rows_get(reader, rows, LEG_COLUMNS) == kinds->counts[CHANGE_LAUNCH];
    for (size_t row = 0; sound && row < rows->count; row++) {
        changes[kinds->places[CHANGE_LAUNCH][row]].leg =
            (Leg){(Nanos)rows->cells[LEG_DURATION][row], rows->cells[LEG_BYTES][row]};
        sound = rows->cells[LEG_DURATION][row] <= NANOS_LIMIT;
    }
    sound &= rows_get(reader, rows, MOVE_COLUMNS) == kinds->counts[CHANGE_MOVE];
    for (size_t row = 0; sound && row < rows->count; row++)
        changes[kinds->places[CHANGE_MOVE][row]].new_slot = (uint32_t)rows->cells[NEW_SLOT][row];
    return sound && !reader->overrun && reader->at == reader->end;
}

/* `time` is that of the change before. Returns their number, or 0 if the bytes are damaged. */
static size_t get_changes(VarintReader reader, Nanos time, Stream *stream) {
    Rows rows;
    Kinds kinds = {0};
    size_t count = rows_get(&reader, &rows, CHANGE_COLUMNS);
    for (size_t i = 0; i < count; i++) {
        uint64_t head = rows.cells[HEAD][i], step = rows.cells[STEP][i];
        if (head >= FIRST_KIND_HEAD + CHANGE_KIND_COUNT || step > (uint64_t)(NANOS_LIMIT - time))
            return 0;
        Change *change = &stream->changes[i];
        change->time = time += (Nanos)step;
        change->kind = (ChangeKind)(head / FIRST_KIND_HEAD * (head % FIRST_KIND_HEAD));
        change->subject = (uint32_t)rows.cells[SUBJECT][i];
        change->activity.before = (uint8_t)(head / 8);
        change->activity.after = (uint8_t)(head % 8);
        note_kind(&kinds, change->kind, i);
    }
    return get_additions(&reader, stream, &kinds, &rows) ? count : 0;
}

Next stream_read_block(Stream *stream, Error *error) {
    if (stream->next_block >= storage_count(stream->storage, SERIES_BLOCKS))
        return NEXT_END;
    StorageEntry entry;
    VarintReader reader;
    stream->position = stream->count = 0;
    if (!storage_entry(stream->storage, SERIES_BLOCKS, stream->next_block, &entry, error) ||
        !storage_part(stream->storage, &entry, &reader, error))
        return NEXT_FAILED;
    if (entry.segment != stream->segment) {
        stream->segment = UINT64_MAX;
        if (!stream_read_base(stream->storage, entry.segment, &stream->base, error))
            return NEXT_FAILED;
        stream->segment = entry.segment;
    }
    machine_totals_get(&reader, &stream->totals, entry.place.time);
    machine_totals_add(&stream->totals, &stream->base.totals, 1);
    stream->count = get_changes(reader, entry.place.time, stream);
    if (stream->count == 0) {
        storage_set_damaged(stream->storage, error);
        return NEXT_FAILED;
    }
    stream->next_block++;
    return NEXT_ITEM;
}

Message departure_modelled_message(const Departure *departure, Nanos send, uint32_t rank_count) {
    return (Message){
        .id = MESSAGE_NONE,
        .source = rank_of_number(departure->source, rank_count),
        .destination = rank_of_number(departure->destination, rank_count),
        .tag = departure->tag,
        .comm = (uint32_t)departure->origin,
        .bytes = departure->bytes,
        .send = send,
        .arrive = NANOS_NEVER,
        .receive = send + departure->held + departure->duration,
        .region = (NameId)(departure->origin >> 32),
    };
}

void stream_go_to(Stream *stream, uint64_t block) {
    stream->next_block = block;
    stream->position = stream->count = 0;
}

bool stream_go_near(Stream *stream, Nanos time, Error *error) {
    StorageEntry entry;
    if (!storage_find(stream->storage, SERIES_BLOCKS, GREATER(time, 0) - 1, &entry, error))
        return false;
    stream_go_to(stream, entry.place.block);
    return stream_read_block(stream, error) != NEXT_FAILED;
}

Next stream_next_run(Stream *stream, Nanos until, const Change **changes, size_t *count,
                     Error *error) {
    Next next = stream_next(stream, until, changes, error);
    if (next != NEXT_ITEM)
        return next;
    size_t first = stream->position - 1, end = stream->count;
    if (stream->changes[end - 1].time > until)
        for (end = first + 1; stream->changes[end].time <= until;)
            end++;
    stream->position = end;
    *count = end - first;
    return NEXT_ITEM;
}

bool stream_should_skip(const Stream *stream, const StorageEntry *state) {
    return state->place.block > stream->next_block + state->size / STATE_BYTES_PER_BLOCK;
}
