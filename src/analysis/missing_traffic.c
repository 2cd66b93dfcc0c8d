#include "analysis/missing_traffic.h"

#include "analysis/sums.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "model/collectives.h"
#include "query/event_parts.h"
#include "trace/call_kind.h"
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

/* The call that a rank is in: a region or, for a collective, a state. */
typedef struct {
    bool is_open;
    bool has_messages; /* in the trace, or modelled */
    bool is_state;
    CallKind kind; /* CALL_IS_OTHER for a blocking collective */
    Nanos from;
    uint64_t bytes;
    bool has_request; /* it starts a non-blocking collective with one, or completes one */
    struct {
        uint64_t with_request, without_request;
    } pending; /* non-blocking collectives that no call has completed */
} OpenCall;

/* The count for one part of the events. Parts run at once. */
typedef struct {
    _Alignas(64) const Index *index;
    const Progress *progress;
    const TraceInfo *info;
    const Model *model;
    TimeRange span;
    const uint8_t *kinds;    /* CallKind, by NameId */
    const bool *manages;     /* by NameId: it manages communicators or windows */
    const uint8_t *modelled; /* the bits of collectives_accounted_for; NULL if none is */
    EventPart part;
    OpenCall *calls;      /* by rank */
    bool shows_transfers; /* the trace has one-sided transfers as messages */
    MissingCalls sums[MISSING_KIND_COUNT];
    uint64_t states; /* `collective` states so far */
} MissingCounter;

/* Returns whether a wait or a test was for a non-blocking collective, and removes those with no
 * request that it completes. A test that completes nothing may be polling any pending one. */
static bool settle_completion(OpenCall *call) {
    uint64_t *unknown = &call->pending.without_request;
    if (call->has_request)
        return true;
    if (call->kind == CALL_IS_TEST)
        return *unknown + call->pending.with_request > 0;
    if (*unknown == 0)
        return false;
    *unknown = call->kind == CALL_IS_WAIT ? *unknown - 1 : 0;
    return true;
}

static void end_call(MissingCounter *self, OpenCall *call, Nanos time) {
    bool counts = call->is_open && !call->has_messages;
    bool completes = call_completes_requests(call->kind);
    call->is_open = false;
    if (!counts || (completes && !settle_completion(call)))
        return;
    MissingKind kind = call->kind == CALL_IS_OTHER                           ? MISSING_COLLECTIVES
                       : completes || call->kind == CALL_IS_COLLECTIVE_START ? MISSING_NONBLOCKING
                                                                             : MISSING_ONE_SIDED;
    sum_add(&self->sums[kind].time, time_within(self->span, call->from, time));
    call->pending.without_request += call->kind == CALL_IS_COLLECTIVE_START && !call->has_request;
    TimeRange range = self->model->range;
    if (completes || call->kind == CALL_IS_WINDOW_SYNC || call->from < range.from ||
        call->from > range.to)
        return;
    self->sums[kind].calls++;
    sum_add(&self->sums[kind].bytes, call->bytes);
}

static void begin_call(MissingCounter *self, OpenCall *call, CallKind kind, const Event *event) {
    end_call(self, call, event->time);
    *call = (OpenCall){.is_open = true,
                       .is_state = event->kind == EVENT_STATE,
                       .kind = kind,
                       .from = event->time,
                       .bytes = event->bytes,
                       .pending = call->pending};
}

/* A `post` or a `sent` that belongs to no message. */
static void take_request(OpenCall *call, const Event *event) {
    if (event->kind == EVENT_POST && call->is_open && call->kind == CALL_IS_COLLECTIVE_START &&
        !call->has_messages)
        call->pending.with_request++;
    else if (event->kind == EVENT_SENT && call->pending.with_request > 0)
        call->pending.with_request--;
    else
        return;
    call->has_request = true;
}

