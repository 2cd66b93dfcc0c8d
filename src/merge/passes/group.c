#include "merge/passes/group.h"

#include "base/hints.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUFFER_RECORDS = 1 << 18,
    MOST_PIECE = 1 << 12, /* records read at once from a batch of several streams */
    LEAST_PIECE = 1 << 6,

    /* From about this many records in all processes, the disk space of those that have been copied
     * is given back, in so many steps. That is slow, and saves a smaller trace under a gigabyte. */
    LEAST_TO_DISCARD = 1 << 25,
    DISCARD_STEPS = 16,
};

typedef struct {
    const PassRunner *runner;
    const RawRecords *raw;
    Streams *streams;
    size_t part_count;
    bool discards;

    /* By part and one more for the end, and within that by batch: its records in earlier parts. No
     * worker reads another's, which may have been discarded. */
    uint32_t *part_starts;

    /* If streams were interleaved in the input, envelopes move with their records. Otherwise a walk
     * along one stream would touch pages all over their store. */
    Scratch moved;
    uint32_t *first_envelope; /* in `moved`: by stream, and one more */
} Grouping;

/* What a worker has copied of one batch. */
typedef struct {
    uint32_t start, taken; /* records, from the batch's first: its own start, and its next */
    uint32_t end;
    uint32_t discarded; /* the value of `taken` at the last discard */
    uint32_t first_envelope, end_envelope;
} BatchUse;

/* One worker's state as it copies a range of streams. It takes as many streams at once as fit in
 * its buffer, or a single one that does not fit, so that it writes long runs of records. */
typedef struct {
    const Grouping *grouping;
    const RawRecords *raw; /* this and `streams` are the grouping's */
    Streams *streams;
    BatchUse *uses;       /* by batch */
    uint32_t undiscarded; /* records */
    StreamSize *places;   /* by current stream: where its next record and envelope go */
    uint32_t first, end;  /* the current streams */
    StreamSize written;   /* where the buffers start */
    EventRecord last;     /* the record before them */
    EventRecord buffer[BUFFER_RECORDS], piece[MOST_PIECE];
    Envelope envelopes[BUFFER_RECORDS], piece_envelopes[MOST_PIECE]; /* used if they move */
} Gatherer;

static uint32_t stream_of(const Streams *streams, uint32_t stream_as_read) {
    return LESSER(stream_as_read, streams->rank_count);
}

static bool read_records(const RawRecords *raw, uint32_t first, uint32_t count,
                         EventRecord *records, Error *error) {
    return scratch_read(&raw->records, first * sizeof(EventRecord), records,
                        count * sizeof(EventRecord), error);
}

static bool count_earlier(const RawRecords *raw, const Streams *streams, const RecordBatch *batch,
                          uint32_t stream, uint32_t *count, Error *error) {
    uint32_t low = stream_of(streams, batch->last_stream) < stream ? batch->count : 0;
    uint32_t high = stream_of(streams, batch->first_stream) < stream ? batch->count : 0;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        EventRecord record;
        if (!read_records(raw, batch->first + middle, 1, &record, error))
            return false;
        if (stream_of(streams, record.stream) < stream)
            low = middle + 1;
        else
            high = middle;
    }
    *count = low;
    return true;
}

/* Also gives the front end's records their stream. `*last` is the record before these. */
static void find_disorder(Streams *streams, EventRecord *last, EventRecord *records,
                          uint32_t count) {
    Nanos last_time = last->time;
    uint32_t last_stream = last->stream;
    for (EventRecord *record = records, *end = record + count; record < end; record++) {
        if (UNLIKELY(record->stream == NETWORK_MOST_NODES))
            record->stream = streams->rank_count & 0x1fffff;
        if (UNLIKELY(record->time < last_time) && record->stream == last_stream)
            streams->unordered[last_stream] = true;
        last_time = record->time;
        last_stream = record->stream;
    }
    *last = (EventRecord){.time = last_time, .stream = last_stream & 0x1fffff};
}

