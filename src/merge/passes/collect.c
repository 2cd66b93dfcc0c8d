#include "merge/passes/collect.h"

#include "base/hints.h"
#include "base/memory.h"
#include "base/storage/pages.h"
#include "base/task.h"
#include "merge/details.h"
#include "merge/rules.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { PACK_SIZE = 1 << 15, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

typedef struct {
    EventRecord records[PACK_SIZE];
    Envelope envelopes[PACK_SIZE];
    uint32_t record_count, envelope_count;
    uint32_t source;
    bool mixed; /* its streams are not in order */
} Pack;

/* One reader thread's state. It packs events into its own buffer, so that the lock is held only to
 * copy them to the shared stores. */
typedef struct {
    Collector *collector;
    DetailCache *cache;
    Pack *filling;
    Pack *aside;  /* a full one that the task stores, or NULL */
    Pack *sorted; /* room to sort one by stream, or NULL */
    Task task;

    /* Over all of this worker's packs. */
    _Alignas(64) RecordCounts counts;
    Rank highest;
    bool names_front_end;
} Packer;

struct Collector {
    pthread_mutex_t lock; /* guards the next two */
    RawRecords *raw;
    Streams *streams;
    DetailTable details;
    bool may_use_task;
    Packer packers[PARALLEL_MOST_WORKERS];
};

NOT_INLINED void count_special_peer(Packer *self, unsigned kind, Rank peer) {
    self->names_front_end |= peer == RANK_FRONT_END;
    self->counts.broadcasts += peer == RANK_ALL;
    self->counts.open_sends += peer == RANK_NONE && kind == EVENT_SEND;
    self->counts.open_ends += peer == RANK_NONE && (kind == EVENT_ARRIVE || kind == EVENT_RECV);
}

INLINED uint64_t request_of(const Event *event) {
    return event->flags & EVENT_HAS_REQUEST ? event->request : 0;
}

NOT_INLINED bool find_details(Packer *self, const Event *event, uint32_t *number, Error *error) {
    const uint64_t low_half = UINT32_MAX;
    bool has_id = event->flags & EVENT_HAS_ID;
    Details details = {has_id ? event->id & ~low_half : 0,
                       has_id ? request_of(event) : request_of(event) & ~low_half,
                       (uint32_t)(event->bytes >> 32),
                       event->comm,
                       event->name,
                       event->file,
                       event->line,
                       event->thread,
                       event->flags};
    return details_intern(&self->collector->details, self->cache, &details, number, error);
}

/* Gives a record its details, and its envelope if it needs one. */
INLINED bool pack_fields(Packer *self, const Event *event, EventRecord *record, Error *error) {
    uint32_t number = 0;
    if ((event->bytes >> 32 | event->comm | event->name | event->file | event->line |
         event->thread | event->flags) != 0 &&
        !find_details(self, event, &number, error))
        return false;
    record->has_details = number != 0;
    record->data = number;
    if (number != 0 && record->kind > EVENT_CANCEL && record->activity != ACTIVITY_COLLECTIVE &&
        event->peer == RANK_NONE && (event->bytes | (uint32_t)event->tag | event->flags) == 0)
        return true;
    Pack *pack = self->filling;
    bool has_id = event->flags & EVENT_HAS_ID;
    Rank peer = event->peer == RANK_ALL && record->kind != EVENT_SEND ? RANK_NONE : event->peer;
    record->data = pack->envelope_count++;
    record->has_envelope = true;
    prefetch_for_writing(&pack->envelopes[(record->data + SINK_RUN_SIZE / 4) % PACK_SIZE]);
    pack->envelopes[record->data] =
        (Envelope){(uint32_t)event->bytes, (uint32_t)(has_id ? event->id : request_of(event)), peer,
                   event->tag, number};
    self->counts.ids += has_id;
    if (UNLIKELY(record->activity == ACTIVITY_COLLECTIVE))
        self->counts.collectives++;
    if (UNLIKELY(peer < 0))
        count_special_peer(self, record->kind, peer);
    return true;
}

INLINED bool has_more_fields(const Event *event) {
    return (event->bytes | (uint32_t)event->tag | event->comm | event->file | event->line |
            event->thread | event->flags) != 0;
}

INLINED bool pack_event(Packer *self, const Event *event, EventRecord *out, Error *error) {
    unsigned kind = event->kind;
    uint32_t stream = LESSER((uint32_t)event->rank, NETWORK_MOST_NODES);
    EventRecord record = {.time = event->time, .stream = stream & 0x1fffff, .kind = kind & 15};
    bool bare;
    if (kind == EVENT_STATE) {
        record.data = (uint32_t)event->peer;
        record.activity = state_activity(event) & 7;
        bare = event->activity != ACTIVITY_COLLECTIVE && event->name == NAME_NONE &&
               event->peer >= RANK_NONE;
    } else {
        record.data = event->name;
        bare = kind > EVENT_CANCEL && event->peer == RANK_NONE;
    }
    self->highest = GREATER(self->highest, event->peer);
    if ((!bare || has_more_fields(event)) && !pack_fields(self, event, &record, error))
        return false;
    *out = record;
    return true;
}

