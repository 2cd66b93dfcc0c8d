/* The first pass over the events, which records the wait intervals. One thread decodes the events,
 * a second finds when receives were posted, and a third gathers the intervals. */
#include "analysis/waits/passes.h"

#include "analysis/waits/collective_instances.h"
#include "analysis/waits/probes.h"
#include "analysis/walk.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "base/pipeline.h"

#include <stdlib.h>
#include <string.h>

/* The wait in which a receive was posted is sought among this many of the sender's latest. */
enum { MOST_INTERVALS_SEARCHED = 16 };

enum { BATCH_EVENTS = 1 << 12, BATCH_COUNT = 4 };

typedef struct {
    size_t count;
    Event events[BATCH_EVENTS];
    Nanos posted_plus_one[BATCH_EVENTS]; /* for a receive: as in MessageWaits, by the evidence */
} GatherBatch;

typedef struct {
    Walk walk;
    WaitIntervals *intervals;
    Probes probes;
    const GatherBatch *batch; /* that is being gathered */
    GatherBatch *batches;
    _Alignas(64) Evidence *evidence;
    Pipeline pipeline;
} IntervalGatherer;

static WaitInterval *open_interval(const WaitIntervals *intervals, const RankWaits *note) {
    return note->in_interval ? wait_intervals_get(intervals, note->last) : NULL;
}

static uint32_t number_of(const WaitIntervals *intervals, const WaitInterval *interval) {
    return (uint32_t)(interval - wait_intervals_get(intervals, 1)) + 1;
}

static WaitInterval *begin_interval(WaitIntervals *intervals, Rank rank, Activity activity,
                                    Nanos time, Error *error) {
    RankWaits *note = wait_intervals_rank(intervals, rank);
    WaitInterval interval = {
        time,         time,       time, time,      MESSAGE_NONE,
        MESSAGE_NONE, note->last, rank, RANK_NONE, .activity = (uint8_t)activity};
    if (wait_intervals_count(intervals) == UINT32_MAX) {
        error_set(error, ERROR_FAILURE,
                  "the trace has more than 2^32 waits; merge a part of it with --from and --to");
        return NULL;
    }
    if (!scratch_append(&intervals->list, &interval, sizeof interval, error))
        return NULL;
    note->last = wait_intervals_count(intervals);
    note->in_interval = activity != ACTIVITY_COMPUTE;
    note->awaited = RANK_NONE;
    return wait_intervals_get(intervals, note->last);
}

/* A blocking send and a Sendrecv complete their own send, whether or not the trace says so. */
static void complete_own_send(const WaitIntervals *intervals, const RankWaits *note,
                              WaitInterval *interval) {
    if (interval->call == CALL_IS_SENDRECV && interval->activity == ACTIVITY_WAIT && note->sent &&
        note->sent_at >= interval->from &&
        (interval->outgoing == MESSAGE_NONE || interval->send_assumed)) {
        interval->outgoing = note->sent - 1;
        interval->send_assumed = true;
    } else if (interval->activity != ACTIVITY_SEND || interval->call == CALL_IS_SEND_START ||
               interval->outgoing == MESSAGE_NONE) {
        return;
    }
    MessageWaits *message = wait_intervals_message(intervals, interval->outgoing);
    if (message->completed_plus_one == 0)
        message->completed_plus_one = interval->to + 1;
    if (message->completed_in == 0)
        message->completed_in = number_of(intervals, interval);
}

/* A wait in a window for one rank needs that rank to post, to complete, or only to let MPI make
 * progress. If it made a call meanwhile, the wait is charged to it until then. */
static void charge_window_partner(const WaitIntervals *intervals, const RankWaits *note,
                                  WaitInterval *interval) {
    if (interval->call != CALL_IS_WINDOW_SYNC || interval->activity != ACTIVITY_WAIT ||
        note->awaited < 0 || (uint32_t)note->awaited >= intervals->info->rank_count)
        return;
    const WaitInterval *partner =
        wait_intervals_get(intervals, wait_intervals_rank(intervals, note->awaited)->last);
    if (!partner || partner->from <= interval->from)
        return;
    interval->cause = note->awaited;
    interval->ready = partner->from;
    interval->done = interval->to;
    interval->follows = true;
}

