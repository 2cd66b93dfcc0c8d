#include "analysis/run_span.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "trace/call_kind.h"
#include "trace/call_name.h"
#include "trace/scan.h"

#include <stdlib.h>

/* A first barrier counts as start-up if the work of every rank before it is at most this fraction
 * of the barrier itself, or of the run that follows. */
enum { PARTS_OF_BARRIER = 10, PARTS_OF_RUN = 100 };

enum { FIRST_TAIL = 4096, TAIL_GROWTH = 8 };

typedef enum {
    START_ABSENT,
    START_IDLE, /* since its first event, and not in MPI_Init */
    START_IN_INIT,
    START_BEGUN,
    START_IN_BARRIER, /* its first communication, with all ranks */
    START_UNDER_WAY,
} StartPhase;

typedef struct {
    StartPhase phase;
    bool appeared; /* only its first event shows when it began */
    Nanos began;
    Nanos startup; /* it is known to have been starting until then */
} RankStart;

typedef struct {
    const TraceInfo *info;
    const uint8_t *calls; /* CallKind, by NameId */
    RankStart *ranks;
    uint32_t under_way;
    Nanos first_send, first_wait; /* NANOS_NEVER until then */
    uint32_t left_barrier;
    Nanos barrier_entered, barrier_left; /* by the first rank, and by the last */
    Nanos work_before_barrier;           /* the longest of any rank */
} StartupSearch;

static bool communicates(const Event *event) {
    return event->kind <= EVENT_CANCEL ||
           (event->kind == EVENT_STATE && activity_blocks((Activity)event->activity));
}

static bool is_full_barrier(const TraceInfo *info, const Event *event) {
    if (event->kind != EVENT_STATE || event->activity != ACTIVITY_COLLECTIVE ||
        collective_kind(span_of(names_text(info->names, event->name))) != COLLECTIVE_BARRIER)
        return false;
    const Communicator *comm = trace_info_comm(info, event->comm);
    return !comm || comm->size == info->rank_count;
}

static void begin_rank(RankStart *rank, Nanos time, Nanos counts_until) {
    *rank = (RankStart){START_BEGUN, false, time, LESSER(time, counts_until)};
}

static void begin_communicating(StartupSearch *self, RankStart *rank, const Event *event) {
    if (rank->appeared && event->time == rank->began)
        rank->startup = 0;
    if (!is_full_barrier(self->info, event)) {
        rank->phase = START_UNDER_WAY;
        self->under_way++;
        return;
    }
    rank->phase = START_IN_BARRIER;
    self->barrier_entered = LESSER(self->barrier_entered, event->time);
    self->work_before_barrier = GREATER(self->work_before_barrier, event->time - rank->began);
}

/* A rank whose first event is communication may have been computing all along. Only a first event
 * that enters a state or a region of the program shows that the rank started then. */
static void take_first_event(StartupSearch *self, RankStart *rank, const Event *event) {
    bool is_state = event->kind == EVENT_STATE;
    if (is_state ? !communicates(event)
                 : event->kind == EVENT_ENTER &&
                       !call_prefix_length(span_of(names_text(self->info->names, event->name))))
        begin_rank(rank, event->time, NANOS_NEVER);
    rank->appeared = true;
    rank->phase = is_state && event->activity == ACTIVITY_IDLE ? START_IDLE : START_BEGUN;
}

static void advance_rank(StartupSearch *self, RankStart *rank, const Event *event) {
    bool is_init = self->calls[event->name] == CALL_IS_INIT;
    bool is_busy = event->kind == EVENT_STATE && event->activity != ACTIVITY_IDLE;
    if (rank->phase == START_ABSENT)
        take_first_event(self, rank, event);
    if (rank->phase <= START_BEGUN && event->kind == EVENT_ENTER && is_init)
        rank->phase = START_IN_INIT;
    else if (rank->phase == START_IN_INIT && event->kind == EVENT_LEAVE &&
             (is_init || event->name == NAME_NONE))
        begin_rank(rank, event->time, NANOS_NEVER);
    /* A rank that is idle while another waits for a message may be a late sender. */
    else if (rank->phase == START_IDLE && (is_busy || communicates(event)))
        begin_rank(rank, event->time, self->first_wait);
    if (rank->phase == START_BEGUN && communicates(event)) {
        begin_communicating(self, rank, event);
    } else if (rank->phase == START_IN_BARRIER && event->kind == EVENT_STATE) {
        rank->phase = START_UNDER_WAY;
        self->under_way++;
        self->left_barrier++;
        self->barrier_left = event->time;
    }
}

static void take_early_event(StartupSearch *self, const Event *event) {
    if (event->kind == EVENT_SEND)
        self->first_send = LESSER(self->first_send, event->time);
    if (event->kind == EVENT_STATE && event->activity == ACTIVITY_WAIT)
        self->first_wait = LESSER(self->first_wait, event->time);
    if (event->rank >= 0)
        advance_rank(self, &self->ranks[event->rank], event);
}

