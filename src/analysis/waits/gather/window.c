#include "analysis/waits/gather/window.h"

#include "analysis/waits/gather/collective_instances.h"
#include "analysis/waits/gather/explain.h"
#include "analysis/waits/gather/gather.h"
#include "analysis/waits/wait_trees.h"

#include <stdlib.h>

enum {
    MARGIN_GROWTH = 4,
    LEAST_EVENTS_A_STEP = 1 << 10, /* between checks that cost a look at each rank */
    EVENTS_A_STEP_A_RANK = 4,
    EVENTS_A_RELEASE = 1 << 21,

    /* A margin of this part of the events before the stretch is widened to all of them. */
    PARTS_OF_PAST = 8,
};

typedef enum {
    WINDOW_OPEN,
    WINDOW_AT_END, /* of the trace */
    WINDOW_STARTS_LATE,
    WINDOW_TOO_LONG,
    WINDOW_FAILED,
} WindowState;

typedef struct {
    IntervalGatherer gatherer;
    WaitIntervals *intervals;
    Walk *walk;
    WindowState state;
    Nanos now;         /* all events up to this time have been visited */
    uint64_t limit;    /* the number of the last event that may be */
    uint64_t released; /* the position at the last trace_release */
    Error *error;
} EventWindow;

/* Visits some more events, up to `until`. Returns whether the window is still open. */
static bool step(EventWindow *self, Nanos until) {
    const WaitIntervals *intervals = self->intervals;
    const Scan *scan = &self->walk->scan;
    uint64_t count =
        GREATER((uint64_t)intervals->info->rank_count * EVENTS_A_STEP_A_RANK, LEAST_EVENTS_A_STEP);
    count = LESSER(count, intervals->facts->checkpoint_events);
    if (self->state != WINDOW_OPEN)
        return false;
    if (!walk_some(self->walk, count, until, &self->now, self->error))
        self->state = WINDOW_FAILED;
    else if (intervals->unsure_until >= intervals->stretch.from)
        self->state = WINDOW_STARTS_LATE;
    else if (scan->position == intervals->info->event_count)
        self->state = WINDOW_AT_END;
    else if (scan->position > self->limit)
        self->state = WINDOW_TOO_LONG;
    if (scan->position - self->released >= EVENTS_A_RELEASE) {
        trace_release(scan->trace);
        self->released = scan->position;
    }
    return self->state == WINDOW_OPEN;
}

static bool read_until(EventWindow *self, Nanos time) {
    while (self->now < time && step(self, time))
        continue;
    return self->state == WINDOW_OPEN;
}

/* Whether a rank that is unsure is still blocked. */
static bool has_unsure_wait(const EventWindow *self) {
    for (uint32_t i = 0; i <= self->intervals->info->rank_count; i++)
        if (self->intervals->ranks[i].unsure && activity_blocks(self->walk->ranks[i].activity))
            return true;
    return false;
}

/* Whether a rank is in an interval or a receiving call that began by `time`. */
static bool has_open_call(const EventWindow *self, Nanos time) {
    const WaitIntervals *intervals = self->intervals;
    for (uint32_t i = 0; i <= intervals->info->rank_count; i++) {
        const RankWaits *note = &intervals->ranks[i];
        const PostingCall *call = &self->gatherer.posts.ranks[i].open;
        if ((note->in_interval && wait_intervals_get(intervals, note->last)->from <= time) ||
            (call->exists && call_posts_receive(call->traits) && call->from <= time))
            return true;
    }
    return false;
}

static bool end_calls(EventWindow *self, Nanos time) {
    bool is_open = read_until(self, time);
    while (is_open && has_open_call(self, time))
        is_open = step(self, NANOS_NEVER);
    return is_open;
}

static bool has_unnamed_post(const EventWindow *self, Nanos time) {
    for (uint32_t i = 0; i <= self->intervals->info->rank_count; i++) {
        const RankPosts *posts = &self->gatherer.posts.ranks[i];
        if (posts->first < posts->count && posts->unnamed[posts->first] <= time)
            return true;
    }
    return false;
}

static bool note_receive(void *context, const Message *message, Error *error) {
    (void)error;
    *(Nanos *)context = GREATER(*(Nanos *)context, message->receive);
    return true;
}

/* A call of MPI_Irecv may turn out to be the post of a message that was sent by then. Some, such as
 * those for MPI_PROC_NULL, never get a message. */
static bool end_unnamed_posts(EventWindow *self, Nanos time) {
    WaitIntervals *intervals = self->intervals;
    uint64_t patience = self->walk->scan.position + intervals->facts->checkpoint_events / 2;
    Nanos last_receive = NANOS_NEVER;
    while (self->now < last_receive && has_unnamed_post(self, time) && step(self, NANOS_NEVER)) {
        if (last_receive < NANOS_NEVER || self->walk->scan.position < patience)
            continue;
        last_receive = time;
        if (!wait_facts_visit_under_way(intervals->facts, intervals->reader, time, note_receive,
                                        &last_receive, self->error))
            self->state = WINDOW_FAILED;
    }
    return self->state == WINDOW_OPEN;
}

