/* Hands the ordered steps to the writer as events and messages. Names are put
 * in a canonical order first, as the readers' threads number them differently from run to run. */
#include "merge/merger.h"
#include "trace/writer.h"

#include <string.h>

/* The lanes are too many for the processor to follow. Steps are fetched a chunk at a time in loops
 * with no branches, and matches are asked for ahead, so that the cache misses overlap. */
enum { CHUNK = 256, LOOK_AHEAD = 16 };

typedef struct {
    Merger *merger;
    NameId *new_name; /* by the reader's number */
} Emitter;

static MessageId message_of(const Merger *merger, unsigned kind, uint32_t link) {
    if (link != NOWHERE && kind >= EVENT_POST)
        link = merger_envelope(merger, link)->link;
    return link == NOWHERE ? MESSAGE_NONE : merger->numbers[link];
}

static void unpack_envelope(const Emitter *emitter, const Step *step, const Envelope *envelope,
                            Event *event) {
    event->bytes = envelope->bytes;
    event->peer = envelope->peer;
    event->tag = envelope->tag;
    event->comm = envelope->comm;
    event->name = emitter->new_name[envelope->name];
    if (event->kind <= EVENT_CANCEL)
        event->id = message_of(emitter->merger, event->kind, envelope->link);
    if (step->extra_form == EXTRA_NONE || step->extra_form == EXTRA_ID)
        return;
    Extra extra = merger_extra(emitter->merger, step);
    event->request = extra.request;
    event->file = emitter->new_name[extra.file];
    event->line = extra.line;
    event->thread = extra.thread;
    event->flags = extra.flags & EVENT_HAS_REQUEST;
}

static void give_chunk(const Emitter *emitter, const uint32_t *order, uint32_t count,
                       Event *events) {
    const Merger *merger = emitter->merger;
    Step steps[CHUNK];
    Envelope envelopes[CHUNK];
    uint32_t holders[CHUNK] = {0}, held = 0;
    for (uint32_t i = 0; i < count; i++)
        steps[i] = merger->steps[order[i]];
    for (uint32_t i = 0; i < count; i++) {
        Step step = steps[i];
        bool state = step.kind == EVENT_STATE;
        events[i] = (Event){.time = step.time - merger->info.origin,
                            .rank = merger_rank(merger, step.lane),
                            .peer = state ? (Rank)step.data : RANK_NONE,
                            .name = emitter->new_name[state | step.has_envelope ? 0 : step.data],
                            .kind = step.kind,
                            .activity = step.activity};
        holders[held] = i;
        held += step.has_envelope;
    }
    for (uint32_t i = 0; i < held; i++)
        envelopes[i] = merger->envelopes[steps[holders[i]].data];
    for (uint32_t i = 0; i < held; i++)
        unpack_envelope(emitter, &steps[holders[i]], &envelopes[i], &events[holders[i]]);
}

static void give_events(const void *context, uint64_t first, uint32_t count, Event *events) {
    const Emitter *emitter = context;
    for (uint32_t done = 0; done < count; done += CHUNK)
        give_chunk(emitter, emitter->merger->step_order + first + done, LESSER(count - done, CHUNK),
                   events + done);
    merger_sweep(emitter->merger, count);
}

static Nanos time_of(const Merger *merger, uint32_t step) {
    return step == NOWHERE ? NANOS_NEVER : merger->steps[step].time - merger->info.origin;
}

static void give_messages(const void *context, uint64_t first, uint32_t count, Message *messages) {
    const Emitter *emitter = context;
    const Merger *merger = emitter->merger;
    const uint32_t *order = merger->match_order + first;
    for (uint32_t i = 0; i < count; i++) {
        if (i + 2 * LOOK_AHEAD < count) {
            const Match *next = &merger->matches[order[i + LOOK_AHEAD]];
            __builtin_prefetch(&merger->matches[order[i + 2 * LOOK_AHEAD]]);
            __builtin_prefetch(&merger->steps[next->send]);
            __builtin_prefetch(&merger->steps[LESSER(match_first_end(next), merger->step_count)]);
        }
        const Match *match = &merger->matches[order[i]];
        messages[i] = (Message){.id = first + i,
                                .source = merger_rank(merger, match->source),
                                .destination = merger_rank(merger, match->destination),
                                .tag = match->tag,
                                .comm = match->comm,
                                .bytes = match->bytes,
                                .send = time_of(merger, match->send),
                                .arrive = time_of(merger, match->ends[END_ARRIVE]),
                                .receive = time_of(merger, match->ends[END_RECEIVE]),
                                .region = emitter->new_name[match->region]};
    }
    merger_sweep(
        emitter->merger,
        (uint32_t)LESSER((uint64_t)count * merger->step_count / merger->match_count, UINT32_MAX));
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
    Emitter emitter = {merger, memory_new(names_count(info->names), sizeof(NameId), error)};
    TraceSource source = {give_events, give_messages, &emitter};
    bool ok = emitter.new_name && sort_names(info, emitter.new_name, error);
    if (ok)
        tidy_ranks(info, emitter.new_name);
    ok = ok && trace_write(info, &source, descriptor, name, merger->progress, error);
    free(emitter.new_name);
    return ok;
}