static void end_interval(const WaitIntervals *intervals, RankWaits *note, Nanos time) {
    WaitInterval *interval = open_interval(intervals, note);
    if (!interval)
        return;
    interval->to = time;
    note->in_interval = false;
    complete_own_send(intervals, note, interval);
    charge_window_partner(intervals, note, interval);
    if (time > interval->from)
        note->ended = note->last;
}

/* Calls that follow one another at once may have no change of state between them. */
static bool split_interval(IntervalGatherer *self, const Event *event, Error *error) {
    WaitIntervals *intervals = self->intervals;
    RankWaits *note = wait_intervals_rank(intervals, event->rank);
    const WaitInterval *interval = open_interval(intervals, note);
    if (!interval || interval->activity == ACTIVITY_COLLECTIVE || interval->from == event->time)
        return true;
    bool has_returned = interval->call != CALL_IS_OTHER &&
                        walk_rank(&self->walk, event->rank)->location.call == NAME_NONE;
    if (!(has_returned || wait_interval_has_ending(interval)) ||
        (interval->activity == ACTIVITY_SEND && event->kind != EVENT_SEND) ||
        (event->kind == EVENT_SEND && interval->call == CALL_IS_SENDRECV && !has_returned))
        return true;
    end_interval(intervals, note, event->time);
    return begin_interval(intervals, event->rank, (Activity)interval->activity, event->time,
                          error) != NULL;
}

static bool take_state(IntervalGatherer *self, const Event *event, Error *error) {
    WaitIntervals *intervals = self->intervals;
    RankWaits *note = wait_intervals_rank(intervals, event->rank);
    Activity activity = (Activity)event->activity;
    end_interval(intervals, note, event->time);
    if (!activity_blocks(activity))
        return true;
    WaitInterval *interval = begin_interval(intervals, event->rank, activity, event->time, error);
    if (!interval)
        return false;
    intervals->has_waits |= activity == ACTIVITY_WAIT;
    note->awaited = event->peer;
    if (activity == ACTIVITY_SEND && note->send_blocks && note->sent_at == event->time)
        interval->outgoing = note->sent - 1;
    return activity != ACTIVITY_COLLECTIVE || event->rank < 0 ||
           instances_take_state(intervals, event, interval, error);
}

static bool take_send(IntervalGatherer *self, const Event *event, Error *error) {
    WaitIntervals *intervals = self->intervals;
    RankWaits *note = wait_intervals_rank(intervals, event->rank);
    if (!split_interval(self, event, error))
        return false;
    wait_intervals_message(intervals, event->id)->source = event->rank;
    wait_intervals_message(intervals, event->id)->region =
        location_name(walk_rank(&self->walk, event->rank)->location);
    note->sent = event->id + 1;
    note->sent_at = event->time;
    note->send_blocks = !(event->flags & EVENT_HAS_REQUEST);
    WaitInterval *interval = open_interval(intervals, note);
    if (interval && interval->activity == ACTIVITY_SEND && note->send_blocks)
        interval->outgoing = event->id;
    return true;
}

static bool can_end(const WaitInterval *interval, const Event *event) {
    Activity other = event->kind == EVENT_RECV ? ACTIVITY_COLLECTIVE : ACTIVITY_SEND;
    return interval && (interval->activity == ACTIVITY_WAIT || interval->activity == other);
}

/* Returns the interval that a `recv` or a `sent` belongs to. Tracers write such an event on either
 * side of the state that ends the wait. */
static WaitInterval *interval_ended_by(const WaitIntervals *intervals, const Event *event) {
    const RankWaits *note = wait_intervals_rank(intervals, event->rank);
    WaitInterval *open = open_interval(intervals, note),
                 *ended = wait_intervals_get(intervals, note->ended);
    bool just_ended = can_end(ended, event) && ended->to == event->time;
    if (!can_end(open, event))
        return just_ended ? ended : NULL;
    return just_ended && !wait_interval_has_ending(ended) ? ended : open;
}

/* If the trace does not say which wait completes a send, it may be the one that the sender is in
 * when the receive is posted. Of several such sends, a wait keeps the one posted last. */
