#include "trace/segments.h"

#include "base/minmax.h"
#include "trace/sct/file.h"

enum {
    EVENTS_PER_CARRIED = 8, /* at least so many in a segment for each message under way at a cut */
    LEAST_CARRIED = 4096,

    /* Messages under way are estimated from a sample. It is taken in runs, since the first use of a
       block of messages checks all of it. */
    SAMPLED_RUN = 2048,
    MESSAGE_STEP = 8,
    LEAST_RUN_STEP = 16,
    MOST_SAMPLED_RUNS = 8 * MOST_SEGMENTS,

    /* Reading one block makes the system map much of the file around it. */
    JUMPS_PER_RELEASE = 4,

    WARM_UP_PART = 32,
    WARM_UP_PER_RANK = 32,
    LEAST_WARM_UP = 2048,

    RUNS_PER_REPORT = 1 << 4,
    EVENTS_PER_RELEASE = 1 << 18,
};

/* The first cut after the event at `position`, if its block has one. */
static Next find_cut(const Trace *trace, EventReader *reader, uint64_t position, TraceCut *cut,
                     Error *error) {
    SctEntry block;
    sct_directory_find_item(&trace->events, position, &block);
    const Event *events;
    size_t count;
    Next next = event_reader_seek(reader, block.first, error)
                    ? event_reader_next_run(reader, &events, &count, error)
                    : NEXT_FAILED;
    MessageId sends = block.sends_before;
    for (size_t i = 1; next == NEXT_ITEM && i < count; i++) {
        sends += events[i - 1].kind == EVENT_SEND;
        if (block.first + i > position && events[i].time > events[i - 1].time) {
            *cut = (TraceCut){block.first + i, sends, events[i - 1].time};
            return NEXT_ITEM;
        }
    }
    return next == NEXT_FAILED ? next : NEXT_END;
}

/* The same from `position` on, for as long as a block can have one before `limit`. */
static Next find_cut_before(const Trace *trace, EventReader *reader, uint64_t position,
                            uint64_t limit, TraceCut *cut, Error *error) {
    while (position < limit) {
        SctEntry block;
        sct_directory_find_item(&trace->events, position, &block);
        Next next = block.count > 0 && block.from == block.to
                        ? NEXT_END
                        : find_cut(trace, reader, position, cut, error);
        if (next != NEXT_END)
            return next == NEXT_ITEM && cut->event >= limit ? NEXT_END : next;
        position = GREATER(block.first + block.count, position + 1);
    }
    return NEXT_END;
}

/* A multiple of 8 or of 2 divides evenly among the usual numbers of cores. */
static uint64_t count_wanted(uint64_t events, uint64_t least_events) {
    uint64_t count = CLAMPED(events / least_events, 1, MOST_SEGMENTS);
    return count >= 8 ? count / 8 * 8 : count >= 2 ? count / 2 * 2 : 1;
}

static bool cut_evenly(const Trace *trace, uint64_t wanted, TraceSegments *segments, Error *error) {
    uint64_t events = trace->info.event_count;
    EventReader *reader = event_reader_new(trace, error);
    Next next = reader ? NEXT_END : NEXT_FAILED;
    for (uint64_t i = 1; next != NEXT_FAILED && i < wanted; i++) {
        next = find_cut_before(trace, reader, events * i / wanted, events * (i + 1) / wanted,
                               &segments->cuts[segments->count], error);
        segments->count += next == NEXT_ITEM;
        if (i % JUMPS_PER_RELEASE == 0)
            trace_release(trace);
    }
    event_reader_free(reader);
    return next != NEXT_FAILED;
}

