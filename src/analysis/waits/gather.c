#include "analysis/waits/gather.h"

#include "analysis/waits/collective_instances.h"
#include "analysis/waits/probes.h"
#include "analysis/walk.h"
#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>

/* The wait in which a receive was posted is looked for among so many of the sender's latest. */
enum { MOST_STINTS_SEARCHED = 16 };

typedef struct {
    Walk walk;
    WaitIntervals *stints;
    Probes probes;
    const MessageRecord *records; /* the evidence, by message */
} Recorder;

static WaitInterval *open_stint(const WaitIntervals *stints, const RankNote *note) {
    return note->in_stint ? wait_intervals_get(stints, note->last) : NULL;
}

/* From 1. A trace has fewer than 2^32 events. */
static uint32_t number_of(const WaitIntervals *stints, const WaitInterval *stint) {
    return (uint32_t)(stint - wait_intervals_get(stints, 1)) + 1;
}

static WaitInterval *begin_stint(WaitIntervals *stints, Rank rank, Activity activity, Nanos time,
                                 Error *error) {
    RankNote *note = wait_intervals_rank(stints, rank);
    WaitInterval stint = {time,         time,       time, time,      MESSAGE_NONE,
                          MESSAGE_NONE, note->last, rank, RANK_NONE, .activity = (uint8_t)activity};
    if (!scratch_append(&stints->stints, &stint, sizeof stint, error))
        return NULL;
    note->last = wait_intervals_count(stints);
    note->in_stint = activity != ACTIVITY_COMPUTE;
    note->awaited = RANK_NONE;
    return wait_intervals_get(stints, note->last);
}

/* A blocking send and a Sendrecv complete their own send, whether or not the trace says so. */
static void complete_own_send(const WaitIntervals *stints, const RankNote *note,
                              WaitInterval *stint) {
    if (stint->call == CALL_IS_SENDRECV && stint->activity == ACTIVITY_WAIT && note->sent &&
        note->sent_at >= stint->from && (stint->outgoing == MESSAGE_NONE || stint->send_assumed)) {
        stint->outgoing = note->sent - 1;
        stint->send_assumed = true;
    } else if (stint->activity != ACTIVITY_SEND || stint->call == CALL_IS_SEND_START ||
               stint->outgoing == MESSAGE_NONE) {
        return;
    }
    MessageNote *message = wait_intervals_message(stints, stint->outgoing);
    if (message->completed == 0)
        message->completed = stint->to + 1;
    if (message->completed_in == 0)
        message->completed_in = number_of(stints, stint);
}

static void end_stint(const WaitIntervals *stints, RankNote *note, Nanos time) {
    WaitInterval *stint = open_stint(stints, note);
    if (!stint)
        return;
    stint->to = time;
    note->in_stint = false;
    complete_own_send(stints, note, stint);
    if (time > stint->from)
        note->ended = note->last;
}

/* Calls that follow one another at once may have no change of state between them. */
static bool split_stint(Recorder *self, const Event *event, Error *error) {
    WaitIntervals *stints = self->stints;
    RankNote *note = wait_intervals_rank(stints, event->rank);
    const WaitInterval *stint = open_stint(stints, note);
    if (!stint || stint->activity == ACTIVITY_COLLECTIVE || stint->from == event->time)
        return true;
    bool has_returned = stint->call != CALL_IS_OTHER &&
                        walk_rank(&self->walk, event->rank)->place.call == NAME_NONE;
    if (!(has_returned || wait_interval_has_ending(stint)) ||
        (stint->activity == ACTIVITY_SEND && event->kind != EVENT_SEND) ||
        (event->kind == EVENT_SEND && stint->call == CALL_IS_SENDRECV && !has_returned))
        return true;
    end_stint(stints, note, event->time);
    return begin_stint(stints, event->rank, (Activity)stint->activity, event->time, error) != NULL;
}