/* Whether a later `recv` or `sent` can change what the interval's send means for it. */
static bool send_is_open(EventWindow *self, const WaitInterval *interval) {
    WaitIntervals *intervals = self->intervals;
    const MessageWaits *note = wait_intervals_message(intervals, interval->outgoing);
    bool may_complete_later = interval->send_assumed && note->has_request;
    if (may_complete_later && intervals->facts->measures_contention && note->completed_in)
        return true;
    if (note->posted_plus_one - 1 <= interval->from || note->posted_plus_one - 1 > interval->to)
        return false;
    if (!note->received || !may_complete_later)
        return !note->received;
    uint64_t least_bytes;
    const Message *message = message_reader_get(intervals->reader, interval->outgoing, self->error);
    if (message && wait_facts_rendezvous_bytes(intervals->facts, self->walk->progress, &least_bytes,
                                               self->error))
        return message->bytes >= least_bytes;
    self->state = WINDOW_FAILED;
    return true;
}

static bool can_change(EventWindow *self, const WaitInterval *interval) {
    const CollectiveTiming *instance =
        interval->instance ? wait_intervals_instance(self->intervals, interval->instance) : NULL;
    return interval->queued || (instance && instance->entered < instance->size) ||
           (interval->outgoing != MESSAGE_NONE && send_is_open(self, interval));
}

/* Those before the stretch count too, since they shape the trees of waiting at its start. */
static bool is_needed(const WaitIntervals *intervals, size_t number) {
    const WaitInterval *interval = wait_intervals_get(intervals, number);
    return interval->from <= intervals->settled_until && interval->to > intervals->unsure_until;
}

/* Reads on until no later event can change an interval that is needed. */
static void settle(EventWindow *self) {
    const WaitIntervals *intervals = self->intervals;
    if (!end_calls(self, intervals->settled_until))
        return;
    size_t count = wait_intervals_count(intervals);
    Nanos last_end = intervals->settled_until;
    for (size_t i = 1; i <= count; i++)
        if (is_needed(intervals, i))
            last_end = GREATER(last_end, wait_intervals_get(intervals, i)->to);
    if (!end_calls(self, last_end) || !end_unnamed_posts(self, last_end))
        return;
    for (size_t i = 1; i <= count; i++)
        while (is_needed(intervals, i) && can_change(self, wait_intervals_get(intervals, i)))
            if (!step(self, NANOS_NEVER))
                return;
    while (self->now < intervals->needed_until && read_until(self, intervals->needed_until))
        continue;
}

/* A rank that is blocked or in a call at the window's start is unsure until it has left. */
static void doubt_open_calls(EventWindow *self) {
    WaitIntervals *intervals = self->intervals;
    const Nesting *nesting = &self->walk->nesting;
    for (const RegionStack *stack = nesting->stacks;
         stack && stack < nesting->stacks + nesting->count; stack++)
        for (size_t i = 0; i < stack->depth; i++)
            wait_intervals_rank(intervals, stack->rank)->may_be_in_call |=
                walk_is_call(self->walk, stack->regions[i].enter.name);
    for (uint32_t i = 0; i <= intervals->info->rank_count; i++)
        if (intervals->ranks[i].may_be_in_call || activity_blocks(self->walk->ranks[i].activity)) {
            wait_intervals_doubt_calls(intervals, rank_of_number(i, intervals->info->rank_count),
                                       self->now);
            intervals->ranks[i].named_probes_unsure = NANOS_NEVER;
        }
}

/* A rank that ends blocked may be waiting for its last send, or for its last collective. */
static bool lacks_last_call(const WaitIntervals *intervals) {
    for (uint32_t i = 0; intervals->is_partial && i <= intervals->info->rank_count; i++) {
        const WaitInterval *interval =
            wait_intervals_endless(intervals, rank_of_number(i, intervals->info->rank_count));
        if (interval && interval->activity == ACTIVITY_SEND && !intervals->ranks[i].sent)
            return true;
        if (interval && interval->activity == ACTIVITY_WAIT &&
            !instances_know_last_start(intervals, interval))
            return true;
    }
    return false;
}

static void check_start(EventWindow *self) {
    if (self->state <= WINDOW_AT_END &&
        (has_unsure_wait(self) || self->intervals->unsure_until >= self->intervals->stretch.from))
        self->state = WINDOW_STARTS_LATE;
}

