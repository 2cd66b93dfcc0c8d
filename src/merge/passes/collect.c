#include "merge/passes/collect.h"

#include "base/hints.h"
#include "base/memory.h"
#include "base/task.h"
#include "merge/rules.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { PACK_SIZE = 1 << 15, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

typedef struct {
    EventRecord records[PACK_SIZE];
    Envelope envelopes[PACK_SIZE];
    Extra extras[PACK_SIZE];
    uint32_t record_count, envelope_count, extra_count;
    uint32_t source;
    bool mixed; /* its streams are not in order */
} Pack;

/* One reader thread's state. It packs events into its own buffer, so that the lock is held only to
 * copy them to the shared stores. */
typedef struct {
    pthread_mutex_t *lock; /* guards the next two */
    RawRecords *raw;
    Streams *streams;
    bool may_use_task;
    Pack *filling;
    Pack *aside;  /* a full one that the task stores, or NULL */
    Pack *sorted; /* room to sort one by stream, or NULL */
    Task task;

    /* Over all of this worker's packs. */
    _Alignas(64) RecordCounts counts;
    uint64_t collectives;
    Rank highest;
    bool names_front_end;
} Packer;

typedef struct {
    pthread_mutex_t lock;
    Packer packers[PARALLEL_MOST_WORKERS];
} Collector;

static ExtraForm extra_form(const Event *event) {
    if (event->file | event->line | event->thread)
        return EXTRA_STORED;
    if (event->flags == EVENT_HAS_ID && event->id <= UINT32_MAX && event->request == 0)
        return EXTRA_ID;
    if (event->flags == EVENT_HAS_REQUEST && event->request <= UINT32_MAX)
        return EXTRA_REQUEST;
    return event->flags ? EXTRA_STORED : EXTRA_NONE;
}

/* Gives a record its envelope. */
NOT_INLINED EventRecord pack_envelope(Packer *self, const Event *event, EventRecord record) {
    Pack *pack = self->filling;
    ExtraForm form = extra_form(event);
    Rank peer = event->peer == RANK_ALL && record.kind != EVENT_SEND ? RANK_NONE : event->peer;
    uint32_t extra = (uint32_t)(form == EXTRA_ID ? event->id : event->request);
    if (form == EXTRA_STORED) {
        extra = pack->extra_count++;
        pack->extras[extra] = (Extra){event->id,   event->request, event->file,
                                      event->line, event->thread,  event->flags};
    }
    record.data = pack->envelope_count++;
    record.has_envelope = true;
    record.extra_form = form & 3;
    pack->envelopes[record.data] =
        (Envelope){event->bytes, peer, event->tag, event->comm, event->name, extra};
    self->highest = GREATER(self->highest, peer);
    self->collectives += record.activity == ACTIVITY_COLLECTIVE;
    self->counts.has_ids |= event->flags & EVENT_HAS_ID;
    if (UNLIKELY(peer < 0)) {
        self->names_front_end |= peer == RANK_FRONT_END;
        self->counts.broadcasts += peer == RANK_ALL;
        self->counts.open_peers |= peer == RANK_NONE && record.kind <= EVENT_RECV;
    }
    return record;
}

INLINED bool has_details(const Event *event) {
    return (event->bytes | (uint32_t)event->tag | event->comm | event->file | event->line |
            event->thread | event->flags) != 0;
}

static void pack_events(Packer *self, const Event *events, uint32_t count) {
    Pack *pack = self->filling;
    EventRecord *restrict out = pack->records + pack->record_count;
    uint32_t last_stream = pack->record_count > 0 ? out[-1].stream : 0, mixed = 0;
    Rank highest = 0;
    for (const Event *event = events, *end = events + count; event < end; event++) {
        unsigned kind = event->kind;
        uint32_t stream = LESSER((uint32_t)event->rank, NETWORK_MOST_NODES);
        EventRecord record = {.time = event->time, .stream = stream & 0x1fffff, .kind = kind & 15};
        bool bare;
        if (kind == EVENT_STATE) {
            record.data = (uint32_t)event->peer;
            record.activity = state_activity(event) & 7;
            highest = GREATER(highest, event->peer);
            bare = event->activity != ACTIVITY_COLLECTIVE && event->name == NAME_NONE &&
                   event->peer >= RANK_NONE;
        } else {
            record.data = event->name;
            bare = kind > EVENT_CANCEL && event->peer == RANK_NONE;
        }
        *out++ = bare && !has_details(event) ? record : pack_envelope(self, event, record);
        self->counts.by_kind[kind]++;
        mixed |= stream - last_stream;
        last_stream = stream;
    }
    pack->record_count += count;
    pack->mixed |= mixed >> 31;
    self->highest = GREATER(self->highest, highest);
}

