/* A record's fields are looked up by the process that owns it, in the order of its stream, and
 * travel with it as an attachment. The process whose part it is in sorts and encodes it. */
#include "merge/passes/emit.h"

#include "base/memory.h"
#include "base/storage/pages.h"
#include "merge/kway_merge.h"
#include "trace/writer.h"

#include <stdlib.h>
#include <string.h>

/* There are too many streams for the hardware prefetcher. So what records refer to is fetched a
 * chunk at a time, in short loops, and the cache misses overlap. No dummy address is prefetched to
 * save a branch: if its page has been released, each such prefetch walks the page tables. */
enum { CHUNK = 256 };

enum { RELEASE_MARGIN = 4 << 10 }; /* bytes of a stream's envelopes */

/* An attachment has these in turn. Its record's `data` is its offset, in units of so many bytes. */
enum { ATTACHMENT_UNIT = 8 };

/* If the record `has_envelope`. */
typedef struct {
    uint64_t bytes;
    MessageId id;
    Rank peer;
    int32_t tag;
} AttachedEnvelope;

/* If it `has_details`. */
typedef struct {
    uint64_t request;
    uint32_t comm;
    NameId name, file;
    uint32_t line;
    uint16_t thread, flags;
} AttachedDetails;

/* If it is a send. */
typedef struct {
    Nanos arrive, receive;
    NameId region;
} AttachedSend;

enum { MOST_ATTACHED = sizeof(AttachedEnvelope) + sizeof(AttachedDetails) + sizeof(AttachedSend) };

/* One worker's unfinished blocks of the file. */
typedef struct {
    PassRunner *runner;
    Nanos origin;
    TracePart *part;
    uint32_t record_count, event_count, message_count;
    EventRecord records[TRACE_BLOCK_ITEMS]; /* these three are a RecordRun */
    Event events[TRACE_BLOCK_ITEMS];
    uint16_t places[TRACE_BLOCK_ITEMS];
    Message messages[TRACE_BLOCK_ITEMS];
} Emitter;

typedef struct {
    const Streams *streams;
    EmitInput input;
    KwayMerge *merge;
    Emitter *emitters; /* by worker */
} Emission;

static char *attach_fields(const Emission *self, EventRecord *record, uint32_t match, char *out) {
    const Streams *streams = self->streams;
    const EmitInput *input = &self->input;
    const Details *details = streams_details(streams, record);
    uint64_t request = 0;
    if (record->has_envelope) {
        const Envelope *envelope = &streams->envelopes[record->data];
        scratch_release_passed(&streams->envelope_store, record->data * sizeof *envelope,
                               (record->data + (size_t)1) * sizeof *envelope, RELEASE_MARGIN);
        MessageId none = record->kind <= EVENT_CANCEL ? MESSAGE_NONE : 0;
        *(AttachedEnvelope *)out =
            record->withdrawn
                ? (AttachedEnvelope){.id = none, .peer = RANK_NONE}
                : (AttachedEnvelope){envelope_bytes(envelope, details),
                                     match == NOWHERE ? none
                                                      : outcome_of(input->outcomes, match)->id,
                                     envelope->peer, envelope->tag};
        out += sizeof(AttachedEnvelope);
        request = envelope_request(envelope, details);
    }
    if (record->has_details) {
        *(AttachedDetails *)out =
            (AttachedDetails){request,
                              record->withdrawn ? 0 : details->comm,
                              record->withdrawn ? NAME_NONE : input->new_name[details->name],
                              input->new_name[details->file],
                              details->line,
                              details->thread,
                              details->flags & EVENT_HAS_REQUEST};
        out += sizeof(AttachedDetails);
    }
    if (record->kind != EVENT_SEND)
        return out;
    const MessageOutcome *outcome = outcome_of(input->outcomes, match);
    *(AttachedSend *)out = (AttachedSend){outcome_arrival(input->outcomes, outcome),
                                          outcome->receive, input->new_name[outcome->region]};
    return out + sizeof(AttachedSend);
}