static void take_collective(MissingCounter *self, OpenCall *call, const Event *event) {
    bool nonblocking;
    call_operation(span_of(names_text(self->info->names, event->name)), &nonblocking);
    if (nonblocking && call->is_open && call->kind == CALL_IS_COLLECTIVE_START)
        call->bytes = event->bytes;
    else if (nonblocking)
        begin_call(self, call, CALL_IS_COLLECTIVE_START, event);
    else
        begin_call(self, call, CALL_IS_OTHER, event);
    call->has_messages |= self->modelled && self->states < self->info->collective_count &&
                          self->modelled[self->states / 8] >> self->states % 8 & 1;
}

static void take_message(MissingCounter *self, OpenCall *call) {
    call->has_messages = true;
    self->shows_transfers |=
        call->is_open && (call->kind == CALL_IS_ONE_SIDED || call->kind == CALL_IS_WINDOW_SYNC);
}

static bool moves_unseen_data(CallKind kind) {
    return kind == CALL_IS_COLLECTIVE_START || kind == CALL_IS_ONE_SIDED;
}

static void take_event(MissingCounter *self, const Event *event) {
    OpenCall *call = &self->calls[event->rank];
    CallKind kind = (CallKind)self->kinds[event->name];
    if (event->kind == (call->is_state ? EVENT_STATE : EVENT_LEAVE))
        end_call(self, call, event->time);
    if (event->kind == EVENT_SEND || event->kind == EVENT_RECV ||
        (event->kind == EVENT_SENT && event->id != MESSAGE_NONE))
        take_message(self, call);
    else if (event->kind == EVENT_POST || event->kind == EVENT_SENT)
        take_request(call, event);
    else if (event->kind == EVENT_STATE && event->activity == ACTIVITY_SEND &&
             call->kind == CALL_IS_ONE_SIDED)
        call->bytes += event->bytes;
    else if (event->kind == EVENT_STATE && event->activity == ACTIVITY_COLLECTIVE &&
             !self->manages[event->name])
        take_collective(self, call, event);
    else if (event->kind == EVENT_ENTER &&
             ((moves_unseen_data(kind) && !self->manages[event->name]) ||
              kind == CALL_IS_WINDOW_SYNC ||
              (call->pending.with_request + call->pending.without_request > 0 &&
               call_completes_requests(kind))))
        begin_call(self, call, kind, event);
}

static bool may_have_any(const MissingCounter *self) {
    for (NameId name = 0; name < names_count(self->info->names); name++)
        if (moves_unseen_data((CallKind)self->kinds[name]))
            return true;
    return self->info->collective_count > 0;
}

/* Whether the only such calls are blocking collectives. Each is then a state, and can be judged
 * without the events before or after it. */
static bool has_only_states(const MissingCounter *self) {
    for (NameId name = 1; name < names_count(self->info->names); name++) {
        bool nonblocking;
        call_operation(span_of(names_text(self->info->names, name)), &nonblocking);
        if (nonblocking || moves_unseen_data((CallKind)self->kinds[name]) ||
            self->kinds[name] == CALL_IS_WINDOW_SYNC)
            return false;
    }
    return true;
}

/* A part has the calls that begin in it. The first must also have those that are open at its start,
 * so it moves back to before they began. */
static bool widen_first_part(const MissingCounter *self, EventPart *part, Error *error) {
    RankCheckpoint start = {0};
    bool ok = event_part_load(self->index, *part, &start, error);
    TimeRange range = {start.time + 1, part->until};
    for (uint32_t rank = 0; ok && rank < self->info->rank_count; rank++)
        if (start.ranks[rank].activity == ACTIVITY_COLLECTIVE)
            range.from = LESSER(range.from, start.ranks[rank].since);
    free(start.ranks);
    return ok && event_parts_find(self->index, range, part, &(size_t){1}, error);
}