/* A stable sort by one digit of the stream. Returns the higher bits that any stream has. */
static uint32_t sort_by_stream(const EventRecord *from, EventRecord *to, uint32_t count,
                               unsigned shift) {
    uint32_t places[DIGITS] = {0}, bits = 0;
    for (const EventRecord *record = from; record < from + count; record++) {
        places[record->stream >> shift & (DIGITS - 1)]++;
        bits |= record->stream;
    }
    for (uint32_t digit = 0, place = 0; digit < DIGITS; digit++) {
        uint32_t size = places[digit];
        places[digit] = place;
        place += size;
    }
    for (const EventRecord *record = from; record < from + count; record++)
        to[places[record->stream >> shift & (DIGITS - 1)]++] = *record;
    return bits >> shift >> DIGIT_BITS;
}

/* Envelopes and extras move with their records, so that those of a stream lie together. */
static Pack *sort_pack(Pack *pack, Pack *sorted) {
    uint32_t count = pack->record_count, envelopes = 0, extras = 0;
    /* They may be in the cache of another core, and are about to be read in random order. */
    for (uint32_t i = 0; i < pack->envelope_count; i += 2)
        __builtin_prefetch(&pack->envelopes[i]);
    if (sort_by_stream(pack->records, sorted->records, count, 0) != 0) {
        memcpy(pack->records, sorted->records, count * sizeof(EventRecord));
        sort_by_stream(pack->records, sorted->records, count, DIGIT_BITS);
    }
    for (EventRecord *record = sorted->records; record < sorted->records + count; record++) {
        if (!record->has_envelope)
            continue;
        Envelope *envelope = &sorted->envelopes[envelopes];
        *envelope = pack->envelopes[record->data];
        record->data = envelopes++;
        if (record->extra_form != EXTRA_STORED)
            continue;
        sorted->extras[extras] = pack->extras[envelope->extra];
        envelope->extra = extras++;
    }
    sorted->record_count = count;
    sorted->envelope_count = envelopes;
    sorted->extra_count = extras;
    sorted->source = pack->source;
    return sorted;
}

/* Counts what each stream has of a sorted pack, and numbers its envelopes from `base`. */
static bool count_streams(RawRecords *raw, Pack *pack, uint32_t base, Error *error) {
    Scratch *sizes = &raw->rank_sizes;
    for (EventRecord *record = pack->records, *end = record + pack->record_count; record < end;) {
        const EventRecord *first = record;
        uint32_t stream = record->stream, envelopes = 0;
        for (; record < end && record->stream == stream; record++) {
            envelopes += record->has_envelope;
            record->data += record->has_envelope * base;
        }
        raw->has_front_end |= stream == NETWORK_MOST_NODES;
        if (stream == NETWORK_MOST_NODES)
            break;
        size_t size = ((size_t)stream + 1) * sizeof(StreamSize);
        if (size > sizes->size && !scratch_resize(sizes, size, error))
            return false;
        ((StreamSize *)sizes->bytes)[stream].records += (uint32_t)(record - first);
        ((StreamSize *)sizes->bytes)[stream].envelopes += envelopes;
    }
    return true;
}

static bool append_pack(RawRecords *raw, Streams *streams, Pack *pack, Error *error) {
    size_t records = raw->records.size / sizeof(EventRecord);
    uint32_t envelopes = (uint32_t)(streams->envelope_store.size / sizeof(Envelope));
    uint32_t extras = (uint32_t)(streams->extra_store.size / sizeof(Extra));
    for (uint32_t i = 0; pack->extra_count > 0 && i < pack->record_count; i++)
        if (pack->records[i].extra_form == EXTRA_STORED)
            pack->envelopes[pack->records[i].data].extra += extras;
    RecordBatch batch = {pack->source, (uint32_t)records, pack->record_count,
                         pack->records[0].stream, pack->records[pack->record_count - 1].stream};
    raw->interleaved |= batch.first_stream != batch.last_stream;
    return records_check_count(records + pack->record_count, error) &&
           count_streams(raw, pack, envelopes, error) &&
           scratch_append(&raw->batches, &batch, sizeof batch, error) &&
           scratch_append(&raw->records, pack->records, pack->record_count * sizeof(EventRecord),
                          error) &&
           scratch_append(&streams->envelope_store, pack->envelopes,
                          pack->envelope_count * sizeof(Envelope), error) &&
           scratch_append(&streams->extra_store, pack->extras, pack->extra_count * sizeof(Extra),
                          error);
}

