#include "analysis/missing_traffic.h"

#include "analysis/sums.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "model/collectives/collectives.h"
#include "query/event_parts.h"
#include "trace/scan.h"

#include <stdlib.h>

static const TableColumn columns[] = {
    {"kind", "Calls of", true}, {"calls", "Calls"}, {"time", "Time"},
    {"share", "Of all time"},   {"bytes", "Bytes"}, {"side", "In", true},
};

#define HEADING                                                                                    \
    "missing_traffic", "Traffic missing from the channels",                                        \
        "The trace has no messages for these calls, and none are modelled."

const TableLayout missing_traffic_layout = {HEADING, columns, COUNT_OF(columns) - 1};
const TableLayout missing_traffic_sides_layout = {HEADING, TABLE_COLUMNS(columns)};

/* The count of the calls that begin in one part of the events. Parts run at once. */
typedef struct {
    _Alignas(64) const Index *index;
    const Progress *progress;
    TimeRange span;
    UnseenCalls finder;
    bool has_history; /* the part starts at a call checkpoint, and not at a rank checkpoint */
    EventPart part;
    Nanos from; /* the calls that begin earlier are another part's */
    MissingCalls sums[MISSING_KIND_COUNT];
} MissingCounter;

static void count_call(void *context, const OpenCall *call, MissingKind kind, Nanos end) {
    MissingCounter *self = context;
    TimeRange range = index_model(self->index)->range;
    if (call->from < self->from || call->from > self->part.until)
        return;
    sum_add(&self->sums[kind].time, time_within(self->span, call->from, end));
    if (call_completes_requests(call->kind) || call->kind == CALL_IS_WINDOW_SYNC ||
        call->from < range.from || call->from > range.to)
        return;
    self->sums[kind].calls++;
    sum_add(&self->sums[kind].bytes, call->bytes);
}

/* A rank checkpoint does not have the calls that are open. So the first part moves back to before
 * they began. */
static bool widen_first_part(const Index *index, EventPart *part, Error *error) {
    RankCheckpoint start = {0};
    bool ok = event_part_load(index, *part, &start, error);
    Nanos from = start.time + 1;
    for (uint32_t rank = 0; ok && rank < trace_info(index_trace(index))->rank_count; rank++)
        if (start.ranks[rank].activity == ACTIVITY_COLLECTIVE)
            from = LESSER(from, start.ranks[rank].since);
    free(start.ranks);
    return ok && event_checkpoint_before(index, from, &part->checkpoint, error);
}

static bool find_start(MissingCounter *self, Scan *scan, Error *error) {
    if (self->has_history)
        return call_part_load(self->index, self->part, &self->finder, &scan->position, error);
    RankCheckpoint start = {0};
    bool ok = event_part_load(self->index, self->part, &start, error);
    for (uint32_t rank = 0; ok && rank <= self->finder.info->rank_count; rank++)
        self->finder.states += start.ranks[rank].collectives;
    scan->position = start.position;
    free(start.ranks);
    return ok;
}

static bool is_in_own_call(const MissingCounter *self, Rank rank) {
    const OpenCall *call = rank >= 0 ? &self->finder.calls[rank] : NULL;
    return call && call->is_open && call->from >= self->from && call->from <= self->part.until;
}

/* Reads on past the part, to the ends of its open calls. */
static void finish_calls(MissingCounter *self, Scan *scan, Error *error) {
    uint32_t open = 0;
    for (uint32_t rank = 0; rank < self->finder.info->rank_count; rank++)
        open += is_in_own_call(self, (Rank)rank);
    for (const Event *event; open > 0 && (event = scan_next(scan, NANOS_NEVER, error));) {
        open -= is_in_own_call(self, event->rank);
        unseen_calls_take(&self->finder, event);
        open += is_in_own_call(self, event->rank);
    }
}

static bool count_part(void *context, size_t job, size_t worker, Error *error) {
    (void)worker;
    MissingCounter *self = (MissingCounter *)context + job;
    UnseenCalls *finder = &self->finder;
    Scan scan = {index_trace(self->index), self->progress, "Finding missing traffic"};
    finder->context = self;
    bool ok = (finder->calls = memory_new(finder->info->rank_count, sizeof(OpenCall), error)) &&
              find_start(self, &scan, error);
    for (const Event *event; ok && (event = scan_next(&scan, self->part.until, error));)
        unseen_calls_take(finder, event);
    if (ok && !scan.failed)
        finish_calls(self, &scan, error);
    ok = scan_end(&scan) && ok;
    if (ok)
        unseen_calls_finish(finder);
    free(finder->calls);
    return ok;
}