static bool find_start(MissingCounter *self, Scan *scan, Error *error) {
    RankCheckpoint start = {0};
    bool ok = event_part_load(self->index, self->part, &start, error);
    for (uint32_t rank = 0; ok && rank <= self->info->rank_count; rank++)
        self->states += start.ranks[rank].collectives;
    scan->position = start.position;
    free(start.ranks);
    return ok;
}

/* Reads on past the part, to the ends of its open calls. */
static void finish_calls(MissingCounter *self, Scan *scan, Error *error) {
    uint32_t open = 0;
    for (uint32_t rank = 0; rank < self->info->rank_count; rank++)
        open += self->calls[rank].is_open;
    for (const Event *event; open > 0 && (event = scan_next(scan, NANOS_NEVER, error));) {
        if (event->rank < 0 || !self->calls[event->rank].is_open)
            continue;
        if (event->kind == EVENT_STATE) {
            end_call(self, &self->calls[event->rank], event->time);
            open--;
        } else {
            take_event(self, event);
        }
    }
}

static bool count_part(void *context, size_t job, size_t worker, Error *error) {
    (void)worker;
    MissingCounter *self = (MissingCounter *)context + job;
    Scan scan = {index_trace(self->index), self->progress, "Finding missing traffic"};
    bool ok = (self->calls = memory_new(self->info->rank_count, sizeof(OpenCall), error)) &&
              find_start(self, &scan, error);
    for (const Event *event; ok && (event = scan_next(&scan, self->part.until, error));) {
        if (event->rank >= 0)
            take_event(self, event);
        self->states += event->kind == EVENT_STATE && event->activity == ACTIVITY_COLLECTIVE;
    }
    if (ok && !scan.failed)
        finish_calls(self, &scan, error);
    ok = scan_end(&scan) && ok;
    for (uint32_t rank = 0; ok && rank < self->info->rank_count; rank++)
        end_call(self, &self->calls[rank], self->info->duration);
    free(self->calls);
    return ok;
}

static bool count_calls(const MissingCounter *blank, MissingCalls *sums, Error *error) {
    EventPart events[PARALLEL_MOST_WORKERS] = {{0, NANOS_NEVER}};
    MissingCounter parts[PARALLEL_MOST_WORKERS];
    size_t count = 1;
    if (has_only_states(blank)) {
        count = parallel_workers();
        if (!event_parts_find(blank->index, blank->model->range, events, &count, error) ||
            !widen_first_part(blank, events, error))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        parts[i] = *blank;
        parts[i].part = events[i];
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
    if (parts->shows_transfers)
        sums[MISSING_ONE_SIDED] = (MissingCalls){0};
    return true;
}

bool missing_traffic_measure(const Index *index, const RunSpan *span, const Progress *progress,
                             MissingTraffic *missing, Error *error) {
    const TraceInfo *info = trace_info(index_trace(index));
    const Model *model = index_model(index);
    uint8_t *kinds = call_kinds_new(info->names, error);
    bool *manages = memory_new(names_count(info->names), sizeof(bool), error);
    const uint8_t *modelled = NULL;
    uint8_t *found = NULL;
    bool ok = kinds && manages && index_accounted_collectives(index, &modelled, error);
    if (ok && model->wants_collectives && !modelled)
        ok = (modelled = found = collectives_accounted_for(index_trace(index), progress, error));
    for (NameId name = 1; ok && name < names_count(info->names); name++)
        manages[name] = collective_is_management(span_of(names_text(info->names, name)));
    MissingCounter blank = {index, progress, info, model, span->range, kinds, manages, modelled};
    *missing = (MissingTraffic){0};
    ok = ok && (!may_have_any(&blank) || count_calls(&blank, missing->by_kind, error));
    for (MissingCalls *sum = missing->by_kind; sum < missing->by_kind + MISSING_KIND_COUNT; sum++)
        sum->share = share_of((double)sum->time, (double)run_span_length(span) * info->rank_count);
    free(kinds);
    free(found);
    free(manages);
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