static void discard_copied(Gatherer *self) {
    const RecordBatch *batches = self->raw->batches.bytes;
    for (size_t i = 0; i < self->raw->batches.size / sizeof *batches; i++) {
        BatchUse *use = &self->uses[i];
        if (use->discarded == use->taken)
            continue;
        use->discarded = use->taken;
        scratch_discard(&self->raw->records, (batches[i].first + use->start) * sizeof(EventRecord),
                        (use->taken - use->start) * sizeof(EventRecord));
        scratch_discard(&self->streams->envelope_store, use->first_envelope * sizeof(Envelope),
                        (use->end_envelope - use->first_envelope) * sizeof(Envelope));
    }
    self->undiscarded = 0;
}

static bool write_buffers(Gatherer *self, StreamSize size, Error *error) {
    const Grouping *grouping = self->grouping;
    StreamSize at = self->written;
    find_disorder(self->streams, &self->last, self->buffer, size.records);
    self->undiscarded += size.records;
    if (grouping->discards &&
        self->undiscarded > self->streams->record_count / grouping->part_count / DISCARD_STEPS)
        discard_copied(self);
    self->written = (StreamSize){at.records + size.records, at.envelopes + size.envelopes};
    return scratch_write(&self->streams->record_store, at.records * sizeof(EventRecord),
                         self->buffer, size.records * sizeof(EventRecord), error) &&
           scratch_write(&self->grouping->moved, at.envelopes * sizeof(Envelope), self->envelopes,
                         size.envelopes * sizeof(Envelope), error) &&
           progress_step(self->grouping->runner->progress, "Grouping", at.records,
                         self->streams->record_count, error);
}

/* The buffers can only fill up while there is a single current stream. */
static bool make_room(Gatherer *self, uint32_t count, Error *error) {
    StreamSize held = self->places[0];
    if (self->end - self->first > 1 || held.records + count <= BUFFER_RECORDS)
        return true;
    self->places[0] = (StreamSize){0};
    return write_buffers(self, held, error);
}

static StreamSize *place_of(const Gatherer *self, uint32_t stream_as_read) {
    return &self->places[stream_of(self->streams, stream_as_read) - self->first];
}

/* Takes a batch that is all of one stream, and whose envelopes stay. */
static bool take_whole(Gatherer *self, const RecordBatch *batch, BatchUse *use, Error *error) {
    if (!make_room(self, batch->count, error))
        return false;
    use->taken = batch->count;
    StreamSize *place = place_of(self, batch->first_stream);
    EventRecord *room = self->buffer + place->records;
    place->records += batch->count;
    return read_records(self->raw, batch->first, batch->count, room, error);
}

/* Reads the envelopes of the piece's first `count` records, which are adjacent in the store. */
static bool read_envelopes(Gatherer *self, BatchUse *use, uint32_t count, Error *error) {
    const EventRecord *first = self->piece, *end = first + count;
    while (first < end && !first->has_envelope)
        first++;
    while (first < end && !end[-1].has_envelope)
        end--;
    if (first == end)
        return true;
    use->first_envelope = use->end_envelope == 0 ? first->data : use->first_envelope;
    use->end_envelope = end[-1].data + 1;
    return scratch_read(&self->streams->envelope_store, first->data * sizeof(Envelope),
                        self->piece_envelopes, (end[-1].data + 1 - first->data) * sizeof(Envelope),
                        error);
}

static bool take_piece(Gatherer *self, BatchUse *use, uint32_t count, Error *error) {
    if (!make_room(self, count, error) || !read_envelopes(self, use, count, error))
        return false;
    const Envelope *envelopes = self->piece_envelopes;
    for (const EventRecord *record = self->piece, *end = record + count; record < end;) {
        uint32_t stream = record->stream;
        StreamSize *place = place_of(self, stream);
        EventRecord *out = self->buffer + place->records;
        uint32_t first = self->written.envelopes + place->envelopes, next = first;
        for (; record < end && record->stream == stream; record++, out++) {
            *out = *record;
            if (record->has_envelope)
                out->data = next++;
        }
        memcpy(self->envelopes + place->envelopes, envelopes, (next - first) * sizeof *envelopes);
        envelopes += next - first;
        *place = (StreamSize){(uint32_t)(out - self->buffer), place->envelopes + next - first};
    }
    return true;
}