static bool take_state(Recorder *self, const Event *event, Error *error) {
    WaitIntervals *stints = self->stints;
    RankNote *note = wait_intervals_rank(stints, event->rank);
    Activity activity = (Activity)event->activity;
    end_stint(stints, note, event->time);
    if (!activity_blocks(activity))
        return true;
    WaitInterval *stint = begin_stint(stints, event->rank, activity, event->time, error);
    if (!stint)
        return false;
    stints->has_waits |= activity == ACTIVITY_WAIT;
    note->awaited = event->peer;
    if (activity == ACTIVITY_SEND && note->send_blocks && note->sent_at == event->time)
        stint->outgoing = note->sent - 1;
    return activity != ACTIVITY_COLLECTIVE || event->rank < 0 ||
           meetings_take_state(stints, event, stint, error);
}

static bool take_send(Recorder *self, const Event *event, Error *error) {
    WaitIntervals *stints = self->stints;
    RankNote *note = wait_intervals_rank(stints, event->rank);
    if (!split_stint(self, event, error))
        return false;
    wait_intervals_message(stints, event->id)->source = event->rank;
    wait_intervals_message(stints, event->id)->region =
        place_name(walk_rank(&self->walk, event->rank)->place);
    note->sent = event->id + 1;
    note->sent_at = event->time;
    note->send_blocks = !(event->flags & EVENT_HAS_REQUEST);
    WaitInterval *stint = open_stint(stints, note);
    if (stint && stint->activity == ACTIVITY_SEND && note->send_blocks)
        stint->outgoing = event->id;
    return true;
}

static bool can_end(const WaitInterval *stint, const Event *event) {
    if (!stint)
        return false;
    return stint->activity == ACTIVITY_WAIT ||
           stint->activity == (event->kind == EVENT_RECV ? ACTIVITY_COLLECTIVE : ACTIVITY_SEND);
}

/* The stint that a `recv` or a `sent` belongs to. Tracers write it on either side of the state that
 * ends the wait. */
static WaitInterval *wait_interval_ended_by(const WaitIntervals *stints, const Event *event) {
    const RankNote *note = wait_intervals_rank(stints, event->rank);
    WaitInterval *open = open_stint(stints, note), *ended = wait_intervals_get(stints, note->ended);
    bool just_ended = can_end(ended, event) && ended->to == event->time;
    if (!can_end(open, event))
        return just_ended ? ended : NULL;
    return just_ended && !wait_interval_has_ending(ended) ? ended : open;
}

/* Where the trace does not say which wait completes a send, it may be the one that the sender is in
 * when the receive is posted. Of several such sends, a wait keeps the last posted. */
static void offer_send(const WaitIntervals *stints, MessageId id) {
    const MessageNote *message = wait_intervals_message(stints, id);
    const RankNote *note = wait_intervals_rank(stints, message->source);
    WaitInterval *stint = wait_intervals_get(stints, note->last);
    Nanos posted = message->posted - 1;
    for (int i = 0; stint && stint->from >= posted && i < MOST_STINTS_SEARCHED; i++)
        stint = wait_intervals_get(stints, stint->previous);
    if (!stint || message->completed || id >= note->sent || stint->activity != ACTIVITY_WAIT ||
        stint->call == CALL_IS_SENDRECV || stint->from >= posted ||
        (stint != open_stint(stints, note) && stint->to < posted))
        return;
    if (stint->outgoing == MESSAGE_NONE ||
        (stint->send_assumed &&
         wait_intervals_message(stints, stint->outgoing)->posted < message->posted)) {
        stint->outgoing = id;
        stint->send_assumed = true;
    }
}

static bool take_post(Recorder *self, const Event *event, Error *error) {
    WaitIntervals *stints = self->stints;
    wait_intervals_message(stints, event->id)->posted = event->time + 1;
    offer_send(stints, event->id);
    if (self->probes.queues.count == 0)
        return true;
    const Message *message = message_reader_get(stints->reader, event->id, error);
    if (message)
        probes_resolve(&self->probes, stints, message, event->time);
    return message != NULL;
}