/* `end` is where shut-down begins. */
static Nanos end_of_startup(const StartupSearch *self, Nanos end) {
    Nanos time = 0;
    for (uint32_t i = 0; i < self->info->rank_count; i++)
        time = GREATER(time, self->ranks[i].startup);
    if (self->left_barrier == self->info->rank_count && self->barrier_left < end &&
        self->work_before_barrier <=
            GREATER((self->barrier_left - self->barrier_entered) / PARTS_OF_BARRIER,
                    (end - self->barrier_left) / PARTS_OF_RUN))
        time = GREATER(time, self->barrier_left);
    return LESSER(time, self->first_send);
}

static bool find_start(Scan scan, const uint8_t *calls, Nanos end, Nanos *start, Error *error) {
    const TraceInfo *info = trace_info(scan.trace);
    StartupSearch self = {info,
                          calls,
                          memory_new(info->rank_count, sizeof(RankStart), error),
                          .first_send = NANOS_NEVER,
                          .first_wait = NANOS_NEVER,
                          .barrier_entered = NANOS_NEVER};
    if (!self.ranks)
        return false;
    for (const Event *event;
         self.under_way < info->rank_count && (event = scan_next(&scan, NANOS_NEVER, error));)
        take_early_event(&self, event);
    *start = end_of_startup(&self, end);
    free(self.ranks);
    return scan_end(&scan);
}

typedef struct {
    bool known; /* no earlier event could show that it had begun to shut down */
    bool finalizing;
    Activity activity;
} RankEnd;

typedef struct {
    const TraceInfo *info;
    const uint8_t *calls;
    RankEnd *ranks; /* by rank_number */
    Nanos time;     /* of the last event that is not part of a shut-down */
    Rank rank;
} ShutdownSearch;

static void take_late_event(ShutdownSearch *self, const Event *event) {
    RankEnd *rank = &self->ranks[rank_number(event->rank, self->info->rank_count)];
    bool was_idle = rank->activity == ACTIVITY_IDLE;
    if (event->kind == EVENT_STATE)
        rank->activity = (Activity)event->activity;
    if (event->kind <= EVENT_RECV ||
        !(rank->finalizing || (was_idle && rank->activity == ACTIVITY_IDLE))) {
        self->time = event->time;
        self->rank = event->rank;
    }
    rank->finalizing |= event->kind == EVENT_ENTER && self->calls[event->name] == CALL_IS_FINALIZE;
    rank->known |= rank->finalizing || communicates(event);
}

/* Reads ever more of the trace's last events, until they show when every rank began to shut down. A
 * rank that ends blocked keeps the run going to the end. */
static bool find_end(Scan unread, ShutdownSearch *self, Error *error) {
    const TraceInfo *info = self->info;
    self->time = info->duration;
    bool ok = true, enough = info->growing;
    for (uint64_t tail = FIRST_TAIL; ok && !enough; tail *= TAIL_GROWTH) {
        Scan scan = unread;
        scan.position = info->event_count - LESSER(tail, info->event_count);
        ok = (self->ranks = memory_new((size_t)info->rank_count + 1, sizeof *self->ranks, error));
        for (const Event *event; ok && (event = scan_next(&scan, NANOS_NEVER, error));)
            take_late_event(self, event);
        ok = scan_end(&scan) && ok;
        enough = true;
        for (uint32_t i = 0; ok && i < info->rank_count; i++) {
            enough &= self->ranks[i].known || tail >= info->event_count;
            if (activity_blocks(self->ranks[i].activity))
                self->time = info->duration;
        }
        free(self->ranks);
    }
    return ok;
}

bool run_span_find(const Index *index, const Progress *progress, RunSpan *span, Error *error) {
    const TraceInfo *info = trace_info(index_trace(index));
    TimeRange whole = index_model(index)->range, range = whole;
    bool from_chosen = index_model(index)->from_given, to_chosen = index_model(index)->to_given;
    Scan scan = {index_trace(index), progress, "Finding start-up and shut-down"};
    uint8_t *calls = call_kinds_new(info->names, error);
    ShutdownSearch end = {info, calls};
    bool ok = calls && ((from_chosen && to_chosen) || find_end(scan, &end, error)) &&
              (from_chosen || find_start(scan, calls, end.time, &range.from, error));
    free(calls);
    range.to = to_chosen ? whole.to : LESSER(end.time, whole.to);
    if (!ok || range.from >= range.to)
        range = whole;
    *span = (RunSpan){range, range.from - whole.from, whole.to - range.to,
                      range.to < whole.to ? end.rank : RANK_NONE};
    return ok;
}

void run_span_describe(const RunSpan *span, char text[RUN_SPAN_TEXT_SIZE]) {
    text[0] = '\0';
    if (span->startup == 0 && span->shutdown == 0)
        return;
    text_append(text, RUN_SPAN_TEXT_SIZE, "Set apart: ");
    if (span->startup > 0)
        text_append(text, RUN_SPAN_TEXT_SIZE, "%s of start-up%s", nanos_brief(span->startup).text,
                    span->shutdown > 0 ? " and " : "");
    if (span->shutdown > 0)
        text_append(text, RUN_SPAN_TEXT_SIZE, "%s of shut-down", nanos_brief(span->shutdown).text);
    text_append(text, RUN_SPAN_TEXT_SIZE, ", which leaves %s.",
                nanos_brief(run_span_length(span)).text);
}