/* Takes in the records that have been written after the pack's last. */
static void count_records(Packer *self, uint32_t count) {
    Pack *pack = self->filling;
    const EventRecord *record = pack->records + pack->record_count, *end = record + count;
    uint32_t last_stream = pack->record_count > 0 ? record[-1].stream : 0, mixed = 0;
    for (; record < end; record++) {
        self->counts.by_kind[record->kind]++;
        mixed |= record->stream - last_stream;
        last_stream = record->stream;
    }
    pack->record_count += count;
    pack->mixed |= mixed >> 31;
}

/* A stable sort by one digit of the stream. Returns the higher bits that any stream has. */
static uint32_t sort_by_stream(const EventRecord *from, EventRecord *to, uint32_t count,
                               unsigned shift) {
    uint32_t places[DIGITS] = {0}, bits = 0;
    for (const EventRecord *record = from; record < from + count; record++) {
        streams_fetch_ahead(record);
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

/* Envelopes move with their records, so that those of a stream lie together. */
static Pack *sort_pack(Pack *pack, Pack *sorted) {
    uint32_t count = pack->record_count, envelopes = 0;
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
        sorted->envelopes[envelopes] = pack->envelopes[record->data];
        record->data = envelopes++;
    }
    sorted->record_count = count;
    sorted->envelope_count = envelopes;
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
            if (record->has_envelope) {
                record->data += base;
                envelopes++;
            }
        }
        StreamSize *own = &raw->front_end_size;
        if (stream != NETWORK_MOST_NODES) {
            size_t size = ((size_t)stream + 1) * sizeof(StreamSize);
            if (size > sizes->size && !scratch_resize(sizes, size, error))
                return false;
            own = (StreamSize *)sizes->bytes + stream;
        }
        own->records += (uint32_t)(record - first);
        own->envelopes += envelopes;
    }
    return true;
}

static bool append_pack(RawRecords *raw, Streams *streams, Pack *pack, Error *error) {
    size_t records = raw->records.size / sizeof(EventRecord);
    uint32_t envelopes = (uint32_t)(streams->envelope_store.size / sizeof(Envelope));
    RecordBatch batch = {pack->source, (uint32_t)records, pack->record_count,
                         pack->records[0].stream, pack->records[pack->record_count - 1].stream};
    raw->interleaved |= batch.first_stream != batch.last_stream;
    return records_check_count(records + pack->record_count, error) &&
           count_streams(raw, pack, envelopes, error) &&
           scratch_append(&raw->batches, &batch, sizeof batch, error) &&
           scratch_append(&raw->records, pack->records, pack->record_count * sizeof(EventRecord),
                          error) &&
           scratch_append(&streams->envelope_store, pack->envelopes,
                          pack->envelope_count * sizeof(Envelope), error);
}

static bool store_pack(Packer *self, Pack *pack, Error *error) {
    Collector *collector = self->collector;
    if (pack->mixed && !self->sorted && !(self->sorted = memory_new(1, sizeof(Pack), error)))
        return false;
    Pack *sorted = pack->mixed ? sort_pack(pack, self->sorted) : pack;
    pthread_mutex_lock(&collector->lock);
    bool ok = append_pack(collector->raw, collector->streams, sorted, error);
    pthread_mutex_unlock(&collector->lock);
    pack->record_count = pack->envelope_count = 0;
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
    if (!full->mixed || full->record_count < PACK_SIZE / 2 || !self->collector->may_use_task)
        return full->record_count == 0 || store_pack(self, full, error);
    if (!self->aside && !(self->aside = memory_new(1, sizeof(Pack), error)))
        return false;
    self->filling = self->aside;
    self->aside = full;
    task_start(&self->task, store_aside, self);
    return true;
}

/* A pack that the task has stored is in the cache of another core. */
static void fetch_for_next_run(const Pack *pack, uint32_t count) {
    uint32_t first = pack->record_count + count;
    for (uint32_t at = first; at < LESSER(first + count, PACK_SIZE); at += 4)
        prefetch_for_writing(&pack->records[at]);
}

/* Returns where so many records go, or NULL. */
static EventRecord *make_room(Packer *self, uint32_t source, uint32_t count, Error *error) {
    if ((!self->filling && !(self->filling = memory_new(1, sizeof(Pack), error))) ||
        (!self->cache && !(self->cache = memory_new(1, sizeof(DetailCache), error))))
        return NULL;
    if ((self->filling->record_count + count > PACK_SIZE || self->filling->source != source) &&
        !flush_pack(self, error))
        return NULL;
    Pack *pack = self->filling;
    pack->source = source;
    if (self->aside)
        fetch_for_next_run(pack, count);
    return pack->records + pack->record_count;
}

