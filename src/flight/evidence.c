/* Follows each rank's communication calls. A call is an MPI region or, where the trace has none, a
 * stretch of the activity `send` or `wait`. Tracers write the events of one moment in any order, so
 * a call that has ended is classified only when its rank's time moves on. */
#include "flight/evidence.h"

#include "base/memory.h"
#include "flight/evidence_parts.h"
#include "trace/call_kind.h"

#include <stdlib.h>

enum { RUNS_PER_REPORT = 1 << 4, RUNS_PER_RELEASE = 1 << 9, EVENTS_PER_RELEASE = 1 << 19 };

Evidence *evidence_new(uint32_t rank_count, Error *error) {
    Evidence *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->ranks = memory_new((size_t)rank_count + 1, sizeof *self->ranks, error);
    self->rank_count = rank_count;
    if (self->ranks)
        return self;
    free(self);
    return NULL;
}

void evidence_free(Evidence *evidence) {
    if (!evidence)
        return;
    for (uint32_t i = 0; i <= evidence->rank_count; i++)
        free(evidence->ranks[i].unnamed_posts);
    free(evidence->ranks);
    free(evidence->traits);
    scratch_free(&evidence->records);
    scratch_free(&evidence->foreign);
    scratch_free(&evidence->post_counts);
    map_free(&evidence->foreign_places);
    message_reader_free(evidence->messages);
    map_free(&evidence->open_posts);
    map_free(&evidence->open_sends);
    free(evidence);
}

const Scratch *evidence_records(const Evidence *evidence) {
    return &evidence->records;
}

bool evidence_shows(const Evidence *evidence, Activity activity) {
    return activity == ACTIVITY_NONE ? evidence->activities == 0
                                     : evidence->activities >> activity & 1;
}

Nanos evidence_ready_since(const Evidence *evidence, Rank rank) {
    const RankCalls *calls = &evidence->ranks[rank_number(rank, evidence->rank_count)];
    if (calls->open_posts > 0)
        return calls->latest_post;
    if (calls->post_count > calls->first_post)
        return calls->unnamed_posts[calls->post_count - 1];
    if (calls->open.exists && calls->open.activity == ACTIVITY_WAIT)
        return calls->open.from;
    return evidence_shows(evidence, ACTIVITY_WAIT) ? NANOS_NEVER : 0;
}

ForeignMessage *evidence_foreign(const Evidence *self, MessageId id) {
    return (ForeignMessage *)self->foreign.bytes + (*map_find(&self->foreign_places, id) - 1);
}

ForeignMessage *evidence_add_foreign(Evidence *self, MessageId id, Error *error) {
    uint64_t *place = map_insert(&self->foreign_places, id, error);
    if (place && *place == 0) {
        if (!scratch_append(&self->foreign, &(ForeignMessage){id}, sizeof(ForeignMessage), error))
            return NULL;
        *place = self->foreign.size / sizeof(ForeignMessage);
    }
    return place ? evidence_foreign(self, id) : NULL;
}

/* Call it before record_of for the message of an event. */
static inline bool make_record(Evidence *self, MessageId id, Error *error) {
    return evidence_owns(self, id) || evidence_add_foreign(self, id, error);
}

static inline void set_posted(MessageRecord *record, Nanos time) {
    record->posted = time;
    record->flags |= EVIDENCE_POSTED;
}

static inline void set_sent(MessageRecord *record, Nanos time) {
    record->sent = time;
    record->flags |= EVIDENCE_SENT;
}

static inline bool is_blocking_send(const RankCall *call) {
    return call->traits ? (call->traits & CALL_TRAIT_KINDS) == CALL_TRAIT_SENDS
                        : call->activity == ACTIVITY_SEND;
}

/* A call that sends and does nothing else. Some tracers write the send just before the call. */
static inline void end_sending(const Evidence *self, RankCalls *rank, RankCall *call) {
    if (call->sends == 0 && call->completions == 0 && rank->outside_time == call->from + 1) {
        call->message = rank->outside_send;
        call->sends = 1;
    }
    rank->outside_time = 0;
    if (GREATER(call->sends, call->completions) != 1 || call->receives > 0)
        return;
    MessageRecord *record = record_of(self, call->message);
    record->flags |= (call->traits & CALL_TRAIT_SYNCHRONOUS ? EVIDENCE_SYNCHRONOUS : 0) |
                     (call->traits & CALL_TRAIT_BUFFERS ? EVIDENCE_BUFFERED : 0);
    if (call->completions == 0 && call->has_request)
        return;
    if (!is_blocking_send(call)) {
        rank->has_untracked = true;
        return;
    }
    if (call->completions == 0)
        set_sent(record, call->to);
    record->flags |= EVIDENCE_SENDER_BLOCKED;
}