static void offer_send(const WaitIntervals *intervals, MessageId id) {
    const MessageWaits *message = wait_intervals_message(intervals, id);
    const RankWaits *note = wait_intervals_rank(intervals, message->source);
    WaitInterval *interval = wait_intervals_get(intervals, note->last);
    Nanos posted = message->posted_plus_one - 1;
    for (int i = 0; interval && interval->from >= posted && i < MOST_INTERVALS_SEARCHED; i++)
        interval = wait_intervals_get(intervals, interval->previous);
    if (!interval || message->completed_plus_one || id >= note->sent ||
        interval->activity != ACTIVITY_WAIT || interval->call == CALL_IS_SENDRECV ||
        interval->from >= posted ||
        (interval != open_interval(intervals, note) && interval->to < posted))
        return;
    if (interval->outgoing == MESSAGE_NONE ||
        (interval->send_assumed &&
         wait_intervals_message(intervals, interval->outgoing)->posted_plus_one <
             message->posted_plus_one)) {
        interval->outgoing = id;
        interval->send_assumed = true;
    }
}

static bool take_post(IntervalGatherer *self, const Event *event, Error *error) {
    WaitIntervals *intervals = self->intervals;
    wait_intervals_message(intervals, event->id)->posted_plus_one = event->time + 1;
    offer_send(intervals, event->id);
    if (self->probes.queues.count == 0)
        return true;
    const Message *message = message_reader_get(intervals->reader, event->id, error);
    if (message)
        probes_resolve(&self->probes, intervals, message, event->time);
    return message != NULL;
}

static bool take_unmatched_post(WaitIntervals *intervals, const Event *event, Error *error) {
    RankWaits *note = wait_intervals_rank(intervals, event->rank);
    const WaitInterval *interval = open_interval(intervals, note);
    if (event->kind == EVENT_POST && interval && interval->activity == ACTIVITY_COLLECTIVE)
        return instances_take_request(intervals, event, interval, error);
    return true;
}

static bool take_receive(IntervalGatherer *self, const Event *event, const Message *message,
                         Error *error) {
    WaitIntervals *intervals = self->intervals;
    const WalkRank *state = walk_rank(&self->walk, event->rank);
    WaitInterval *interval = interval_ended_by(intervals, event);
    MessageWaits *note = wait_intervals_message(intervals, message->id);
    Nanos posted_plus_one = self->batch->posted_plus_one[event - self->batch->events];
    if (posted_plus_one && note->posted_plus_one != posted_plus_one) {
        note->posted_plus_one = posted_plus_one;
        if (message->send < posted_plus_one)
            offer_send(intervals, message->id);
    }
    if (!interval && !intervals->has_waits &&
        !wait_intervals_rank(intervals, event->rank)->in_interval &&
        (state->activity == ACTIVITY_NONE || message->send >= state->latest)) {
        interval = begin_interval(intervals, event->rank, ACTIVITY_COMPUTE, message->send, error);
        if (!interval)
            return false;
        interval->to = event->time;
    }
    if (!interval)
        return true;
    note->received_in = number_of(intervals, interval);
    /* A message arrives at its `arrive` event, or else at its receive. */
    Nanos arrival = GREATER(LESSER(message->arrive, message->receive), message->send);
    interval->done = GREATER(interval->done, LESSER(arrival, event->time));
    if (interval->message == MESSAGE_NONE || message->send > interval->ready) {
        interval->message = message->id;
        interval->ready = message->send;
        interval->cause = message->source;
        /* With no known arrival, a message sent before the wait may have been there already. The
         * critical path follows such a message only if its arrival was observed during the wait. */
        interval->follows = message->send >= interval->from ||
                            (message->arrive != NANOS_NEVER && arrival > interval->from);
    }
    return true;
}

static void take_completion(const WaitIntervals *intervals, const Event *event) {
    WaitInterval *interval = interval_ended_by(intervals, event);
    if (!interval)
        return;
    interval->done = event->time;
    wait_intervals_message(intervals, event->id)->completed_in = number_of(intervals, interval);
    if (interval->outgoing == MESSAGE_NONE || interval->send_assumed ||
        wait_intervals_message(intervals, event->id)->posted_plus_one >=
            wait_intervals_message(intervals, interval->outgoing)->posted_plus_one)
        interval->outgoing = event->id;
    interval->send_assumed = false;
}