static bool put_events(void *context, size_t worker, uint32_t source, const Event *events,
                       size_t count, Error *error) {
    Packer *self = &((Collector *)context)->packers[worker];
    for (size_t done = 0, part; done < count; done += part) {
        part = LESSER(count - done, SINK_RUN_SIZE);
        EventRecord *out = make_room(self, source, (uint32_t)part, error);
        if (!out)
            return false;
        for (size_t i = 0; i < part; i++)
            if (!pack_event(self, &events[done + i], &out[i], error))
                return false;
        count_records(self, (uint32_t)part);
    }
    return true;
}

static bool put_run(void *context, size_t worker, uint32_t source, const RecordRun *run,
                    Error *error) {
    if (run->event_count == run->record_count)
        return put_events(context, worker, source, run->events, run->event_count, error);
    Packer *self = &((Collector *)context)->packers[worker];
    EventRecord *out = make_room(self, source, run->record_count, error);
    if (!out)
        return false;
    memcpy(out, run->records, run->record_count * sizeof *out);
    for (uint32_t i = 0; i < run->event_count; i++)
        if (!pack_event(self, &run->events[i], &out[run->places[i]], error))
            return false;
    count_records(self, run->record_count);
    return true;
}

/* Stores the rest if `ok`, and in any case frees the packs. */
static bool finish_packer(Packer *self, bool ok, Error *error) {
    ok = ok && (!self->filling || flush_pack(self, error)) && task_wait(&self->task, error);
    task_end(&self->task);
    free(self->filling);
    free(self->aside);
    free(self->sorted);
    free(self->cache);
    self->filling = self->aside = self->sorted = NULL;
    self->cache = NULL;
    return ok;
}

static int compare_batches(const void *left, const void *right) {
    const RecordBatch *a = left, *b = right;
    return a->source != b->source ? COMPARED(a->source, b->source) : COMPARED(a->first, b->first);
}

Collector *collector_new(const PassRunner *runner, RawRecords *raw, Streams *streams,
                         Error *error) {
    Collector *self = memory_new_aligned(sizeof *self, error);
    if (!self)
        return NULL;
    *self =
        (Collector){PTHREAD_MUTEX_INITIALIZER, raw, streams, .may_use_task = runner->workers > 1};
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++)
        self->packers[worker].collector = self;
    /* Stores that grow piece by piece are copied as they leave the heap, so they leave it early. */
    raw->records.heap_limit = streams->envelope_store.heap_limit =
        streams->detail_store.heap_limit = WORKER_HEAP_LIMIT;
    if (detail_table_init(&self->details, &streams->detail_store, error))
        return self;
    collector_free(self);
    return NULL;
}

void collector_free(Collector *collector) {
    if (!collector)
        return;
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++)
        finish_packer(&collector->packers[worker], false, NULL);
    detail_table_free(&collector->details);
    pthread_mutex_destroy(&collector->lock);
    free(collector);
}

EventSink collector_sink(Collector *collector) {
    return (EventSink){put_events, collector, put_run};
}

bool collector_wait(Collector *collector, Error *error) {
    return task_wait(&collector->packers[0].task, error);
}

bool collector_flush(Collector *collector, Error *error) {
    RawRecords *raw = collector->raw;
    Streams *streams = collector->streams;
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++)
        if (!finish_packer(&collector->packers[worker], true, error))
            return false;
    streams->record_count = (uint32_t)(raw->records.size / sizeof(EventRecord));
    streams->envelopes = streams->envelope_store.bytes;
    streams->details = streams->detail_store.bytes;
    if (raw->batches.size > 0)
        qsort(raw->batches.bytes, raw->batches.size / sizeof(RecordBatch), sizeof(RecordBatch),
              compare_batches);
    return true;
}

void collector_count(const Collector *collector, RecordCounts *counts, TraceInfo *info) {
    const RawRecords *raw = collector->raw;
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++) {
        const Packer *packer = &collector->packers[worker];
        for (size_t kind = 0; kind < EVENT_KIND_COUNT; kind++)
            counts->by_kind[kind] += packer->counts.by_kind[kind];
        counts->broadcasts += packer->counts.broadcasts;
        counts->collectives += packer->counts.collectives;
        counts->ids += packer->counts.ids;
        counts->open_sends += packer->counts.open_sends;
        counts->open_ends += packer->counts.open_ends;
        info->rank_count = GREATER(info->rank_count, (uint32_t)packer->highest + 1);
        info->flags |= packer->names_front_end ? TRACE_HAS_FRONT_END : 0U;
    }
    info->rank_count =
        GREATER(info->rank_count, (uint32_t)(raw->rank_sizes.size / sizeof(StreamSize)));
    info->flags |= raw->front_end_size.records > 0 ? TRACE_HAS_FRONT_END : 0U;
}

StreamSize raw_records_size(const RawRecords *raw, const Streams *streams, uint32_t stream) {
    if (stream == streams->rank_count)
        return raw->front_end_size;
    return stream < raw->rank_sizes.size / sizeof(StreamSize)
               ? ((const StreamSize *)raw->rank_sizes.bytes)[stream]
               : (StreamSize){0};
}

void raw_records_free(RawRecords *raw) {
    scratch_free(&raw->records);
    scratch_free(&raw->batches);
    scratch_free(&raw->rank_sizes);
}