static inline void classify_call(const Evidence *self, RankCalls *rank, RankCall *call) {
    call->exists = false;
    bool completes_many = call->traits & CALL_TRAIT_COMPLETES_MANY;
    bool has_other_work = call->sends > 0 || call->has_unmatched ||
                          (call->traits & CALL_TRAIT_SENDS) ||
                          (completes_many && rank->has_untracked);
    rank->has_untracked &= !completes_many;
    if (has_other_work || (call->completions > 0) == (call->receives > 0))
        return;
    MessageRecord *record = record_of(self, call->message);
    if (call->receives > 0) {
        record->flags |= EVIDENCE_SENT_LAST | (call->receives == 1 ? EVIDENCE_RECEIVED_ALONE : 0);
    } else if (call->completions == 1 && call->completion_blocked == BLOCKED_YES) {
        record->flags |= EVIDENCE_SENDER_BLOCKED;
    } else if (call->completions == 1 && call->completion_blocked == BLOCKED_UNKNOWN &&
               !evidence_owns(self, call->message)) {
        ForeignMessage *foreign = evidence_foreign(self, call->message);
        foreign->completing_from = call->from;
        foreign->flags |= FOREIGN_COMPLETED;
    }
}

static inline void end_call(const Evidence *self, RankCalls *rank, Nanos time) {
    RankCall *call = &rank->open;
    if (!call->exists)
        return;
    call->to = time;
    if (call->traits ? (call->traits & (CALL_TRAIT_SENDS | CALL_TRAIT_RECEIVES)) == CALL_TRAIT_SENDS
                     : call->activity == ACTIVITY_SEND) {
        end_sending(self, rank, call);
        call->exists = false;
    } else if (call->receives + call->completions > 0 || call->from == time) {
        classify_call(self, rank, call);
    } else {
        if (rank->ended.exists)
            classify_call(self, rank, &rank->ended);
        rank->ended = *call;
        call->exists = false;
    }
}

static inline RankCall *begin_call(const Evidence *self, RankCalls *rank, Nanos time) {
    end_call(self, rank, time);
    rank->open = (RankCall){.from = time, .exists = true};
    return &rank->open;
}

static bool add_unnamed_post(RankCalls *rank, Nanos time, Error *error) {
    if (rank->first_post == rank->post_count)
        rank->first_post = rank->post_count = 0;
    if (!ARRAY_RESERVE(rank->unnamed_posts, rank->post_capacity, rank->post_count + 1, error))
        return false;
    rank->unnamed_posts[rank->post_count++] = time;
    rank->last_post_is_named = false;
    return true;
}

/* The region and the state of one call begin at one time, in either order. */
static inline bool take_enter(const Evidence *self, RankCalls *rank, const Event *event,
                              Error *error) {
    uint16_t traits = self->traits[event->name];
    RankCall *call = &rank->open;
    if (traits == 0)
        return true;
    if (!call->exists || call->from != event->time || call->traits)
        call = begin_call(self, rank, event->time);
    call->traits = traits;
    return (traits & CALL_TRAIT_KINDS) != (CALL_TRAIT_RECEIVES | CALL_TRAIT_STARTS) ||
           add_unnamed_post(rank, event->time, error);
}

static inline void take_state(Evidence *self, RankCalls *rank, const Event *event) {
    RankCall *call = &rank->open;
    self->activities |= 1U << event->activity;
    if (event->activity != ACTIVITY_SEND && event->activity != ACTIVITY_WAIT) {
        if (!call->traits || call->from < event->time)
            end_call(self, rank, event->time);
        return;
    }
    if (!call->exists || call->from != event->time || call->activity)
        call = begin_call(self, rank, event->time);
    call->activity = event->activity;
}

static uint64_t request_key(const Event *event) {
    return map_mix(event->request) + (uint64_t)event->rank;
}

static bool close_post(Evidence *self, RankCalls *rank, const Event *event, uint64_t *time) {
    bool was_open = (event->flags & EVENT_HAS_REQUEST) &&
                    map_remove(&self->open_posts, request_key(event), time);
    rank->open_posts -= was_open;
    return was_open;
}

static inline bool take_send(Evidence *self, RankCalls *rank, const Event *event, Error *error) {
    RankCall *call = &rank->open;
    bool has_request = event->flags & EVENT_HAS_REQUEST;
    if (!make_record(self, event->id, error))
        return false;
    if (call->exists && !call->traits && call->sends > 0 && call->from < event->time) {
        uint8_t activity = call->activity;
        begin_call(self, rank, event->time)->activity = activity;
    }
    if (call->exists) {
        call->sends++;
        call->message = event->id;
        call->has_request = has_request;
    } else if (!has_request) {
        rank->outside_send = event->id;
        rank->outside_time = event->time + 1;
        rank->has_untracked = true;
    }
    return !self->growing || !has_request ||
           map_put(&self->open_sends, request_key(event), event->id, error);
}