static bool take_batch(Gatherer *self, const RecordBatch *batch, BatchUse *use, Error *error) {
    const Streams *streams = self->streams;
    if (!self->raw->interleaved)
        return take_whole(self, batch, use, error);
    uint32_t spanned =
        stream_of(streams, batch->last_stream) - stream_of(streams, batch->first_stream) + 1;
    uint64_t share = (uint64_t)batch->count * (self->end - self->first) / spanned;
    uint32_t piece = (uint32_t)LESSER(share + share / 8 + LEAST_PIECE, MOST_PIECE);
    for (uint32_t count = 0, own = 0; own == count && use->taken < use->end; use->taken += own) {
        own = count = LESSER(use->end - use->taken, piece);
        if (!read_records(self->raw, batch->first + use->taken, count, self->piece, error))
            return false;
        while (own > 0 && stream_of(streams, self->piece[own - 1].stream) >= self->end)
            own--;
        if (!take_piece(self, use, own, error))
            return false;
    }
    return true;
}

/* Where a stream starts, counted from the start of the buffers. */
static StreamSize start_of(const Gatherer *self, uint32_t stream) {
    const Grouping *grouping = self->grouping;
    return (StreamSize){grouping->streams->first_record[stream] - self->written.records,
                        grouping->first_envelope[stream] - self->written.envelopes};
}

static bool gather_streams(Gatherer *self, uint32_t limit, Error *error) {
    const RecordBatch *batches = self->raw->batches.bytes;
    self->first = self->end;
    do
        self->places[self->end - self->first] = start_of(self, self->end);
    while (++self->end < limit && start_of(self, self->end + 1).records <= BUFFER_RECORDS);
    for (size_t i = 0; i < self->raw->batches.size / sizeof *batches; i++)
        if (self->uses[i].taken < self->uses[i].end &&
            stream_of(self->streams, batches[i].first_stream) < self->end &&
            !take_batch(self, &batches[i], &self->uses[i], error))
            return false;
    return write_buffers(self, start_of(self, self->end), error);
}

static uint32_t first_of_part(const Grouping *grouping, size_t part) {
    const Streams *streams = grouping->streams;
    return streams_starting_from(streams, streams->record_count * part / grouping->part_count);
}

static bool find_part_start(void *context, size_t part, size_t worker, Error *error) {
    (void)worker;
    const Grouping *grouping = context;
    const RecordBatch *batches = grouping->raw->batches.bytes;
    size_t count = grouping->raw->batches.size / sizeof *batches;
    uint32_t first = first_of_part(grouping, part);
    for (size_t i = 0; i < count; i++)
        if (!count_earlier(grouping->raw, grouping->streams, &batches[i], first,
                           &grouping->part_starts[part * count + i], error))
            return false;
    return true;
}

static bool gather_part(void *context, size_t part, size_t worker, Error *error) {
    (void)worker;
    Grouping *grouping = context;
    const RawRecords *raw = grouping->raw;
    size_t count = raw->batches.size / sizeof(RecordBatch);
    uint32_t first = first_of_part(grouping, part), end = first_of_part(grouping, part + 1);
    Gatherer *self = memory_new(1, sizeof *self, error);
    if (!self)
        return false;
    self->grouping = grouping;
    self->raw = raw;
    self->streams = grouping->streams;
    self->end = first;
    self->written = start_of(self, first);
    self->last.time = INT64_MIN;
    self->uses = memory_new(count, sizeof(BatchUse), error);
    self->places = memory_new(end - first, sizeof(StreamSize), error);
    bool ok = self->uses && self->places;
    for (size_t i = 0; i < count && ok; i++) {
        const uint32_t *start = &grouping->part_starts[part * count + i];
        self->uses[i] = (BatchUse){*start, *start, start[count], *start};
    }
    while (ok && self->end < end)
        ok = gather_streams(self, end, error);
    free(self->uses);
    free(self->places);
    free(self);
    return ok;
}