static bool take_unmatched_post(WaitIntervals *stints, const Event *event, Error *error) {
    RankNote *note = wait_intervals_rank(stints, event->rank);
    const WaitInterval *stint = open_stint(stints, note);
    if (event->kind == EVENT_POST && stint && stint->activity == ACTIVITY_COLLECTIVE)
        return meetings_take_request(stints, event, stint, error);
    note->posted = event->peer;
    return true;
}

static bool take_receive(Recorder *self, const Event *event, const Message *message, Error *error) {
    WaitIntervals *stints = self->stints;
    const Walker *walker = walk_rank(&self->walk, event->rank);
    WaitInterval *stint = wait_interval_ended_by(stints, event);
    MessageNote *note = wait_intervals_message(stints, message->id);
    const MessageRecord *record = &self->records[message->id];
    if ((record->flags & (EVIDENCE_POSTED | EVIDENCE_POST_GUESSED)) == EVIDENCE_POSTED &&
        note->posted != record->posted + 1) {
        note->posted = record->posted + 1;
        offer_send(stints, message->id);
    }
    if (!stint && !stints->has_waits && !wait_intervals_rank(stints, event->rank)->in_stint &&
        (walker->activity == ACTIVITY_NONE || message->send >= walker->latest)) {
        stint = begin_stint(stints, event->rank, ACTIVITY_COMPUTE, message->send, error);
        if (!stint)
            return false;
        stint->to = event->time;
    }
    if (!stint)
        return true;
    note->received_in = number_of(stints, stint);
    Nanos arrival = GREATER(LESSER(message->arrive, message->receive), message->send);
    stint->done = GREATER(stint->done, LESSER(arrival, event->time));
    if (stint->message == MESSAGE_NONE || message->send > stint->ready) {
        stint->message = message->id;
        stint->ready = message->send;
        stint->cause = message->source;
        /* With no arrival observed, a message sent before the wait may have been there all along.
         */
        stint->follows = message->send >= stint->from ||
                         (message->arrive != NANOS_NEVER && arrival > stint->from);
    }
    return true;
}

static void take_completion(const WaitIntervals *stints, const Event *event) {
    WaitInterval *stint = wait_interval_ended_by(stints, event);
    if (!stint)
        return;
    stint->done = event->time;
    wait_intervals_message(stints, event->id)->completed_in = number_of(stints, stint);
    if (stint->outgoing == MESSAGE_NONE || stint->send_assumed ||
        wait_intervals_message(stints, event->id)->posted >=
            wait_intervals_message(stints, stint->outgoing)->posted)
        stint->outgoing = event->id;
    stint->send_assumed = false;
}

static bool take_unknown_ending(WaitIntervals *stints, const Event *event) {
    WaitInterval *stint = wait_interval_ended_by(stints, event);
    bool is_collective =
        event->kind == EVENT_SENT && meetings_take_completion(stints, event, stint);
    if (stint && !is_collective)
        stint->in_doubt = true;
    return true;
}

static bool take_ending(Recorder *self, const Event *event, Error *error) {
    WaitIntervals *stints = self->stints;
    const Message *message = message_reader_get(stints->reader, event->id, error);
    if (!message)
        return false;
    MessageNote *note = wait_intervals_message(stints, event->id);
    if (event->kind == EVENT_SENT)
        note->completed = event->time + 1;
    else if (note->posted == 0 && self->probes.queues.count > 0)
        probes_resolve(&self->probes, stints, message, event->time);
    if (message->send > event->time || !model_accepts(stints->model, message))
        return take_unknown_ending(stints, event);
    if (event->kind == EVENT_RECV)
        return take_receive(self, event, message, error);
    take_completion(self->stints, event);
    return true;
}

static bool locate_stint(Recorder *self, WaitInterval *stint, Place place, Error *error) {
    bool probed = call_probes((CallKind)stint->call);
    stint->region = place_name(place);
    if (probed)
        return true;
    stint->call = self->walk.call_kinds[place.call];
    return stint->activity != ACTIVITY_WAIT || !call_probes((CallKind)stint->call) ||
           probes_add(&self->probes, self->stints, stint->rank, error);
}

