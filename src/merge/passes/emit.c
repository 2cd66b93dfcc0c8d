#include "merge/passes/emit.h"

#include "base/memory.h"
#include "merge/kway_merge.h"
#include "trace/writer.h"

#include <stdlib.h>
#include <string.h>

/* There are too many streams for the hardware prefetcher. So what records refer to is fetched a
 * chunk at a time, in short loops, and the cache misses overlap. No dummy address is prefetched to
 * save a branch: if its page has been released, each such prefetch walks the page tables. */
enum { CHUNK = 256 };

/* One worker's unfinished blocks of the file. */
typedef struct {
    PassRunner *runner;
    const Streams *streams;
    const Matches *matches;
    const uint32_t *ids;
    Nanos origin;
    const NameId *new_name; /* by the reader's number */
    TracePart *part;
    uint32_t event_count, message_count;
    Event events[TRACE_BLOCK_ITEMS];
    Message messages[TRACE_BLOCK_ITEMS];
} Emitter;

typedef struct {
    KwayMerge *merge;
    Emitter *emitters; /* by worker */
} Emission;

/* Those of a chunk's records that have an envelope. */
typedef struct {
    uint32_t count;
    uint8_t places[CHUNK]; /* in the chunk */
    Envelope envelopes[CHUNK];
    uint32_t links[CHUNK];
} ChunkEnvelopes;

static MessageId message_of(const Emitter *emitter, unsigned kind, uint32_t link) {
    if (link != NOWHERE && kind >= EVENT_POST)
        link = streams_link(emitter->streams, link);
    return link == NOWHERE ? MESSAGE_NONE : emitter->ids[link];
}

static inline void unpack_envelope(const Emitter *emitter, const EventRecord *record,
                                   const Envelope *envelope, uint32_t link, Event *event) {
    event->bytes = envelope->bytes;
    event->peer = envelope->peer;
    event->tag = envelope->tag;
    event->comm = envelope->comm;
    event->name = emitter->new_name[envelope->name];
    if (record->kind <= EVENT_CANCEL)
        event->id = message_of(emitter, record->kind, link);
    if (record->extra_form == EXTRA_NONE || record->extra_form == EXTRA_ID)
        return;
    Extra extra = streams_extra(emitter->streams, record);
    event->request = extra.request;
    event->file = emitter->new_name[extra.file];
    event->line = extra.line;
    event->thread = extra.thread;
    event->flags = extra.flags & EVENT_HAS_REQUEST;
}

static void unpack_records(const Emitter *emitter, const EventRecord *records, uint32_t count,
                           Event *restrict events, ChunkEnvelopes *restrict chunk) {
    const Streams *streams = emitter->streams;
    const NameId *new_name = emitter->new_name;
    const Envelope *envelopes = streams->envelopes;
    const uint32_t *links = streams->links;
    Nanos origin = emitter->origin;
    uint32_t front_end = streams->rank_count, held = 0;
    for (uint32_t i = 0; i < count; i++) {
        EventRecord record = records[i];
        uint32_t state = 0 - (uint32_t)(record.kind == EVENT_STATE); /* masks, not branches */
        uint32_t named = ~state & (record.has_envelope - 1U);
        events[i] =
            (Event){.time = record.time - origin,
                    .rank = record.stream == front_end ? RANK_FRONT_END : (Rank)record.stream,
                    .peer = (Rank)(record.data | ~state),
                    .name = new_name[record.data & named],
                    .kind = record.kind,
                    .activity = record.activity};
        chunk->places[held] = (uint8_t)i;
        held += record.has_envelope;
    }
    chunk->count = held;
    for (uint32_t i = 0; i < held; i++) {
        __builtin_prefetch(&envelopes[records[chunk->places[i]].data]);
        __builtin_prefetch(&links[records[chunk->places[i]].data]);
    }
    for (uint32_t i = 0; i < held; i++) {
        uint32_t envelope = records[chunk->places[i]].data;
        chunk->envelopes[i] = envelopes[envelope];
        chunk->links[i] = links[envelope] - 1;
        uint32_t match =
            LESSER(chunk->links[i], emitter->matches->count); /* a link need not be a match */
        __builtin_prefetch(emitter->ids + match);
        if (events[chunk->places[i]].kind == EVENT_SEND)
            __builtin_prefetch(&emitter->matches->items[match]);
    }
    for (uint32_t i = 0; i < held; i++)
        unpack_envelope(emitter, &records[chunk->places[i]], &chunk->envelopes[i], chunk->links[i],
                        &events[chunk->places[i]]);
}

static Nanos time_of(const Emitter *emitter, uint32_t record) {
    return record == NOWHERE ? NANOS_NEVER
                             : emitter->streams->records[record].time - emitter->origin;
}