/* How many of the segments start before `time`. */
static uint32_t count_starts_before(const TraceSegments *segments, Nanos time) {
    uint32_t low = 0;
    for (uint32_t high = segments->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (segments->cuts[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Adds `weight` for each sampled message to the step at the first cut that it crosses, and takes it
 * off after the last. The end of one with no receive and no arrival is not known yet. */
static bool sample_run(MessageReader *reader, MessageId first, MessageId end, int64_t weight,
                       const TraceSegments *segments, int64_t *steps, Error *error) {
    for (MessageId id = first; id < end; id += MESSAGE_STEP) {
        const Message *message = message_reader_get(reader, id, error);
        if (!message)
            return false;
        Nanos last = message->receive != NANOS_NEVER ? message->receive : message->arrive;
        if (last > message->send && last != NANOS_NEVER) {
            steps[count_starts_before(segments, message->send)] += weight;
            steps[count_starts_before(segments, last)] -= weight;
        }
    }
    return true;
}

static bool drop_busy_cuts(const Trace *trace, TraceSegments *segments, Error *error) {
    int64_t steps[MOST_SEGMENTS + 1] = {0}; /* by cut: the change in the messages under way */
    uint64_t count = trace->info.message_count;
    uint64_t run_step = GREATER(count / SAMPLED_RUN / MOST_SAMPLED_RUNS, LEAST_RUN_STEP);
    MessageReader *reader = message_reader_new(trace, error);
    bool ok = reader != NULL;
    for (uint64_t run = 0, first; ok && (first = run * run_step * SAMPLED_RUN) < count; run++) {
        ok = sample_run(reader, first, LESSER(first + SAMPLED_RUN, count),
                        (int64_t)run_step * MESSAGE_STEP, segments, steps, error);
        if (run % JUMPS_PER_RELEASE == 0)
            trace_release(trace);
    }
    message_reader_free(reader);
    uint32_t kept = 1;
    int64_t under_way = 0;
    for (uint32_t i = 1; i < segments->count; i++)
        if ((uint64_t)(under_way += steps[i]) <= segments->most_carried)
            segments->cuts[kept++] = segments->cuts[i];
    segments->count = kept;
    return ok;
}

static void end_segments(const TraceInfo *info, TraceSegments *segments) {
    segments->cuts[segments->count] =
        (TraceCut){info->event_count, info->message_count, NANOS_LIMIT};
}

void segments_join_all(const Trace *trace, TraceSegments *segments) {
    segments->count = 1;
    segments->cuts[0] = (TraceCut){0, 0, -1};
    end_segments(&trace->info, segments);
}

bool segments_find(const Trace *trace, uint64_t least_events, TraceSegments *segments,
                   Error *error) {
    uint64_t events = trace->info.event_count, wanted = count_wanted(events, least_events);
    segments->most_carried = GREATER(events / wanted / EVENTS_PER_CARRIED, LEAST_CARRIED);
    segments_join_all(trace, segments);
    bool ok = wanted == 1 || (cut_evenly(trace, wanted, segments, error) &&
                              drop_busy_cuts(trace, segments, error));
    end_segments(&trace->info, segments);
    return ok;
}

void trace_share_divide(TraceShare *share, uint32_t members, uint32_t self) {
    const TraceSegments *segments = share->segments;
    const TraceCut *cuts = segments->cuts;
    double events = (double)GREATER(cuts[segments->count].event, 1);
    share->holders = 0;
    for (uint32_t i = 0, last = 0; i < segments->count; i++) {
        double middle = (double)(cuts[i].event + cuts[i + 1].event) / 2;
        uint32_t fair = (uint32_t)(middle / events * members); /* whose share that lies in */
        if (i == 0 || fair != last)
            share->starts[share->holders++] = i;
        last = fair;
    }
    share->starts[share->holders] = segments->count;
    share->first = share->starts[LESSER(self, share->holders)];
    share->end = share->starts[LESSER(self + 1, share->holders)];
}

TraceCut trace_share_start_of(const TraceShare *share, uint32_t member) {
    return share->segments->cuts[share->starts[LESSER(member, share->holders)]];
}

uint32_t trace_share_holder_of(const TraceShare *share, MessageId id) {
    uint32_t low = 0;
    for (uint32_t high = share->holders; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (trace_share_start_of(share, middle).message <= id)
            low = middle;
        else
            high = middle;
    }
    return low;
}

uint64_t trace_share_warm_up(const TraceShare *share, uint64_t count) {
    uint64_t least = LEAST_WARM_UP + (uint64_t)share->trace->info.rank_count * WARM_UP_PER_RANK;
    return LESSER(GREATER(count / WARM_UP_PART, least), count);
}

typedef struct {
    const TraceShare *share;
    const char *stage;
    EventRunVisitor visit;
    void *context;
    uint64_t position, runs;
} ShareVisit;

static bool visit_run(void *context, const Event *events, size_t count, Error *error) {
    ShareVisit *self = context;
    const TraceShare *share = self->share;
    uint64_t start = trace_share_start(share).event;
    if (self->runs++ % RUNS_PER_REPORT == 0 &&
        !progress_step(share->progress, self->stage ? self->stage : "Indexing",
                       self->stage ? self->position - start : 0,
                       trace_share_end(share).event - start, error))
        return false;
    if (self->position / EVENTS_PER_RELEASE != (self->position + count) / EVENTS_PER_RELEASE)
        trace_release(share->trace);
    self->position += count;
    return self->visit(self->context, events, count, error);
}

bool trace_share_visit(const TraceShare *share, uint64_t first, uint64_t end, const char *stage,
                       EventRunVisitor visit, void *context, Error *error) {
    ShareVisit self = {share, stage, visit, context, first};
    if (share->group->size == 1 && end == share->trace->info.event_count)
        return read_ahead_visit(share->trace, first, visit_run, &self, error);
    EventReader *reader = event_reader_new(share->trace, error);
    bool ok = reader && event_reader_seek(reader, first, error);
    while (ok && self.position < end) {
        const Event *events;
        size_t count;
        ok = event_reader_next_run(reader, &events, &count, error) == NEXT_ITEM &&
             visit_run(&self, events, (size_t)LESSER(count, end - self.position), error);
    }
    event_reader_free(reader);
    return ok;
}