/* The match of a record with an envelope, or NOWHERE. */
static uint32_t fetch_match(const Emission *self, const EventRecord *record) {
    if (record->kind > EVENT_CANCEL)
        return NOWHERE;
    uint32_t link = self->streams->links[record->data] - 1;
    if (link != NOWHERE && record->kind >= EVENT_POST)
        link = streams_link(self->streams, link);
    if (link != NOWHERE)
        PREFETCH_ITEM(outcome_of(self->input.outcomes, link));
    return link;
}

static bool attach_chunk(const Emission *self, EventRecord *records, uint32_t count,
                         Scratch *attachments, Error *error) {
    const NameId *new_name = self->input.new_name;
    uint8_t places[CHUNK] = {0};
    uint32_t matches[CHUNK], held = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!record_is_bare(&records[i]))
            places[held++] = (uint8_t)i;
        else if (records[i].kind != EVENT_STATE)
            records[i].data = new_name[records[i].data];
    }
    for (uint32_t i = 0; i < held; i++) {
        if (records[places[i]].has_envelope) {
            __builtin_prefetch(&self->streams->envelopes[records[places[i]].data]);
            __builtin_prefetch(&self->streams->links[records[places[i]].data]);
        }
    }
    for (uint32_t i = 0; i < held; i++)
        matches[i] = fetch_match(self, &records[places[i]]);
    char *out = scratch_extend(attachments, held * MOST_ATTACHED, error);
    if (!out)
        return false;
    const char *start = attachments->bytes;
    for (uint32_t i = 0; i < held; i++) {
        uint32_t offset = (uint32_t)((size_t)(out - start) / ATTACHMENT_UNIT);
        out = attach_fields(self, &records[places[i]], matches[i], out);
        records[places[i]].data = offset;
    }
    attachments->size = (size_t)(out - start);
    return true;
}

static bool attach(void *context, SortItem *items, size_t count, Scratch *attachments,
                   Error *error) {
    const Emission *self = context;
    for (size_t done = 0; done < count; done += CHUNK)
        if (!attach_chunk(self, (EventRecord *)items + done, (uint32_t)LESSER(count - done, CHUNK),
                          attachments, error))
            return false;
    runner_release_rest(self->emitters->runner, (uint32_t)count);
    return true;
}

static void move_attachments(SortItem *items, size_t count, size_t offset) {
    EventRecord *records = (EventRecord *)items;
    for (size_t i = 0; i < count; i++)
        records[i].data += !record_is_bare(&records[i]) * (uint32_t)(offset / ATTACHMENT_UNIT);
}

static Nanos since_origin(const Emitter *emitter, Nanos time) {
    return time == NANOS_NEVER ? time : time - emitter->origin;
}

static inline void unpack_fields(Emitter *emitter, const EventRecord *record, const char *in,
                                 Event *event) {
    if (record->has_envelope) {
        const AttachedEnvelope *envelope = (const AttachedEnvelope *)in;
        event->bytes = envelope->bytes;
        event->id = envelope->id;
        event->peer = envelope->peer;
        event->tag = envelope->tag;
        in += sizeof *envelope;
    }
    if (record->has_details) {
        const AttachedDetails *details = (const AttachedDetails *)in;
        event->request = details->request;
        event->comm = details->comm;
        event->name = details->name;
        event->file = details->file;
        event->line = details->line;
        event->thread = details->thread;
        event->flags = (uint8_t)details->flags;
        in += sizeof *details;
    }
    if (record->kind != EVENT_SEND)
        return;
    const AttachedSend *send = (const AttachedSend *)in;
    emitter->messages[emitter->message_count++] =
        (Message){.id = event->id,
                  .source = event->rank,
                  .destination = event->peer,
                  .tag = event->tag,
                  .comm = event->comm,
                  .bytes = event->bytes,
                  .send = event->time,
                  .arrive = since_origin(emitter, send->arrive),
                  .receive = since_origin(emitter, send->receive),
                  .region = send->region};
}