/* `parts` is at first one that holds the whole trace. */
static bool find_parts(const MissingCounter *blank, EventPart *parts, size_t *count, Error *error) {
    const Index *index = blank->index;
    TimeRange range = index_model(index)->range;
    if (blank->has_history)
        return call_parts_find(index, range, parts, count, error);
    if (!unseen_calls_need_history(blank->finder.info, blank->finder.names))
        return event_parts_find(index, range, parts, count, error) &&
               widen_first_part(index, parts, error);
    *count = 1;
    return true;
}

static bool count_calls(const MissingCounter *blank, MissingCalls *sums, Error *error) {
    EventPart events[PARALLEL_MOST_WORKERS] = {{0, NANOS_NEVER}};
    MissingCounter parts[PARALLEL_MOST_WORKERS];
    size_t count = parallel_workers();
    if (!find_parts(blank, events, &count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        parts[i] = *blank;
        parts[i].part = events[i];
        parts[i].from = i > 0 ? events[i - 1].until + 1 : 0;
    }
    if (!parallel_run(count, count, count_part, parts, error))
        return false;
    for (size_t i = 0; i < count; i++)
        for (size_t kind = 0; kind < MISSING_KIND_COUNT; kind++) {
            sums[kind].calls += parts[i].sums[kind].calls;
            sum_add(&sums[kind].time, (uint64_t)parts[i].sums[kind].time);
            sum_add(&sums[kind].bytes, (uint64_t)parts[i].sums[kind].bytes);
        }
    /* A tracer that has messages for transfers has them for all, though those of a get lie outside
     * its call. */
    if (parts->finder.shows_transfers)
        sums[MISSING_ONE_SIDED] = (MissingCalls){0};
    return true;
}

bool missing_traffic_measure(const Index *index, const RunSpan *span, const Progress *progress,
                             MissingTraffic *missing, Error *error) {
    const TraceInfo *info = trace_info(index_trace(index));
    CallName *names = call_names_new(info->names, error);
    const uint8_t *modelled = NULL;
    uint8_t *found = NULL;
    CallSummary summary = {0};
    bool ok = names && index_accounted_collectives(index, &modelled, error) &&
              call_summary_load(index, &summary, error);
    if (ok && index_model(index)->wants_collectives && !modelled && info->collective_count > 0)
        ok = (modelled = found = collectives_accounted_for(index_trace(index), progress, error));
    MissingCounter blank = {
        index,
        progress,
        span->range,
        {info, names, modelled, count_call, .shows_transfers = summary.shows_transfers},
        summary.exists && !found};
    *missing = (MissingTraffic){0};
    ok = ok &&
         (!unseen_calls_may_occur(info, names) || count_calls(&blank, missing->by_kind, error));
    for (MissingCalls *sum = missing->by_kind; sum < missing->by_kind + MISSING_KIND_COUNT; sum++)
        sum->share = share_of((double)sum->time, (double)run_span_length(span) * info->rank_count);
    free(names);
    free(found);
    return ok;
}

bool missing_traffic_list(const MissingTraffic *missing, const char *side, Table *table,
                          Error *error) {
    static const char *const names[MISSING_KIND_COUNT] = {"collectives", "non-blocking collectives",
                                                          "one-sided transfers"};
    for (size_t kind = 0; kind < MISSING_KIND_COUNT; kind++) {
        const MissingCalls *sum = &missing->by_kind[kind];
        Datum cells[] = {TEXT_DATUM(names[kind]),
                         COUNT_DATUM(sum->calls),
                         TIME_DATUM(sum->time),
                         datum_share(sum->share, 1),
                         sum->bytes > 0 ? BYTES_DATUM(sum->bytes) : NO_DATUM,
                         TEXT_DATUM(side)};
        if (sum->calls > 0 && !table_add_row(table, cells, NO_LINK, error))
            return false;
    }
    return true;
}