static bool start_store(const Grouping *grouping, Scratch *store, size_t size, Error *error) {
    return grouping->discards ? scratch_start_sparse(store, size, error)
                              : scratch_resize(store, size, error);
}

static bool gather(Grouping *grouping, Error *error) {
    Streams *streams = grouping->streams;
    grouping->discards |= streams->record_count >= LEAST_TO_DISCARD / grouping->runner->group->size;
    grouping->part_count =
        LESSER(grouping->runner->workers, streams->record_count / BUFFER_RECORDS + 1);
    size_t batch_count = grouping->raw->batches.size / sizeof(RecordBatch);
    grouping->part_starts =
        memory_new((grouping->part_count + 1) * batch_count, sizeof(uint32_t), error);
    bool ok =
        grouping->part_starts &&
        parallel_run(grouping->part_count + 1, grouping->part_count, find_part_start, grouping,
                     error) &&
        start_store(grouping, &streams->record_store, streams->record_count * sizeof(EventRecord),
                    error) &&
        streams_resize(streams, streams->record_count, error) &&
        start_store(grouping, &grouping->moved,
                    grouping->first_envelope[streams->count] * sizeof(Envelope), error) &&
        parallel_run(grouping->part_count, grouping->part_count, gather_part, grouping, error);
    free(grouping->part_starts);
    if (grouping->raw->interleaved) {
        scratch_free(&streams->envelope_store);
        streams->envelope_store = grouping->moved;
        streams->envelopes = streams->envelope_store.bytes;
    } else {
        scratch_free(&grouping->moved);
    }
    return ok;
}

/* So it is when one thread has read the ranks one after another. */
static bool is_grouped(const RawRecords *raw, const Streams *streams) {
    const RecordBatch *batches = raw->batches.bytes;
    for (size_t i = 1; i < raw->batches.size / sizeof *batches; i++)
        if (batches[i].first < batches[i - 1].first ||
            batches[i].first_stream < batches[i - 1].last_stream)
            return false;
    return raw->records.size == streams->record_count * sizeof(EventRecord);
}

static bool adopt(PassRunner *runner, RawRecords *raw, Streams *streams, Error *error) {
    streams->record_store = raw->records;
    raw->records = (Scratch){0};
    if (!streams_resize(streams, streams->record_count, error))
        return false;
    EventRecord last = {.time = INT64_MIN};
    for (uint32_t at = 0, count; at < streams->record_count; at += count) {
        count = LESSER(streams->record_count - at, RUNNER_TICK);
        find_disorder(streams, &last, streams->records + at, count);
        if (!runner_scan(runner, "Grouping", at, streams->record_count, error))
            return false;
    }
    return true;
}

static void place_streams(const Grouping *grouping) {
    Streams *streams = grouping->streams;
    uint32_t total = 0;
    for (uint32_t stream = 0; stream < streams->count; stream++) {
        StreamSize size = streams_own(streams, stream)
                              ? raw_records_size(grouping->raw, streams, stream)
                              : (StreamSize){0};
        streams->first_record[stream + 1] = total += size.records;
        grouping->first_envelope[stream + 1] =
            grouping->first_envelope[stream] + (grouping->raw->interleaved ? size.envelopes : 0);
    }
    streams->record_count = total;
}

bool group_records(PassRunner *runner, RawRecords *raw, bool saves_disk, Streams *streams,
                   Error *error) {
    Grouping grouping = {runner,
                         raw,
                         streams,
                         .discards = saves_disk,
                         .moved.heap_limit = WORKER_HEAP_LIMIT,
                         .first_envelope = memory_new(streams->count + 1, sizeof(uint32_t), error)};
    streams->first_record = memory_new(streams->count + 1, sizeof(uint32_t), error);
    streams->unordered = memory_new(streams->count, sizeof(bool), error);
    bool ok = grouping.first_envelope && streams->first_record && streams->unordered;
    if (ok)
        place_streams(&grouping);
    ok = ok &&
         (is_grouped(raw, streams) ? adopt(runner, raw, streams, error) : gather(&grouping, error));
    free(grouping.first_envelope);
    return ok;
}