static bool take_enter(Recorder *self, const Event *event, Error *error) {
    return split_stint(self, event, error) &&
           (self->walk.call_kinds[event->name] != CALL_IS_COLLECTIVE_START || event->rank < 0 ||
            meetings_take_start(self->stints, event, error));
}

static bool visit_event(void *context, const Event *event, Error *error) {
    Recorder *self = context;
    WaitIntervals *stints = self->stints;
    const Walker *walker = walk_rank(&self->walk, event->rank);
    RankNote *note = wait_intervals_rank(stints, event->rank);
    bool is_of_message = event->id < stints->info->message_count;
    stints->last_rank = event->rank;
    if (walker->activity == ACTIVITY_NONE)
        *note = (RankNote){.first = event->time, .awaited = RANK_NONE, .posted = RANK_NONE};
    if (note->in_stint && event->time > walker->latest &&
        !locate_stint(self, open_stint(stints, note), walker->place, error))
        return false;
    switch (event->kind) {
    case EVENT_STATE:
        return take_state(self, event, error);
    case EVENT_ENTER:
        return take_enter(self, event, error);
    case EVENT_SEND:
        return !is_of_message || take_send(self, event, error);
    case EVENT_RECV:
    case EVENT_SENT:
        return is_of_message ? take_ending(self, event, error) : take_unknown_ending(stints, event);
    case EVENT_POST:
    case EVENT_CANCEL:
        if (!is_of_message)
            return take_unmatched_post(stints, event, error);
        return event->kind != EVENT_POST || take_post(self, event, error);
    default:
        return true;
    }
}

static bool end_open_stints(Recorder *self, Error *error) {
    WaitIntervals *stints = self->stints;
    for (uint32_t i = 0; i <= stints->info->rank_count; i++) {
        WaitInterval *stint = open_stint(stints, &stints->ranks[i]);
        if (!stint)
            continue;
        stint->to = stints->info->duration;
        stint->in_doubt = true;
        if (!locate_stint(self, stint, self->walk.walkers[i].place, error))
            return false;
        stint->endless = stint->message == MESSAGE_NONE && stint->done == stint->from;
    }
    return true;
}

bool wait_intervals_gather(const Index *index, const Progress *progress, WaitIntervals *stints,
                           Error *error) {
    const TraceInfo *info = stints->info = trace_info(index_trace(index));
    Recorder self = {{index, progress, "Finding waits", visit_event, NULL, &self}, stints};
    stints->index = index;
    stints->model = index_model(index);
    stints->reader = message_reader_new(index_trace(index), error);
    stints->ranks = memory_new((size_t)info->rank_count + 1, sizeof *stints->ranks, error);
    Evidence *evidence = evidence_new(info->rank_count, error);
    bool ok = evidence && evidence_read(evidence, index_trace(index), progress, error) &&
              protocol_of_trace(index_trace(index), evidence, progress, &stints->protocol, error);
    self.records = ok ? evidence_records(evidence)->bytes : NULL;
    ok = ok && stints->reader && stints->ranks &&
         scratch_resize(&stints->messages, info->message_count * sizeof(MessageNote), error) &&
         run_span_find(index, progress, &stints->span, error) && walk_begin(&self.walk, error) &&
         walk_until(&self.walk, NANOS_NEVER, error) && end_open_stints(&self, error);
    walk_end(&self.walk);
    probes_free(&self.probes);
    evidence_free(evidence);
    return ok;
}

void wait_intervals_free(WaitIntervals *stints) {
    message_reader_free(stints->reader);
    scratch_free(&stints->stints);
    scratch_free(&stints->meetings);
    scratch_free(&stints->messages);
    scratch_free(&stints->starts);
    map_free(&stints->ordinals);
    map_free(&stints->open_meetings);
    map_free(&stints->requests);
    free(stints->ranks);
}