/* The call that a `recv` or a `sent` belongs to: the one that ended just now, if it is waiting for
 * them, or the open one. Where there is neither, it is one of no length. */
static inline RankCall *call_ended_by(RankCalls *rank, const Event *event, RankCall *instant) {
    if (rank->ended.exists && !(rank->open.exists && rank->open.traits))
        return &rank->ended;
    if (rank->open.exists)
        return &rank->open;
    *instant = (RankCall){.from = event->time};
    return instant;
}

static bool take_completion(Evidence *self, RankCalls *rank, const Event *event, Error *error) {
    MessageId id = event->id;
    if (self->growing && !map_remove(&self->open_sends, request_key(event), &id))
        id = MESSAGE_NONE;
    RankCall instant, *call = call_ended_by(rank, event, &instant);
    if (id == MESSAGE_NONE) {
        close_post(self, rank, event, NULL); /* as of a non-blocking collective */
        call->has_unmatched = true;
        return true;
    }
    if (!make_record(self, id, error))
        return false;
    set_sent(record_of(self, id), event->time);
    call->completions++;
    call->message = id;
    call->completion_blocked = BLOCKED_UNKNOWN;
    if (UNLIKELY(!evidence_owns(self, id)))
        return true;
    const Message *message = message_reader_get(self->messages, id, error);
    if (message)
        call->completion_blocked =
            was_blocked(message->send, call->from, event->time, message->bytes) ? BLOCKED_YES
                                                                                : BLOCKED_NO;
    return message != NULL;
}

/* Without a `post` event, a receive is posted at its call, or at the rank's oldest open
 * MPI_Irecv. */
static inline void find_post(Evidence *self, RankCalls *rank, const RankCall *call,
                             const Event *event, MessageRecord *record) {
    uint64_t time;
    if (UNLIKELY(self->growing) && close_post(self, rank, event, &time)) {
        set_posted(record, (Nanos)time);
    } else if (rank->first_post < rank->post_count) {
        set_posted(record, rank->unnamed_posts[rank->first_post++]);
    } else if (!call->traits && call->activity == ACTIVITY_WAIT) {
        set_posted(record, call->from);
        record->flags |= EVIDENCE_POST_GUESSED;
    }
}

static inline bool take_receive(Evidence *self, RankCalls *rank, const Event *event, Error *error) {
    RankCall instant, *call = call_ended_by(rank, event, &instant);
    MessageRecord unmatched = {0};
    if (event->id != MESSAGE_NONE && !make_record(self, event->id, error))
        return false;
    MessageRecord *record = event->id == MESSAGE_NONE ? &unmatched : record_of(self, event->id);
    bool posts = (call->traits & (CALL_TRAIT_RECEIVES | CALL_TRAIT_STARTS)) == CALL_TRAIT_RECEIVES;
    if (!(record->flags & EVIDENCE_POSTED) && (!posts || (event->flags & EVENT_HAS_REQUEST)))
        find_post(self, rank, call, event, record);

    /* A matched probe has a `post` too, but the data moves only once MPI_Mrecv is called. */
    if (posts)
        set_posted(record, call->from);
    if (event->id == MESSAGE_NONE) {
        call->has_unmatched = true;
        return true;
    }
    record->flags |= EVIDENCE_RECEIVED;
    Nanos sent = record->flags & EVIDENCE_SENT ? record->sent : event->time;
    if (call->receives++ == 0 || sent > call->latest_sent) {
        call->message = event->id;
        call->latest_sent = sent;
    }
    if (UNLIKELY(!evidence_owns(self, event->id))) {
        ForeignMessage *foreign = evidence_foreign(self, event->id);
        foreign->receiving_from = call->from;
        foreign->received = event->time;
        foreign->flags = (foreign->flags & ~(uint64_t)FOREIGN_OPEN) | FOREIGN_RECEIVED;
        return true;
    }
    const Message *message = message_reader_get(self->messages, event->id, error);
    if (message)
        note_awaited(record, message, call->from, event->time);
    return message != NULL;
}

