#include "merge/passes/sends.h"

#include "base/memory.h"
#include "merge/rules.h"

#include <stdlib.h>

enum { MOST_PARTS = 4 }; /* each needs a counter for every stream */

/* A range of whole streams that one worker takes. */
typedef struct {
    _Alignas(64) uint32_t first; /* this and `end` are records */
    uint32_t end;
    uint32_t *places; /* by destination: first its number of sends, then where the next goes */
    uint64_t bytes;   /* of its sends */

    /* The open regions of the current stream. The `id` of each enter is its record. */
    Nesting nesting;
    uint32_t first_stack;
    RegionStack *stack; /* the one that was used last, or NULL */
} SendPart;

typedef struct {
    PassRunner *runner;
    const Names *names;
    Streams *streams;
    Matches *matches;
    Anomalies *anomalies;
    uint32_t *send_counts;
    bool *calls; /* by name, for sending_region */
    SendPart parts[MOST_PARTS];
} SendLister;

/* Reports progress, and returns how far to go from `at` before the next report; 0 if cancelled. */
static uint32_t next_report(PassRunner *runner, const SendPart *part, uint32_t at, uint32_t limit,
                            Error *error) {
    uint32_t done = at - part->first, total = part->end - part->first;
    if (!runner_scan(runner, "Listing sends", done, total, error))
        return 0;
    return at + LESSER(limit - at, RUNNER_TICK - done % RUNNER_TICK);
}

static void count_send(const SendLister *self, const SendPart *part, uint32_t at, size_t worker) {
    Streams *streams = self->streams;
    Envelope *envelope = streams_envelope(streams, at);
    streams_fetch_ahead(envelope);
    if (envelope->peer == RANK_NONE) {
        envelope->peer = streams_rank(streams, streams->records[at].stream);
        tally_add(&self->anomalies->tallies[worker][ANOMALY_NO_DESTINATION], at);
    }
    part->places[streams_of_rank(streams, envelope->peer)]++;
    self->send_counts[streams->records[at].stream]++;
}

static bool count_sends(void *context, size_t job, size_t worker, Error *error) {
    const SendLister *self = context;
    const SendPart *part = &self->parts[job];
    const EventRecord *records = self->streams->records;
    for (uint32_t at = part->first, end; at < part->end;) {
        if (!(end = next_report(self->runner, part, at, part->end, error)))
            return false;
        for (; at < end; at++) {
            streams_fetch_ahead(&records[at]);
            if (records[at].kind == EVENT_SEND)
                count_send(self, part, at, worker);
        }
    }
    return true;
}

static void add_match(const SendLister *self, SendPart *part, uint32_t at) {
    Streams *streams = self->streams;
    EventRecord record = streams->records[at];
    Envelope envelope = streams->envelopes[record.data];
    streams_fetch_ahead(&streams->envelopes[record.data]);
    const Details *details = &streams->details[envelope.details];
    uint64_t bytes = envelope_bytes(&envelope, details);
    uint32_t destination = streams_of_rank(streams, envelope.peer);
    uint32_t number = part->places[destination]++;
    streams_set_link(streams, at, number);
    self->matches->items[number] =
        (MessageMatch){.send = at,
                       .ends = {NOWHERE, NOWHERE},
                       .source = record.stream,
                       .destination = destination & 0x1fffff,
                       .has_id = details->flags & EVENT_HAS_ID,
                       .region = sending_region(part->stack, self->names, self->calls)};
    self->matches->headers[number] =
        (SendHeader){bytes, envelope_id(&envelope, details), envelope.tag, details->comm};
    self->matches->send_times[number] = record.time;
    part->bytes = saturated_sum(part->bytes, bytes);
}

static bool list_record(const SendLister *self, SendPart *part, uint32_t at, size_t worker,
                        Error *error) {
    const Streams *streams = self->streams;
    const EventRecord *record = &streams->records[at];
    streams_fetch_ahead(record);
    if (record->kind != EVENT_SEND && record->kind != EVENT_ENTER && record->kind != EVENT_LEAVE)
        return true;
    uint16_t thread = streams_details(streams, record)->thread;
    if ((!part->stack || part->stack->thread != thread) &&
        !(part->stack = nesting_stack_of(&part->nesting, &part->first_stack,
                                         &(Event){.thread = thread}, error)))
        return false;
    if (record->kind == EVENT_SEND) {
        add_match(self, part, at);
        return true;
    }
    NameId name = streams_name(streams, record);
    if (record->kind == EVENT_ENTER) {
        OpenRegion *entered = region_stack_open(part->stack, name, record->time, error);
        if (entered)
            entered->enter.id = at;
        return entered != NULL;
    }
    OpenRegion *region = region_stack_find(part->stack, name);
    if (!region || region + 1 != part->stack->regions + part->stack->depth)
        tally_add(&self->anomalies->tallies[worker][ANOMALY_MISNESTED], at);
    if (region)
        region_stack_leave(part->stack, region, record->time);
    return true;
}

