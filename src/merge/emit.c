/* Hands the steps to the writer in the order of time, as events and messages. Names are put in a
 * canonical order first, as the readers' threads number them differently from run to run. */
#include "merge/kway_merge.h"
#include "merge/merger.h"
#include "trace/writer.h"

#include <string.h>

/* The lanes are too many for the processor to follow. What steps refer to is fetched a chunk at a
 * time, in short loops, so that the cache misses overlap. No dummy address is fetched to save a
 * branch: if its page has been released, each such fetch walks the page tables. */
enum { CHUNK = 256 };

/* One worker's blocks in the making. */
typedef struct {
    Merger *merger;
    const NameId *new_name; /* by the reader's number */
    TracePart *part;
    uint32_t event_count, message_count;
    Event events[TRACE_BLOCK_ITEMS];
    Message messages[TRACE_BLOCK_ITEMS];
} Emitter;

typedef struct {
    KwayMerge *weave;
    Emitter *emitters; /* by worker */
} Emission;

/* Those of a chunk's steps that have an envelope. */
typedef struct {
    uint32_t count;
    uint8_t places[CHUNK]; /* in the chunk */
    Envelope envelopes[CHUNK];
    uint32_t links[CHUNK];
} Holders;

static MessageId message_of(const Merger *merger, unsigned kind, uint32_t link) {
    if (link != NOWHERE && kind >= EVENT_POST)
        link = merger_link(merger, link);
    return link == NOWHERE ? MESSAGE_NONE : ((const uint32_t *)merger->numbers.bytes)[link];
}

static inline void unpack_envelope(const Emitter *emitter, const Step *step,
                                   const Envelope *envelope, uint32_t link, Event *event) {
    event->bytes = envelope->bytes;
    event->peer = envelope->peer;
    event->tag = envelope->tag;
    event->comm = envelope->comm;
    event->name = emitter->new_name[envelope->name];
    if (step->kind <= EVENT_CANCEL)
        event->id = message_of(emitter->merger, step->kind, link);
    if (step->extra_form == EXTRA_NONE || step->extra_form == EXTRA_ID)
        return;
    Extra extra = merger_extra(emitter->merger, step);
    event->request = extra.request;
    event->file = emitter->new_name[extra.file];
    event->line = extra.line;
    event->thread = extra.thread;
    event->flags = extra.flags & EVENT_HAS_REQUEST;
}

static void unpack_steps(const Emitter *emitter, const Step *steps, uint32_t count,
                         Event *restrict events, Holders *restrict holders) {
    const Merger *merger = emitter->merger;
    const NameId *new_name = emitter->new_name;
    const Envelope *envelopes = merger->envelopes;
    const uint32_t *links = merger->links;
    Nanos origin = merger->info.origin;
    uint32_t host = merger->info.rank_count, held = 0;
    for (uint32_t i = 0; i < count; i++) {
        Step step = steps[i];
        uint32_t state = 0 - (uint32_t)(step.kind == EVENT_STATE); /* masks, not branches */
        uint32_t named = ~state & (step.has_envelope - 1U);
        events[i] = (Event){.time = step.time - origin,
                            .rank = step.lane == host ? RANK_HOST : (Rank)step.lane,
                            .peer = (Rank)(step.data | ~state),
                            .name = new_name[step.data & named],
                            .kind = step.kind,
                            .activity = step.activity};
        holders->places[held] = (uint8_t)i;
        held += step.has_envelope;
    }
    holders->count = held;
    for (uint32_t i = 0; i < held; i++) {
        __builtin_prefetch(&envelopes[steps[holders->places[i]].data]);
        __builtin_prefetch(&links[steps[holders->places[i]].data]);
    }
    for (uint32_t i = 0; i < held; i++) {
        uint32_t envelope = steps[holders->places[i]].data;
        holders->envelopes[i] = envelopes[envelope];
        holders->links[i] = links[envelope] - 1;
        uint32_t match = LESSER(holders->links[i], merger->match_count); /* if it is one */
        __builtin_prefetch((const uint32_t *)merger->numbers.bytes + match);
        if (events[holders->places[i]].kind == EVENT_SEND)
            __builtin_prefetch(&merger->matches[match]);
    }
    for (uint32_t i = 0; i < held; i++)
        unpack_envelope(emitter, &steps[holders->places[i]], &holders->envelopes[i],
                        holders->links[i], &events[holders->places[i]]);
}