/* Gives the position at the end of the stretch. */
static uint64_t read_window(EventWindow *self, uint64_t most_margin) {
    WaitIntervals *intervals = self->intervals;
    const WaitFacts *facts = intervals->facts;
    TimeRange time = intervals->stretch;
    read_until(self, time.from - 1);
    check_start(self);
    read_until(self, facts->is_indivisible ? NANOS_NEVER : time.to);
    uint64_t end = self->walk->scan.position;
    if (most_margin != MARGIN_UNLIMITED)
        self->limit = end + most_margin * facts->checkpoint_events;
    if (self->state == WINDOW_OPEN)
        settle(self);
    if (self->state == WINDOW_AT_END && !gatherer_end_trace(&self->gatherer, self->error))
        self->state = WINDOW_FAILED;
    if (self->state == WINDOW_AT_END && lacks_last_call(intervals))
        self->state = WINDOW_STARTS_LATE;
    check_start(self);
    return end;
}

static WindowState try_window(WaitIntervals *intervals, Walk *walk, uint64_t start,
                              uint64_t most_margin, WindowResult *result, Error *error) {
    WaitFacts *facts = intervals->facts;
    EventWindow self = {{walk, intervals, facts->has_probes || facts->has_polls},
                        intervals,
                        walk,
                        WINDOW_FAILED,
                        .limit = UINT64_MAX,
                        .error = error};
    walk->visit = gatherer_visit;
    walk->context = &self.gatherer;
    if (event_checkpoint_time(facts->index, start, &self.now, error) &&
        walk_restart(walk, start, error) && wait_intervals_clear(intervals, self.now, error) &&
        collective_counts_rewind(&facts->collectives, facts->index, start,
                                 &intervals->earlier_calls, error) &&
        posts_begin(&self.gatherer.posts, facts->info, walk->traits, start == 0, error)) {
        self.state = WINDOW_OPEN;
        self.released = walk->scan.position;
        doubt_open_calls(&self);
        gatherer_begin(&self.gatherer);
        uint64_t end = read_window(&self, most_margin);
        result->margin = (walk->scan.position - end) / facts->checkpoint_events;
    }
    walk->context = NULL;
    posts_end(&self.gatherer.posts);
    probes_free(&self.gatherer.probes);
    free(self.gatherer.post_counts);
    if (self.state > WINDOW_AT_END)
        return self.state;
    if (!wait_intervals_explain(intervals, walk->progress, error) ||
        !wait_trees_find_start(intervals, &result->charges_from, error))
        return WINDOW_FAILED;
    return result->charges_from == NANOS_NEVER ? WINDOW_STARTS_LATE : self.state;
}

/* Gives the last checkpoint before the waits that are under way at `checkpoint`. */
static bool find_earliest_wait(const WaitFacts *facts, uint64_t checkpoint, uint64_t *earlier,
                               Error *error) {
    RankCheckpoint state = {0};
    bool ok = event_part_load(facts->index, (EventPart){checkpoint}, &state, error);
    Nanos since = state.time + 1;
    for (uint32_t i = 0; ok && i <= facts->info->rank_count; i++)
        if (activity_blocks((Activity)state.ranks[i].activity))
            since = LESSER(since, state.ranks[i].since);
    free(state.ranks);
    return ok && event_checkpoint_before(facts->index, since, earlier, error);
}

bool window_gather(WaitIntervals *intervals, Walk *walk, const WindowRequest *request,
                   WindowResult *result, Error *error) {
    const WaitFacts *facts = intervals->facts;
    uint64_t cut, start;
    if (!event_checkpoint_before(facts->index, request->stretch.from, &cut, error) ||
        !find_earliest_wait(facts, cut, &start, error))
        return false;
    uint64_t margin = facts->is_indivisible ? cut : GREATER(cut - start, request->first_margin);
    intervals->stretch = request->stretch;
    /* The critical path can lead from a poll to a send that was just before it. */
    intervals->settled_until = request->stretch.to + (facts->has_polls ? POLL_GAP_NANOS : 0);
    *result = (WindowResult){0};
    for (WindowState state = WINDOW_STARTS_LATE; state == WINDOW_STARTS_LATE;
         margin = GREATER(margin, 1) * MARGIN_GROWTH) {
        bool is_far = margin > MARGIN_GROWTH * request->first_margin &&
                      margin >= cut / PARTS_OF_PAST && request->most_margin == MARGIN_UNLIMITED;
        result->margin_before = margin = is_far ? cut : LESSER(margin, cut);
        if (is_far)
            intervals->stretch.from = request->fallback_from;
        state = margin > request->most_margin ? WINDOW_TOO_LONG
                                              : try_window(intervals, walk, cut - margin,
                                                           request->most_margin, result, error);
        if (state == WINDOW_FAILED)
            return false;
        result->fits = state <= WINDOW_AT_END;
    }
    result->margin = GREATER(result->margin, result->margin_before);
    return true;
}