static void add_messages(Emitter *emitter, const Event *events, const ChunkEnvelopes *chunk) {
    uint8_t sends[CHUNK] = {0};
    MessageMatch matches[CHUNK];
    uint32_t count = 0;
    for (uint32_t i = 0; i < chunk->count; i++) {
        sends[count] = (uint8_t)i;
        count += events[chunk->places[i]].kind == EVENT_SEND;
    }
    for (uint32_t i = 0; i < count; i++)
        matches[i] = emitter->matches->items[chunk->links[sends[i]]];
    for (uint32_t i = 0; i < count; i++) {
        const Event *send = &events[chunk->places[sends[i]]];
        emitter->messages[emitter->message_count++] =
            (Message){.id = send->id,
                      .source = send->rank,
                      .destination = send->peer,
                      .tag = send->tag,
                      .comm = send->comm,
                      .bytes = send->bytes,
                      .send = send->time,
                      .arrive = time_of(emitter, matches[i].ends[END_ARRIVE]),
                      .receive = time_of(emitter, matches[i].ends[END_RECEIVE]),
                      .region = emitter->new_name[matches[i].region]};
    }
}

/* Writes the blocks that have less than so much room left. */
static bool make_room(Emitter *emitter, uint32_t events, uint32_t messages, Error *error) {
    if (emitter->event_count + events > TRACE_BLOCK_ITEMS) {
        if (!trace_part_add_events(emitter->part, emitter->events, emitter->event_count, error))
            return false;
        emitter->event_count = 0;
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
    ChunkEnvelopes chunk = {0};
    for (uint32_t done = 0, count; done < slice.count; done += count) {
        if (!make_room(emitter, 1, CHUNK, error))
            return false;
        Event *events = emitter->events + emitter->event_count;
        count = LESSER(LESSER(slice.count - done, CHUNK), TRACE_BLOCK_ITEMS - emitter->event_count);
        unpack_records(emitter, (const EventRecord *)slice.items + done, count, events, &chunk);
        add_messages(emitter, events, &chunk);
        emitter->event_count += count;
    }
    runner_release_across(emitter->runner, slice.count);
    return true;
}

static bool emit_part(void *context, size_t number, size_t worker, TracePart *part, Error *error) {
    const Emission *emission = context;
    Emitter *emitter = &emission->emitters[worker];
    emitter->part = part;
    return kway_merge_visit(emission->merge, number, worker, emit_slice, emitter, error) &&
           make_room(emitter, TRACE_BLOCK_ITEMS, TRACE_BLOCK_ITEMS, error);
}

static bool write_trace(PassRunner *runner, const TraceInfo *info, const Streams *streams,
                        const Matches *matches, const uint32_t *ids, const NameId *new_name,
                        int descriptor, const char *name, Error *error) {
    size_t workers = LESSER(runner->workers, KWAY_MOST_WORKERS);
    Emission emission = {
        kway_merge_new(&streams->record_store, streams->first_record, streams->count, error),
        memory_new(workers, sizeof(Emitter), error)};
    bool ok = emission.merge && emission.emitters;
    for (size_t worker = 0; worker < workers && ok; worker++) {
        Emitter *emitter = &emission.emitters[worker];
        emitter->runner = runner;
        emitter->streams = streams;
        emitter->matches = matches;
        emitter->ids = ids;
        emitter->origin = info->origin;
        emitter->new_name = new_name;
    }
    if (ok) {
        TraceSource source = {emit_part, &emission, kway_merge_part_count(emission.merge), workers};
        ok = trace_write(info, &source, descriptor, name, runner->progress, error);
    }
    kway_merge_free(emission.merge);
    free(emission.emitters);
    return ok;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Replaces the table of names with one in byte order, because the readers' threads number names
 * differently from run to run. */
static bool sort_names(TraceInfo *info, NameId *new_name, Error *error) {
    uint32_t count = names_count(info->names);
    const char **texts = memory_new(count, sizeof *texts, error);
    Names *sorted = texts ? names_new(error) : NULL;
    bool ok = sorted != NULL;
    for (NameId id = 0; id < count && ok; id++)
        texts[id] = names_text(info->names, id);
    if (ok)
        qsort(texts, count, sizeof *texts, compare_texts);
    for (uint32_t i = 1; i < count && ok; i++) {
        Span text = span_of(texts[i]);
        ok = names_intern(sorted, text, &new_name[names_find(info->names, text)], error);
    }
    free(texts);
    names_free(ok ? info->names : sorted);
    if (ok)
        info->names = sorted;
    return ok;
}

/* Renumbers the names of hosts, and drops what the input says of ranks that the trace lacks. */
static void tidy_ranks(TraceInfo *info, const NameId *new_name) {
    info->host_count = LESSER(info->host_count, info->rank_count);
    for (size_t rank = 0; rank < info->host_count; rank++)
        info->host_of[rank] = new_name[info->host_of[rank]];
    for (size_t i = 0; i < info->comm_count; i++) {
        Communicator *comm = &info->comms[i];
        uint32_t kept = 0;
        for (uint32_t member = 0; member < comm->size; member++)
            if ((uint32_t)comm->members[member] < info->rank_count)
                comm->members[kept++] = comm->members[member];
        comm->size = kept;
    }
}

bool emit_trace(PassRunner *runner, const Streams *streams, const Matches *matches,
                const uint32_t *ids, TraceInfo *info, int descriptor, const char *name,
                Error *error) {
    NameId *new_name = memory_new(names_count(info->names), sizeof(NameId), error);
    bool ok = new_name && sort_names(info, new_name, error);
    if (ok)
        tidy_ranks(info, new_name);
    ok = ok && write_trace(runner, info, streams, matches, ids, new_name, descriptor, name, error);
    free(new_name);
    return ok;
}
