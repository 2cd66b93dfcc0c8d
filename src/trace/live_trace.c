/* Events are stored in the blocks of a .sct file. Messages are a plain array, because their
 * arrivals and receives are filled in later. */
#include "trace/live_trace.h"

#include "base/memory.h"
#include "trace/sct/file.h"

#include <stdlib.h>

struct LiveTrace {
    Scratch blocks, entries, messages;
    SctEntry last;
    uint32_t count;
    Event events[SCT_BLOCK_ITEMS]; /* not yet in a block */
    uint8_t coded[SCT_MOST_BLOCK_SIZE];
};

LiveTrace *live_trace_new(Error *error) {
    LiveTrace *trace = memory_new(1, sizeof *trace, error);
    if (!trace)
        return NULL;
    trace->blocks = trace->entries = trace->messages = (Scratch){.heap_limit = SCRATCH_VIEWABLE};
    if (scratch_resize(&trace->blocks, SCT_HEADER_SIZE, error))
        return trace;
    live_trace_free(trace);
    return NULL;
}

void live_trace_free(LiveTrace *trace) {
    if (!trace)
        return;
    scratch_free(&trace->blocks);
    scratch_free(&trace->entries);
    scratch_free(&trace->messages);
    free(trace);
}

static bool end_block(LiveTrace *trace, Error *error) {
    SctEntry entry;
    uint8_t *content = trace->coded + SCT_BLOCK_HEADER_SIZE;
    uint8_t *end = sct_encode_events(trace->events, trace->count, content, &entry);
    size_t size = sct_finish_block(trace->coded, SCT_EVENTS, end);
    entry.offset = trace->blocks.size;
    entry.first = trace->last.first + trace->last.count;
    entry.sends_before = trace->last.sends_before + trace->last.sends;
    trace->last = entry;
    trace->count = 0;
    return scratch_append(&trace->blocks, trace->coded, size, error) &&
           scratch_append(&trace->entries, &entry, sizeof entry, error);
}

bool live_trace_add_event(LiveTrace *trace, const Event *event, Error *error) {
    trace->events[trace->count++] = *event;
    return trace->count < SCT_BLOCK_ITEMS || end_block(trace, error);
}

bool live_trace_add_message(LiveTrace *trace, const Message *message, Error *error) {
    return scratch_append(&trace->messages, message, sizeof *message, error);
}

const Message *live_trace_message(const LiveTrace *trace, MessageId id) {
    return (const Message *)trace->messages.bytes + id;
}

/* Only these two times can change while a snapshot reads them, so they are accessed atomically. */
void live_trace_end_message(LiveTrace *trace, MessageId id, EventKind kind, Nanos time) {
    Message *message = (Message *)trace->messages.bytes + id;
    __atomic_store_n(kind == EVENT_ARRIVE ? &message->arrive : &message->receive, time,
                     __ATOMIC_RELAXED);
}

static Nanos end_by(const Nanos *stored, Nanos present) {
    Nanos time = __atomic_load_n(stored, __ATOMIC_RELAXED);
    return time <= present ? time : NANOS_NEVER;
}

void live_trace_read_message(const Trace *snapshot, MessageId id, Message *message) {
    const Message *stored = (const Message *)snapshot->live_messages.bytes + id;
    /* Field by field, because the merging thread may be writing the two ends. */
    *message = (Message){.id = stored->id,
                         .source = stored->source,
                         .destination = stored->destination,
                         .tag = stored->tag,
                         .comm = stored->comm,
                         .bytes = stored->bytes,
                         .send = stored->send,
                         .arrive = end_by(&stored->arrive, snapshot->info.duration),
                         .receive = end_by(&stored->receive, snapshot->info.duration),
                         .region = stored->region};
}

/* Copies all but the findings and clocks. `copy` can be freed after a failure too. */
static bool copy_info(TraceInfo *copy, const TraceInfo *info, Error *error) {
    *copy = *info;
    copy->format = copy->machine = copy->topology = copy->mpi = NULL;
    copy->comms = NULL;
    copy->host_of = NULL;
    copy->comm_count = copy->comm_capacity = copy->host_count = copy->host_capacity = 0;
    copy->health.clocks = NULL;
    copy->health.findings = NULL;
    copy->health.finding_count = copy->health.finding_capacity = 0;
    copy->names = names_new(error);
    bool ok = copy->names && memory_replace_text(&copy->format, info->format, error) &&
              memory_replace_text(&copy->machine, info->machine, error) &&
              memory_replace_text(&copy->mpi, info->mpi, error) &&
              memory_replace_text(&copy->topology, info->topology, error);
    for (NameId id = 1, same; ok && id < names_count(info->names); id++)
        ok = names_intern(copy->names, span_of(names_text(info->names, id)), &same, error);
    for (size_t i = 0; ok && i < info->comm_count; i++)
        ok = trace_info_set_comm(copy, info->comms[i].id, info->comms[i].members,
                                 info->comms[i].size, error);
    for (size_t rank = 0; ok && rank < info->host_count; rank++)
        ok = trace_info_set_host(copy, (Rank)rank, info->host_of[rank], error);
    return ok;
}

static bool add_findings(TraceInfo *info, Error *error) {
    Health *health = &info->health;
    return health_add(health, FINDING_NOTE, error,
                      "The run is being followed, so all this is provisional. Flights change as "
                      "receives are seen, clocks are only roughly aligned, collectives are "
                      "not modelled, and the files are checked when the run has ended.") &&
           (health->skipped_records == 0 ||
            health_add(health, FINDING_WARNING, error,
                       "Bad records skipped: %s. What they held is missing from the pictures.",
                       number_grouped(health->skipped_records).text));
}

Trace *live_trace_snapshot(LiveTrace *trace, const TraceInfo *info, const char *name,
                           Error *error) {
    Trace *snapshot = memory_new(1, sizeof *snapshot, error);
    ScratchView blocks;
    bool ok = snapshot && (trace->count == 0 || end_block(trace, error)) &&
              memory_replace_text(&snapshot->name, name, error) &&
              copy_info(&snapshot->info, info, error) && add_findings(&snapshot->info, error) &&
              scratch_view(&trace->entries, &snapshot->live_entries, error) &&
              scratch_view(&trace->messages, &snapshot->live_messages, error) &&
              scratch_view(&trace->blocks, &blocks, error);
    if (!ok) {
        trace_close(snapshot);
        return NULL;
    }
    snapshot->bytes = blocks.bytes;
    snapshot->size = blocks.size;
    snapshot->events = (SctDirectory){(SctEntry *)snapshot->live_entries.bytes,
                                      snapshot->live_entries.size / sizeof(SctEntry)};
    snapshot->info.growing = true;
    return snapshot;
}
