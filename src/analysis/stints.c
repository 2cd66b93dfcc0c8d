/* The first pass over the events, which records stints as they come. */
#include "analysis/stints.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "state/flight_rules.h"
#include "trace/collective.h"

#include <stdlib.h>

typedef struct {
    Walk walk;
    Stints *stints;
    Map open_meetings; /* from 1, by comm << 32 | ordinal */
} Recorder;

static Stint *open_stint(const Stints *stints, const RankNote *note) {
    return note->in_stint ? stints_get(stints, note->last) : NULL;
}

static bool has_message(const Stint *stint) {
    return stint->message != MESSAGE_NONE || stint->outgoing != MESSAGE_NONE;
}

static Stint *begin_stint(Stints *stints, Rank rank, Activity activity, Nanos time, Error *error) {
    RankNote *note = stints_rank(stints, rank);
    Stint stint = {time,         time,       time, time,      MESSAGE_NONE,
                   MESSAGE_NONE, note->last, rank, RANK_NONE, .activity = (uint8_t)activity};
    if (!scratch_append(&stints->stints, &stint, sizeof stint, error))
        return NULL;
    note->last = stints_count(stints);
    note->in_stint = activity != ACTIVITY_COMPUTE;
    note->awaited = RANK_NONE;
    return stints_get(stints, note->last);
}

static void end_stint(const Stints *stints, RankNote *note, Nanos time) {
    Stint *stint = open_stint(stints, note);
    if (!stint)
        return;
    stint->to = time;
    note->in_stint = false;
    if (time > stint->from)
        note->ended = note->last;
}

/* Calls that follow one another at once may have no change of state between them. */
static bool split_stint(Stints *stints, const Event *event, Error *error) {
    RankNote *note = stints_rank(stints, event->rank);
    const Stint *stint = open_stint(stints, note);
    if (!stint || stint->activity == ACTIVITY_COLLECTIVE || !has_message(stint) ||
        stint->from == event->time ||
        (stint->activity == ACTIVITY_SEND && event->kind != EVENT_SEND))
        return true;
    end_stint(stints, note, event->time);
    return begin_stint(stints, event->rank, (Activity)stint->activity, event->time, error) != NULL;
}

static bool add_meeting(Stints *stints, const Event *event, uint32_t ordinal, Error *error) {
    const TraceInfo *info = stints->info;
    const Communicator *comm = trace_info_comm(info, event->comm);
    Meeting meeting = {
        .root_entry = NANOS_NEVER,
        .comm = event->comm,
        .ordinal = ordinal,
        .size = comm               ? comm->size
                : event->comm == 0 ? info->rank_count
                                   : 0,
        .root = RANK_NONE,
        .absent = RANK_NONE,
        .kind = (uint8_t)collective_kind(span_of(names_text(info->names, event->name))),
    };
    return scratch_append(&stints->meetings, &meeting, sizeof meeting, error);
}

/* The k-th calls of a communicator's members are one operation. */
static bool join_meeting(Recorder *self, const Event *event, Stint *stint, Error *error) {
    Stints *stints = self->stints;
    uint64_t comm = (uint64_t)event->comm << 32;
    uint64_t *calls = map_insert(&stints->ordinals, comm | (uint32_t)event->rank, error);
    if (!calls)
        return false;
    uint32_t ordinal = (uint32_t)(*calls)++;
    uint64_t *number = map_insert(&self->open_meetings, comm | ordinal, error);
    if (!number || (*number == 0 && !add_meeting(stints, event, ordinal, error)))
        return false;
    if (*number == 0)
        *number = stints->meetings.size / sizeof(Meeting);
    stint->outgoing = *number - 1;
    Meeting *meeting = stints_meeting(stints, stint->outgoing);
    meeting->last = event->rank;
    meeting->last_entry = event->time;
    if (event->peer == event->rank) {
        meeting->root = event->rank;
        meeting->root_entry = event->time;
    }
    if (++meeting->entered >= meeting->size)
        map_remove(&self->open_meetings, comm | ordinal, NULL);
    return true;
}

static bool take_state(Recorder *self, const Event *event, Error *error) {
    Stints *stints = self->stints;
    RankNote *note = stints_rank(stints, event->rank);
    Activity activity = (Activity)event->activity;
    end_stint(stints, note, event->time);
    if (!activity_blocks(activity))
        return true;
    Stint *stint = begin_stint(stints, event->rank, activity, event->time, error);
    if (!stint)
        return false;
    stints->has_waits |= activity == ACTIVITY_WAIT;
    note->awaited = event->peer;
    if (activity == ACTIVITY_SEND && note->send_blocks && note->sent_at == event->time)
        stint->outgoing = note->sent - 1;
    return activity != ACTIVITY_COLLECTIVE || event->rank < 0 ||
           join_meeting(self, event, stint, error);
}

static bool take_send(Recorder *self, const Event *event, Error *error) {
    Stints *stints = self->stints;
    RankNote *note = stints_rank(stints, event->rank);
    if (!split_stint(stints, event, error))
        return false;
    stints_message(stints, event->id)->source = event->rank;
    stints_message(stints, event->id)->region =
        place_name(walk_rank(&self->walk, event->rank)->place);
    note->sent = event->id + 1;
    note->sent_at = event->time;
    note->send_blocks = !(event->flags & EVENT_HAS_REQUEST);
    Stint *stint = open_stint(stints, note);
    if (stint && stint->activity == ACTIVITY_SEND && note->send_blocks)
        stint->outgoing = event->id;
    return true;
}

static bool can_end(const Stint *stint, const Event *event) {
    if (!stint)
        return false;
    return stint->activity == ACTIVITY_WAIT ||
           stint->activity == (event->kind == EVENT_RECV ? ACTIVITY_COLLECTIVE : ACTIVITY_SEND);
}