static bool take_unknown_ending(WaitIntervals *intervals, const Event *event) {
    WaitInterval *interval = interval_ended_by(intervals, event);
    bool is_collective =
        event->kind == EVENT_SENT && instances_take_completion(intervals, event, interval);
    if (interval && !is_collective)
        interval->in_doubt = true;
    return true;
}

static bool take_ending(IntervalGatherer *self, const Event *event, Error *error) {
    WaitIntervals *intervals = self->intervals;
    const Message *message = message_reader_get(intervals->reader, event->id, error);
    if (!message)
        return false;
    MessageWaits *note = wait_intervals_message(intervals, event->id);
    if (event->kind == EVENT_SENT)
        note->completed_plus_one = event->time + 1;
    else if (note->posted_plus_one == 0 && self->probes.queues.count > 0)
        probes_resolve(&self->probes, intervals, message, event->time);
    if (message->send > event->time || !model_accepts(intervals->model, message))
        return take_unknown_ending(intervals, event);
    if (event->kind == EVENT_RECV)
        return take_receive(self, event, message, error);
    take_completion(self->intervals, event);
    return true;
}

static bool locate_interval(IntervalGatherer *self, WaitInterval *interval, CodeLocation location,
                            Error *error) {
    bool probed = call_probes((CallKind)interval->call);
    interval->region = location_name(location);
    if (probed)
        return true;
    interval->call = self->walk.call_kinds[location.call];
    return interval->activity != ACTIVITY_WAIT || !call_probes((CallKind)interval->call) ||
           probes_add(&self->probes, self->intervals, interval->rank, error);
}

static bool take_enter(IntervalGatherer *self, const Event *event, Error *error) {
    return split_interval(self, event, error) &&
           (self->walk.call_kinds[event->name] != CALL_IS_COLLECTIVE_START || event->rank < 0 ||
            instances_take_start(self->intervals, event, error));
}

/* The target of a one-sided transfer takes no part in it. Only a wait on a window can be for it. */
static bool take_remote_end(IntervalGatherer *self, const Event *event, Error *error) {
    WaitIntervals *intervals = self->intervals;
    const WaitInterval *open =
        open_interval(intervals, wait_intervals_rank(intervals, event->rank));
    if (event->kind == EVENT_SEND)
        wait_intervals_message(intervals, event->id)->source = event->rank;
    return event->kind != EVENT_RECV || !open || open->call != CALL_IS_WINDOW_SYNC ||
           take_ending(self, event, error);
}

static bool visit_event(void *context, const Event *event, Error *error) {
    IntervalGatherer *self = context;
    WaitIntervals *intervals = self->intervals;
    const WalkRank *state = walk_rank(&self->walk, event->rank);
    RankWaits *note = wait_intervals_rank(intervals, event->rank);
    bool is_of_message = event->id < intervals->info->message_count;
    intervals->last_rank = event->rank;
    if (state->activity == ACTIVITY_NONE)
        *note = (RankWaits){.first = event->time, .awaited = RANK_NONE, .request_peer = RANK_NONE};
    if (note->in_interval && event->time > state->latest &&
        !locate_interval(self, open_interval(intervals, note), state->location, error))
        return false;
    if (event->thread == THREAD_REMOTE && is_of_message && event->kind <= EVENT_RECV)
        return take_remote_end(self, event, error);
    switch (event->kind) {
    case EVENT_STATE:
        return take_state(self, event, error);
    case EVENT_ENTER:
        return take_enter(self, event, error);
    case EVENT_SEND:
        return !is_of_message || take_send(self, event, error);
    case EVENT_RECV:
    case EVENT_SENT:
        return is_of_message ? take_ending(self, event, error)
                             : take_unknown_ending(intervals, event);
    case EVENT_POST:
    case EVENT_CANCEL:
        if (!is_of_message)
            return take_unmatched_post(intervals, event, error);
        return event->kind != EVENT_POST || take_post(self, event, error);
    default:
        return true;
    }
}

static bool end_open_intervals(IntervalGatherer *self, Error *error) {
    WaitIntervals *intervals = self->intervals;
    for (uint32_t i = 0; i <= intervals->info->rank_count; i++) {
        WaitInterval *interval = open_interval(intervals, &intervals->ranks[i]);
        if (!interval)
            continue;
        interval->to = intervals->info->duration;
        interval->in_doubt = true;
        if (!locate_interval(self, interval, self->walk.ranks[i].location, error))
            return false;
        interval->endless = interval->message == MESSAGE_NONE && interval->done == interval->from;
    }
    return true;
}