static void unpack_records(Emitter *emitter, const EventRecord *records, uint32_t count,
                           const char *attachments) {
    uint32_t rank_count = emitter->runner->streams->rank_count, held = emitter->event_count;
    uint32_t first = emitter->record_count, end = first + count;
    memcpy(emitter->records + first, records, count * sizeof *records);
    for (uint32_t at = first; at < end; at++) {
        emitter->places[held] = (uint16_t)at;
        held += !record_is_bare(&emitter->records[at]);
    }
    for (uint32_t i = emitter->event_count; i < held; i++) {
        const EventRecord *record = &emitter->records[emitter->places[i]];
        Event *event = &emitter->events[i];
        *event = (Event){.time = record->time - emitter->origin,
                         .rank = rank_of_number(record->stream, rank_count),
                         .peer = RANK_NONE,
                         .kind = record->kind,
                         .activity = record->activity};
        unpack_fields(emitter, record, attachments + (size_t)record->data * ATTACHMENT_UNIT, event);
    }
    emitter->record_count = end;
    emitter->event_count = held;
}

/* Writes the blocks that have less than so much room left. */
static bool make_room(Emitter *emitter, uint32_t events, uint32_t messages, Error *error) {
    if (emitter->record_count + events > TRACE_BLOCK_ITEMS) {
        RecordRun run = {emitter->records, emitter->events, emitter->places, emitter->record_count,
                         emitter->event_count};
        if (!trace_part_add_events(emitter->part, &run, error))
            return false;
        emitter->record_count = emitter->event_count = 0;
    }
    if (emitter->message_count + messages > TRACE_BLOCK_ITEMS) {
        if (!trace_part_add_messages(emitter->part, emitter->messages, emitter->message_count,
                                     error))
            return false;
        emitter->message_count = 0;
    }
    return true;
}

static bool emit_slice(void *context, KwaySlice slice, Error *error) {
    Emitter *emitter = context;
    for (uint32_t done = 0, count; done < slice.count; done += count) {
        if (!make_room(emitter, 1, CHUNK, error))
            return false;
        count =
            LESSER(LESSER(slice.count - done, CHUNK), TRACE_BLOCK_ITEMS - emitter->record_count);
        unpack_records(emitter, (const EventRecord *)slice.items + done, count, slice.attachments);
    }
    return true;
}

static bool emit_part(void *context, size_t number, size_t worker, TracePart *part, Error *error) {
    const Emission *emission = context;
    Emitter *emitter = &emission->emitters[worker];
    emitter->part = part;
    return kway_merge_visit(emission->merge, number, worker, emit_slice, emitter, error) &&
           make_room(emitter, TRACE_BLOCK_ITEMS, TRACE_BLOCK_ITEMS, error);
}

static bool begin_round(void *context, size_t round, size_t *part_count, Error *error) {
    return kway_merge_begin_round(((Emission *)context)->merge, round, part_count, error);
}

bool emit_trace(PassRunner *runner, const EmitInput *input, const TraceInfo *info, int descriptor,
                const char *name, Error *error) {
    const Streams *streams = runner->streams;
    size_t workers = LESSER(runner->workers, KWAY_MOST_WORKERS);
    runner_release_all(runner);
    Emission emission = {streams, *input, .emitters = memory_new(workers, sizeof(Emitter), error)};
    if (!emission.emitters)
        return false;
    for (size_t worker = 0; worker < workers; worker++) {
        emission.emitters[worker].runner = runner;
        emission.emitters[worker].origin = info->origin;
    }
    emission.merge =
        kway_merge_new(&(KwaySource){runner->group, workers, &streams->record_store,
                                     streams->first_record + streams->own_first,
                                     streams->own_end - streams->own_first, input->first_number,
                                     attach, move_attachments, &emission},
                       error);
    bool ok = emission.merge &&
              trace_write(info,
                          &(TraceSource){runner->group, begin_round, emit_part, &emission,
                                         kway_merge_round_count(emission.merge), workers},
                          descriptor, name, runner->progress, error);
    kway_merge_free(emission.merge);
    free(emission.emitters);
    return ok;
}