static bool take_post(Evidence *self, RankCalls *rank, const Event *event, Error *error) {
    /* The post stands for the call that it is in, or that has just ended. */
    if (rank->post_count > rank->first_post && !rank->last_post_is_named)
        rank->post_count--;
    rank->last_post_is_named = true;
    if (event->id != MESSAGE_NONE) {
        if (!make_record(self, event->id, error))
            return false;
        set_posted(record_of(self, event->id), event->time);
        if (UNLIKELY(!evidence_owns(self, event->id)))
            evidence_foreign(self, event->id)->flags |= FOREIGN_OPEN;
    }
    if (!self->growing || !(event->flags & EVENT_HAS_REQUEST))
        return true;
    rank->latest_post = event->time;
    rank->open_posts += !map_find(&self->open_posts, request_key(event));
    return map_put(&self->open_posts, request_key(event), (uint64_t)event->time, error);
}

static inline bool take_event(Evidence *self, const Event *event, Error *error) {
    RankCalls *rank = &self->ranks[rank_number(event->rank, self->rank_count)];
    if (UNLIKELY(rank->ended.exists) && event->time > rank->ended.to)
        classify_call(self, rank, &rank->ended);
    switch (event->kind) {
    case EVENT_STATE:
        take_state(self, rank, event);
        return true;
    case EVENT_ENTER:
        return take_enter(self, rank, event, error);
    case EVENT_LEAVE:
        if (rank->open.traits && (event->name == NAME_NONE || self->traits[event->name]))
            end_call(self, rank, event->time);
        return true;
    case EVENT_SEND:
        return take_send(self, rank, event, error);
    case EVENT_SENT:
        return take_completion(self, rank, event, error);
    case EVENT_RECV:
        return take_receive(self, rank, event, error);
    case EVENT_POST:
        return take_post(self, rank, event, error);
    case EVENT_CANCEL:
        close_post(self, rank, event, NULL);
        return true;
    default:
        return true;
    }
}

static bool learn_names(Evidence *self, const Names *names, Error *error) {
    if (!ARRAY_RESERVE(self->traits, self->name_capacity, names_count(names), error))
        return false;
    for (; self->name_count < names_count(names); self->name_count++) {
        unsigned traits = call_traits(span_of(names_text(names, (NameId)self->name_count)));
        self->traits[self->name_count] = (uint16_t)traits;
        self->names_receive_starts |=
            (traits & CALL_TRAIT_KINDS) == (CALL_TRAIT_RECEIVES | CALL_TRAIT_STARTS);
    }
    return true;
}

bool evidence_begin(Evidence *self, const Trace *trace, MessageId first, uint64_t count,
                    Error *error) {
    const TraceInfo *info = trace_info(trace);
    size_t size = count * sizeof(MessageRecord);
    message_reader_free(self->messages);
    self->messages = message_reader_new(trace, error);
    self->growing = info->growing;
    self->first = first;
    self->count = count;
    return self->messages && learn_names(self, info->names, error) &&
           (self->records.size > 0 ? scratch_resize(&self->records, size, error)
                                   : scratch_prepare(&self->records, size, error));
}

bool evidence_take_events(Evidence *self, const Event *events, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++)
        if (!take_event(self, &events[i], error))
            return false;
    uint64_t before = self->position;
    self->position += count;
    if (before / EVENTS_PER_RELEASE != self->position / EVENTS_PER_RELEASE)
        scratch_release(&self->records);
    return true;
}

void evidence_classify_ended(const Evidence *self) {
    for (RankCalls *rank = self->ranks; rank <= self->ranks + self->rank_count; rank++)
        if (rank->ended.exists)
            classify_call(self, rank, &rank->ended);
}

/* A wait that is open at the end of the trace has all its receives. An open send never returned. */
void evidence_end(const Evidence *self) {
    evidence_classify_ended(self);
    for (RankCalls *rank = self->ranks; rank <= self->ranks + self->rank_count; rank++)
        if (!self->growing && rank->open.exists && rank->open.receives > 0)
            classify_call(self, rank, &rank->open);
}

typedef struct {
    Evidence *evidence;
    const Trace *trace;
    const Progress *progress;
    uint64_t runs;
} EvidencePass;

static bool take_run(void *context, const Event *events, size_t count, Error *error) {
    EvidencePass *pass = context;
    if (!evidence_take_events(pass->evidence, events, count, error))
        return false;
    if (++pass->runs % RUNS_PER_RELEASE == 0)
        trace_release(pass->trace);
    return pass->runs % RUNS_PER_REPORT != 0 ||
           progress_step(pass->progress, "Reading calls", pass->evidence->position,
                         trace_info(pass->trace)->event_count, error);
}

bool evidence_read(Evidence *evidence, const Trace *trace, const Progress *progress, Error *error) {
    if (!evidence_begin(evidence, trace, 0, trace_info(trace)->message_count, error) ||
        !read_ahead_visit(trace, evidence->position, take_run,
                          &(EvidencePass){evidence, trace, progress}, error))
        return false;
    evidence_end(evidence);
    return true;
}