static bool store_pack(Packer *self, Pack *pack, Error *error) {
    if (pack->mixed && !self->sorted && !(self->sorted = memory_new(1, sizeof(Pack), error)))
        return false;
    Pack *sorted = pack->mixed ? sort_pack(pack, self->sorted) : pack;
    pthread_mutex_lock(self->lock);
    bool ok = append_pack(self->raw, self->streams, sorted, error);
    pthread_mutex_unlock(self->lock);
    pack->record_count = pack->envelope_count = pack->extra_count = 0;
    pack->mixed = false;
    return ok;
}

static bool store_aside(void *context, Error *error) {
    Packer *self = context;
    return store_pack(self, self->aside, error);
}

/* Stores what has been packed. A file that holds many ranks is likely to be the only one, with
 * cores to spare, so its packs are stored while reading goes on. */
static bool flush_pack(Packer *self, Error *error) {
    Pack *full = self->filling;
    if (!task_wait(&self->task, error))
        return false;
    if (!full->mixed || full->record_count < PACK_SIZE || !self->may_use_task)
        return full->record_count == 0 || store_pack(self, full, error);
    if (!self->aside && !(self->aside = memory_new(1, sizeof(Pack), error)))
        return false;
    self->filling = self->aside;
    self->aside = full;
    task_start(&self->task, store_aside, self);
    return true;
}

static bool put_events(void *context, size_t worker, uint32_t source, const Event *events,
                       size_t count, Error *error) {
    Packer *self = &((Collector *)context)->packers[worker];
    if (!self->filling && !(self->filling = memory_new(1, sizeof(Pack), error)))
        return false;
    for (size_t done = 0, part; done < count; done += part) {
        if ((self->filling->record_count == PACK_SIZE || self->filling->source != source) &&
            !flush_pack(self, error))
            return false;
        part = LESSER(count - done, PACK_SIZE - self->filling->record_count);
        self->filling->source = source;
        pack_events(self, events + done, (uint32_t)part);
    }
    return true;
}

/* Stores the rest if `ok`, and in any case frees the packs. */
static bool finish_packer(Packer *self, bool ok, Error *error) {
    ok = ok && (!self->filling || flush_pack(self, error)) && task_wait(&self->task, error);
    task_end(&self->task);
    free(self->filling);
    free(self->aside);
    free(self->sorted);
    return ok;
}

static void add_up(TraceInfo *info, RecordCounts *counts, const Packer *self) {
    for (size_t kind = 0; kind < EVENT_KIND_COUNT; kind++)
        counts->by_kind[kind] += self->counts.by_kind[kind];
    counts->broadcasts += self->counts.broadcasts;
    counts->has_ids |= self->counts.has_ids;
    counts->open_peers |= self->counts.open_peers;
    info->collective_count += self->collectives;
    info->rank_count = GREATER(info->rank_count, (uint32_t)self->highest + 1);
    info->flags |= self->names_front_end ? TRACE_HAS_FRONT_END : 0U;
}

static int compare_batches(const void *left, const void *right) {
    const RecordBatch *a = left, *b = right;
    return a->source != b->source ? COMPARED(a->source, b->source) : COMPARED(a->first, b->first);
}

bool collect_events(const PassRunner *runner, const MergeInput *input, TraceInfo *info,
                    RecordCounts *counts, RawRecords *raw, Streams *streams, Error *error) {
    Collector collector = {.lock = PTHREAD_MUTEX_INITIALIZER};
    Packer *packers = collector.packers;
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++)
        packers[worker] = (Packer){&collector.lock, raw, streams, runner->workers > 1};
    /* Stores that grow piece by piece are copied as they leave the heap, so they leave it early. */
    raw->records.heap_limit = streams->envelope_store.heap_limit = streams->extra_store.heap_limit =
        WORKER_HEAP_LIMIT;
    EventSink sink = {put_events, &collector};
    bool ok = input->read(input->context, &sink, info, runner->progress, error);
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++)
        ok = finish_packer(&packers[worker], ok, error);
    pthread_mutex_destroy(&collector.lock);
    info->collective_count = 0;
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++)
        add_up(info, counts, &packers[worker]);
    streams->rank_count = info->rank_count =
        GREATER(info->rank_count, (uint32_t)(raw->rank_sizes.size / sizeof(StreamSize)));
    info->flags |= raw->has_front_end ? TRACE_HAS_FRONT_END : 0U;
    streams->count = streams->rank_count + 1;
    streams->record_count = (uint32_t)(raw->records.size / sizeof(EventRecord));
    streams->envelopes = streams->envelope_store.bytes;
    streams->extras = streams->extra_store.bytes;
    if (ok && raw->batches.size > 0)
        qsort(raw->batches.bytes, raw->batches.size / sizeof(RecordBatch), sizeof(RecordBatch),
              compare_batches);
    return ok;
}

void raw_records_free(RawRecords *raw) {
    scratch_free(&raw->records);
    scratch_free(&raw->batches);
    scratch_free(&raw->rank_sizes);
}