/* The stint that a `recv` or a `sent` belongs to. Tracers write it on either side of the state that
 * ends the wait. */
static Stint *stint_ended_by(const Stints *stints, const Event *event) {
    const RankNote *note = stints_rank(stints, event->rank);
    Stint *open = open_stint(stints, note), *ended = stints_get(stints, note->ended);
    bool just_ended = can_end(ended, event) && ended->to == event->time;
    if (!can_end(open, event))
        return just_ended ? ended : NULL;
    return just_ended && !has_message(ended) ? ended : open;
}

static bool take_receive(Recorder *self, const Event *event, const Message *message, Error *error) {
    Stints *stints = self->stints;
    const Walker *walker = walk_rank(&self->walk, event->rank);
    Stint *stint = stint_ended_by(stints, event);
    MessageNote *note = stints_message(stints, message->id);
    if (stint && stint->in_receive && note->posted == 0)
        note->posted = stint->from + 1;
    if (!stint && !stints->has_waits && !stints_rank(stints, event->rank)->in_stint &&
        (walker->activity == ACTIVITY_NONE || message->send >= walker->latest)) {
        stint = begin_stint(stints, event->rank, ACTIVITY_COMPUTE, message->send, error);
        if (!stint)
            return false;
        stint->to = event->time;
    }
    if (!stint)
        return true;
    bool inferred;
    Nanos arrival = flight_end(message, stints->model, &inferred);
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

static void take_completion(const Stints *stints, const Event *event) {
    Stint *stint = stint_ended_by(stints, event);
    if (!stint)
        return;
    stint->done = event->time;
    if (stint->outgoing == MESSAGE_NONE || stints_message(stints, event->id)->posted >=
                                               stints_message(stints, stint->outgoing)->posted)
        stint->outgoing = event->id;
}

static bool take_unknown_ending(const Stints *stints, const Event *event) {
    Stint *stint = stint_ended_by(stints, event);
    if (stint)
        stint->in_doubt = true;
    return true;
}

static bool take_ending(Recorder *self, const Event *event, Error *error) {
    const Model *model = self->stints->model;
    const Message *message = message_reader_get(self->stints->reader, event->id, error);
    if (!message)
        return false;
    if (message->send > event->time ||
        (model->filter && !filter_accepts(model->filter, message, &model->placement)))
        return take_unknown_ending(self->stints, event);
    if (event->kind == EVENT_RECV)
        return take_receive(self, event, message, error);
    take_completion(self->stints, event);
    return true;
}

static void locate_stint(const Recorder *self, Stint *stint, Place place) {
    stint->region = place_name(place);
    stint->in_receive = self->walk.traits[place.call].receives;
}

static bool visit_event(void *context, const Event *event, Error *error) {
    Recorder *self = context;
    Stints *stints = self->stints;
    const Walker *walker = walk_rank(&self->walk, event->rank);
    RankNote *note = stints_rank(stints, event->rank);
    bool is_of_message = event->id < stints->info->message_count;
    stints->last_rank = event->rank;
    if (walker->activity == ACTIVITY_NONE)
        *note = (RankNote){.first = event->time, .awaited = RANK_NONE, .posted = RANK_NONE};
    if (note->in_stint && event->time > walker->latest)
        locate_stint(self, open_stint(stints, note), walker->place);
    switch (event->kind) {
    case EVENT_STATE:
        return take_state(self, event, error);
    case EVENT_ENTER:
        return split_stint(stints, event, error);
    case EVENT_SEND:
        return !is_of_message || take_send(self, event, error);
    case EVENT_RECV:
    case EVENT_SENT:
        return is_of_message ? take_ending(self, event, error) : take_unknown_ending(stints, event);
    case EVENT_POST:
    case EVENT_CANCEL:
        if (!is_of_message)
            note->posted = event->peer;
        else if (event->kind == EVENT_POST)
            stints_message(stints, event->id)->posted = event->time + 1;
        return true;
    default:
        return true;
    }
}

static void end_open_stints(Recorder *self) {
    Stints *stints = self->stints;
    for (uint32_t i = 0; i <= stints->info->rank_count; i++) {
        Stint *stint = open_stint(stints, &stints->ranks[i]);
        if (!stint)
            continue;
        stint->to = stints->info->duration;
        stint->in_doubt = true;
        locate_stint(self, stint, self->walk.walkers[i].place);
        stint->endless = stint->message == MESSAGE_NONE && stint->done == stint->from;
    }
}

bool stints_gather(const Index *index, const Progress *progress, Stints *stints, Error *error) {
    const TraceInfo *info = stints->info = trace_info(index_trace(index));
    Recorder self = {{index, progress, "Finding waits", visit_event, NULL, &self}, stints};
    stints->model = index_model(index);
    stints->reader = message_reader_new(index_trace(index), error);
    stints->ranks = memory_new((size_t)info->rank_count + 1, sizeof *stints->ranks, error);
    bool ok = stints->reader && stints->ranks &&
              scratch_resize(&stints->messages, info->message_count * sizeof(MessageNote), error) &&
              walk_begin(&self.walk, error) && walk_until(&self.walk, NANOS_NEVER, error);
    if (ok)
        end_open_stints(&self);
    walk_end(&self.walk);
    map_free(&self.open_meetings);
    return ok;
}

void stints_free(Stints *stints) {
    message_reader_free(stints->reader);
    scratch_free(&stints->stints);
    scratch_free(&stints->meetings);
    scratch_free(&stints->messages);
    map_free(&stints->ordinals);
    free(stints->ranks);
}