static Nanos time_of(const Merger *merger, uint32_t step) {
    return step == NOWHERE ? NANOS_NEVER : merger->steps[step].time - merger->info.origin;
}

static void add_messages(Emitter *emitter, const Event *events, const Holders *holders) {
    const Merger *merger = emitter->merger;
    uint8_t sends[CHUNK] = {0};
    Match matches[CHUNK];
    uint32_t count = 0;
    for (uint32_t i = 0; i < holders->count; i++) {
        sends[count] = (uint8_t)i;
        count += events[holders->places[i]].kind == EVENT_SEND;
    }
    for (uint32_t i = 0; i < count; i++)
        matches[i] = merger->matches[holders->links[sends[i]]];
    for (uint32_t i = 0; i < count; i++) {
        const Event *send = &events[holders->places[sends[i]]];
        emitter->messages[emitter->message_count++] =
            (Message){.id = send->id,
                      .source = send->rank,
                      .destination = send->peer,
                      .tag = send->tag,
                      .comm = send->comm,
                      .bytes = send->bytes,
                      .send = send->time,
                      .arrive = time_of(merger, matches[i].ends[END_ARRIVE]),
                      .receive = time_of(merger, matches[i].ends[END_RECEIVE]),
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

static bool emit_slice(void *context, Slice slice, Error *error) {
    Emitter *emitter = context;
    Holders holders = {0};
    for (uint32_t done = 0, count; done < slice.count; done += count) {
        if (!make_room(emitter, 1, CHUNK, error))
            return false;
        Event *events = emitter->events + emitter->event_count;
        count = LESSER(LESSER(slice.count - done, CHUNK), TRACE_BLOCK_ITEMS - emitter->event_count);
        unpack_steps(emitter, (const Step *)slice.items + done, count, events, &holders);
        add_messages(emitter, events, &holders);
        emitter->event_count += count;
    }
    merger_sweep_across(emitter->merger, slice.count);
    return true;
}

static bool give_part(void *context, size_t number, size_t worker, TracePart *part, Error *error) {
    const Emission *emission = context;
    Emitter *emitter = &emission->emitters[worker];
    emitter->part = part;
    return kway_merge_visit(emission->weave, number, worker, emit_slice, emitter, error) &&
           make_room(emitter, TRACE_BLOCK_ITEMS, TRACE_BLOCK_ITEMS, error);
}

static bool write_trace(Merger *merger, const NameId *new_name, int descriptor, const char *name,
                        Error *error) {
    size_t workers = LESSER(merger->workers, WEAVE_MOST_WORKERS);
    Emission emission = {
        kway_merge_new(&merger->step_store, merger->first_step, merger->lane_count, error),
        memory_new(workers, sizeof(Emitter), error)};
    bool ok = emission.weave && emission.emitters;
    for (size_t worker = 0; worker < workers && ok; worker++) {
        emission.emitters[worker].merger = merger;
        emission.emitters[worker].new_name = new_name;
    }
    if (ok) {
        TraceSource source = {give_part, &emission, kway_merge_part_count(emission.weave), workers};
        ok = trace_write(&merger->info, &source, descriptor, name, merger->progress, error);
    }
    kway_merge_free(emission.weave);
    free(emission.emitters);
    return ok;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Replaces the table of names with one in byte order. */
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

/* Also drops what the input says of ranks that the trace does not have. */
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

bool merger_emit(Merger *merger, int descriptor, const char *name, Error *error) {
    TraceInfo *info = &merger->info;
    NameId *new_name = memory_new(names_count(info->names), sizeof(NameId), error);
    bool ok = new_name && sort_names(info, new_name, error);
    if (ok)
        tidy_ranks(info, new_name);
    ok = ok && write_trace(merger, new_name, descriptor, name, error);
    free(new_name);
    return ok;
}