/* Counts the regions that a stream left open, and empties the stacks for the next stream. */
static void end_stream(SendPart *part, AnomalyTally *left_open) {
    for (size_t i = 0; i < part->nesting.count; i++)
        for (RegionStack *stack = &part->nesting.stacks[i]; stack->depth > 0; stack->depth--)
            tally_add(left_open, (uint32_t)stack->regions[stack->depth - 1].enter.id);
    nesting_free(&part->nesting);
    part->first_stack = 0;
    part->stack = NULL;
}

static bool list_part(void *context, size_t job, size_t worker, Error *error) {
    SendLister *self = context;
    SendPart *part = &self->parts[job];
    bool ok = true;
    for (uint32_t at = part->first; ok && at < part->end;) {
        uint32_t stream = self->streams->records[at].stream;
        for (uint32_t end, last = self->streams->first_record[stream + 1]; ok && at < last;) {
            ok = (end = next_report(self->runner, part, at, last, error)) != 0;
            for (; ok && at < end; at++)
                ok = list_record(self, part, at, worker, error);
        }
        end_stream(part, &self->anomalies->tallies[worker][ANOMALY_OPEN_REGION]);
    }
    return ok;
}

/* Turns the counts of sends into places. */
static bool reserve_matches(SendLister *self, size_t part_count, Error *error) {
    const Streams *streams = self->streams;
    SendPart *parts = self->parts;
    uint32_t *counts = memory_new(streams->count, sizeof *counts, error);
    for (uint32_t stream = 0; counts && stream < streams->count; stream++)
        for (const SendPart *part = parts; part < parts + part_count; part++)
            counts[stream] += part->places[stream];
    bool ok = counts && matches_reserve(self->matches, self->runner, counts, error);
    for (uint32_t stream = 0; ok && stream < streams->count; stream++) {
        uint32_t place = matches_sent_here(self->matches, self->runner, stream).first;
        for (SendPart *part = parts; part < parts + part_count; part++) {
            uint32_t count = part->places[stream];
            part->places[stream] = place;
            place += count;
        }
    }
    free(counts);
    return ok;
}

/* What a destination learns of a send in another process. */
typedef struct {
    Nanos time;
    SendHeader header;
    MessageMatch match;
} SendNotice;

static void pack_notice(void *context, uint32_t number, void *item) {
    const Matches *matches = context;
    *(SendNotice *)item =
        (SendNotice){matches->send_times[number], matches->headers[number], matches->items[number]};
}

static void unpack_notice(void *context, uint32_t number, const void *item) {
    Matches *matches = context;
    const SendNotice *notice = item;
    matches->send_times[number] = notice->time;
    matches->headers[number] = notice->header;
    matches->items[number] = notice->match;
}

bool sends_list(PassRunner *runner, TraceInfo *info, Streams *streams, uint32_t *send_counts,
                Matches *matches, Anomalies *anomalies, Error *error) {
    SendLister self = {runner, info->names, streams, matches, anomalies, send_counts};
    size_t count = LESSER(LESSER(runner->workers, MOST_PARTS), streams->record_count / 65536 + 1);
    runner_advise(runner, true);
    matches->buffer_sizes = info->flags & TRACE_BUFFER_SIZES;
    bool ok = (self.calls = memory_new(names_count(info->names), sizeof(bool), error)) != NULL;
    for (NameId name = 0; ok && name < names_count(info->names); name++)
        self.calls[name] = names_a_call(info->names, name);
    for (size_t i = 0; i < count && ok; i++) {
        SendPart *part = &self.parts[i];
        part->first = i > 0 ? part[-1].end : 0;
        part->end = streams->record_count;
        if (i + 1 < count)
            part->end = streams->first_record[streams->records[part->end / count * (i + 1)].stream];
        ok = (part->places = memory_new(streams->count, sizeof(uint32_t), error)) != NULL;
    }
    ok = ok && parallel_run(count, count, count_sends, &self, error) &&
         reserve_matches(&self, count, error) &&
         parallel_run(count, count, list_part, &self, error);
    info->byte_count = 0;
    for (size_t i = 0; i < count; i++) {
        info->byte_count = saturated_sum(info->byte_count, self.parts[i].bytes);
        free(self.parts[i].places);
    }
    free(self.calls);
    MatchCargo notices = {sizeof(SendNotice), pack_notice, unpack_notice, matches};
    return ok && matches_exchange(matches, runner, TO_DESTINATIONS, &notices, error) &&
           group_sum(runner->group, &info->byte_count, 1, error);
}