static bool gather_batch(void *context, size_t slot, Error *error) {
    IntervalGatherer *self = context;
    GatherBatch *batch = &self->batches[slot];
    size_t count = batch->count;
    batch->count = 0;
    self->batch = batch;
    return walk_over(&self->walk, batch->events, count, error);
}

static bool queue_events(void *context, const Event *events, size_t count, Error *error) {
    IntervalGatherer *self = context;
    const MessageRecord *records = evidence_records(self->evidence)->bytes;
    for (size_t taken; count > 0; events += taken, count -= taken) {
        GatherBatch *batch = &self->batches[pipeline_slot(&self->pipeline)];
        taken = LESSER(count, BATCH_EVENTS - batch->count);
        memcpy(batch->events + batch->count, events, taken * sizeof *events);
        for (size_t i = 0; i < taken; i++) {
            if (events[i].kind != EVENT_RECV || events[i].id == MESSAGE_NONE)
                continue;
            const MessageRecord *record = &records[events[i].id];
            bool known =
                (record->flags & (EVIDENCE_POSTED | EVIDENCE_POST_GUESSED)) == EVIDENCE_POSTED;
            batch->posted_plus_one[batch->count + i] = known ? record->posted + 1 : 0;
        }
        batch->count += taken;
        if (batch->count == BATCH_EVENTS && !pipeline_submit(&self->pipeline, error))
            return false;
    }
    return true;
}

static bool gather_events(IntervalGatherer *self, const Progress *progress, Error *error) {
    pipeline_start(&self->pipeline, BATCH_COUNT, gather_batch, self);
    bool ok = evidence_read_and_visit(self->evidence, index_trace(self->walk.index), progress,
                                      queue_events, self, error) &&
              pipeline_submit(&self->pipeline, error);
    return pipeline_finish(&self->pipeline, ok ? error : NULL) && ok;
}

static bool find_protocol(const IntervalGatherer *self, const Progress *progress, Error *error) {
    WaitIntervals *intervals = self->intervals;
    Protocol protocol = {index_flight_basis(intervals->index)->rendezvous_bytes};
    if ((!flights_need_evidence(intervals->model, intervals->info) || intervals->info->growing) &&
        !protocol_of_trace(index_trace(intervals->index), self->evidence, progress, &protocol,
                           error))
        return false;
    intervals->rendezvous_bytes = protocol.rendezvous_bytes;
    return true;
}

bool wait_intervals_gather(const Index *index, const Progress *progress, WaitIntervals *intervals,
                           Error *error) {
    const TraceInfo *info = intervals->info = trace_info(index_trace(index));
    IntervalGatherer self = {{index, .visit = visit_event, .context = &self},
                             intervals,
                             .batches = memory_new(BATCH_COUNT, sizeof(GatherBatch), error),
                             .evidence = evidence_new(info->rank_count, error)};
    intervals->index = index;
    intervals->model = index_model(index);
    intervals->reader = message_reader_new(index_trace(index), error);
    intervals->ranks = memory_new((size_t)info->rank_count + 1, sizeof *intervals->ranks, error);
    bool ok =
        self.batches && self.evidence && intervals->reader && intervals->ranks &&
        scratch_resize(&intervals->messages, info->message_count * sizeof(MessageWaits), error) &&
        run_span_find(index, progress, &intervals->span, error) && walk_begin(&self.walk, error) &&
        gather_events(&self, progress, error) && end_open_intervals(&self, error) &&
        find_protocol(&self, progress, error);
    walk_end(&self.walk);
    probes_free(&self.probes);
    evidence_free(self.evidence);
    free(self.batches);
    return ok;
}

void wait_intervals_free(WaitIntervals *intervals) {
    message_reader_free(intervals->reader);
    scratch_free(&intervals->list);
    scratch_free(&intervals->instances);
    scratch_free(&intervals->messages);
    scratch_free(&intervals->starts);
    map_free(&intervals->ordinals);
    map_free(&intervals->open_instances);
    map_free(&intervals->requests);
    free(intervals->ranks);
}
