#include "merge/passes/distribute.h"

#include "base/memory.h"

#include <stdlib.h>

enum { ROUND_EVENTS = 1 << 16 };

/* The envelopes of events that left stay in the store, unless they are more than this part. */
enum { MOST_WASTED_PART = 16 };

/* A stream goes to the process in whose share of the events its middle lies. */
static bool choose_owners(const PassRunner *runner, const uint64_t *sizes, Streams *streams,
                          Error *error) {
    uint32_t processes = runner->group->size, owner = 0;
    uint64_t total = 0, before = 0, own = 0;
    for (uint32_t stream = 0; stream < streams->count; stream++)
        total += sizes[stream];
    if (!records_check_total(total, error))
        return false;
    for (uint32_t stream = 0; stream < streams->count; before += sizes[stream++]) {
        while (owner + 1 < processes &&
               before + sizes[stream] / 2 >= total * (owner + 1) / processes)
            streams->first_stream[++owner] = stream;
        streams->owners[stream] = owner;
        own += owner == runner->group->self ? sizes[stream] : 0;
    }
    while (owner < processes)
        streams->first_stream[++owner] = streams->count;
    streams->own_first = streams->first_stream[runner->group->self];
    streams->own_end = streams->first_stream[runner->group->self + 1];
    return records_check_count(own, error);
}

static bool assign_streams(const PassRunner *runner, const RawRecords *raw, Streams *streams,
                           Error *error) {
    streams->first_stream = memory_new(runner->group->size + 1, sizeof(uint32_t), error);
    streams->owners = memory_new(streams->count, sizeof(uint32_t), error);
    uint64_t *sizes = memory_new(streams->count, sizeof *sizes, error);
    for (uint32_t stream = 0; sizes && stream < streams->count; stream++)
        sizes[stream] = raw_records_size(raw, streams, stream).records;
    bool ok = sizes && streams->first_stream && streams->owners &&
              group_sum(runner->group, sizes, streams->count, error) &&
              choose_owners(runner, sizes, streams, error);
    free(sizes);
    return ok;
}

/* In a parcel, this many events of one source follow. */
typedef struct {
    uint32_t source, count;
} EventRunHead;

typedef struct {
    PassRunner *runner;
    const NameNumbers *names;
    const RawRecords *raw;
    Streams *streams;
    Collector *collector;
    Mailbox mailbox;
    size_t next_batch, batch_count; /* of those that were read here */
    uint64_t sent;
} StreamMover;

static uint32_t owner_of(const Streams *streams, uint32_t stream_as_read) {
    return streams->owners[LESSER(stream_as_read, streams->rank_count)];
}

static void rename_event(Event *event, const NameId *numbers) {
    event->name = numbers[event->name];
    event->file = numbers[event->file];
}

static bool pack_batch(StreamMover *self, RecordBatch batch, Error *error) {
    const Streams *streams = self->streams;
    uint32_t here = self->runner->group->self;
    if (owner_of(streams, batch.first_stream) == here &&
        owner_of(streams, batch.last_stream) == here)
        return true;
    const EventRecord *record = (const EventRecord *)self->raw->records.bytes + batch.first;
    for (const EventRecord *end = record + batch.count, *first = record; first < end;
         first = record) {
        uint32_t owner = owner_of(streams, first->stream);
        while (record < end && owner_of(streams, record->stream) == owner)
            record++;
        if (owner == here)
            continue;
        uint32_t count = (uint32_t)(record - first);
        EventRunHead *head =
            scratch_extend(&self->mailbox.out[owner], sizeof *head + count * sizeof(Event), error);
        if (!head)
            return false;
        *head = (EventRunHead){batch.source, count};
        for (Event *event = (Event *)(head + 1); first < record; event++) {
            *event = streams_event(streams, first++);
            rename_event(event, self->names->merged);
        }
        self->sent += count;
    }
    runner_release(self->runner, batch.count);
    return true;
}

static bool unpack_parcel(const StreamMover *self, Parcel parcel, Error *error) {
    EventSink sink = collector_sink(self->collector);
    while (parcel.size > 0) {
        const EventRunHead *head = parcel_skip(&parcel, sizeof *head);
        Event *events = (Event *)parcel_skip(&parcel, head->count * sizeof(Event));
        for (uint32_t i = 0; i < head->count; i++)
            rename_event(&events[i], self->names->own);
        if (!sink.put(sink.context, 0, head->source, events, head->count, error))
            return false;
    }
    return true;
}

static bool move_some(StreamMover *self, bool *more, Error *error) {
    Streams *streams = self->streams;
    streams->envelopes = streams->envelope_store.bytes; /* they move as events come */
    streams->details = streams->detail_store.bytes;
    mailbox_clear(&self->mailbox);
    for (uint64_t before = self->sent;
         self->next_batch < self->batch_count &&
         self->sent - before < runner_scaled(self->runner, ROUND_EVENTS);)
        if (!pack_batch(self, ((const RecordBatch *)self->raw->batches.bytes)[self->next_batch++],
                        error))
            return false;
    if (!mailbox_exchange(&self->mailbox, error))
        return false;
    for (uint32_t other = 0; other < self->runner->group->size; other++)
        if (!unpack_parcel(self, self->mailbox.in[other], error))
            return false;
    *more = self->next_batch < self->batch_count;
    return collector_wait(self->collector, error) && group_any(self->runner->group, more, error) &&
           progress_step(self->runner->progress, "Exchanging", self->next_batch, self->batch_count,
                         error);
}

bool distribute_streams(PassRunner *runner, const NameNumbers *names, Collector *collector,
                        RawRecords *raw, Streams *streams, Error *error) {
    StreamMover self = {runner,  names,     raw,
                        streams, collector, .batch_count = raw->batches.size / sizeof(RecordBatch)};
    bool ok = assign_streams(runner, raw, streams, error) &&
              mailbox_init(&self.mailbox, runner->group, error);
    for (bool more = true; ok && more;)
        ok = move_some(&self, &more, error);
    mailbox_free(&self.mailbox);
    if (ok && self.sent > streams->record_count / MOST_WASTED_PART)
        raw->interleaved = true;
    return ok && collector_flush(collector, error);
}
