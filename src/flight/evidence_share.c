/* Reads the evidence of a finished trace a share at a time, as a chain; see base/group/chain.h. The
 * state between two shares is the ranks' open calls and the messages that are still to be received.
 * What a share shows about the messages of others goes to their holders at the end. */
#include "base/group/chain.h"
#include "base/memory.h"
#include "flight/evidence.h"
#include "flight/evidence_parts.h"
#include "flight/post_counts.h"
#include "trace/call_kind.h"

#include <stdlib.h>
#include <string.h>

/* A saved state is the number of messages, each of them, and then for each rank that is not idle a
 * SavedCalls and its unnamed posts. These have no padding, so equal ones are equal bytes. */
typedef struct {
    MessageId id;
    Nanos posted, sent;
    uint64_t flags;
} SavedMessage;

typedef struct {
    uint64_t post_count;
    Nanos from, latest_sent;
    MessageId message, outside_send;
    uint32_t rank, sends, completions, receives;
    uint16_t traits;
    uint8_t activity, completion_blocked;
    uint32_t flags; /* SAVED_ flags */
} SavedCalls;

enum {
    SAVED_IN_CALL = 1 << 0,
    SAVED_HAS_REQUEST = 1 << 1,
    SAVED_HAS_UNMATCHED = 1 << 2,
    SAVED_HAS_OUTSIDE_SEND = 1 << 3,
    SAVED_HAS_UNTRACKED = 1 << 4,
    SAVED_LAST_POST_IS_NAMED = 1 << 5,
};

typedef struct {
    const TraceShare *share;
    Evidence *evidence;
    EventRunVisitor visit; /* NULL once it has seen the events */
    void *context;
} ShareEvidence;

static ForeignMessage *foreign_messages(const Evidence *self, size_t *count) {
    *count = self->foreign.size / sizeof(ForeignMessage);
    return self->foreign.bytes;
}

/* Only the post and the completion affect how later events are read. */
static bool save_message(MessageId id, const MessageRecord *record, Scratch *out, Error *error) {
    SavedMessage saved = {id, record->posted, record->sent,
                          record->flags & (EVIDENCE_POSTED | EVIDENCE_SENT)};
    return scratch_append(out, &saved, sizeof saved, error);
}

static int compare_saved_messages(const void *one, const void *other) {
    return COMPARED(((const SavedMessage *)one)->id, ((const SavedMessage *)other)->id);
}

static bool save_own_messages(Evidence *self, Nanos time, Scratch *out, Error *error) {
    enum { RECORDS_PER_RELEASE = 1 << 17 };
    for (MessageId id = self->first; evidence_owns(self, id); id++) {
        const MessageRecord *record = record_of(self, id);
        if (id % RECORDS_PER_RELEASE == 0)
            scratch_release(&self->records);
        if (record->flags & EVIDENCE_RECEIVED)
            continue;
        const Message *message = message_reader_get(self->messages, id, error);
        if (!message || (message->receive > time && message->receive != NANOS_NEVER &&
                         !save_message(id, record, out, error)))
            return false;
    }
    return true;
}

/* `out` is empty. */
static bool save_messages(Evidence *self, Nanos time, Scratch *out, Error *error) {
    size_t count = 0;
    bool ok = scratch_append(out, &count, sizeof count, error) &&
              save_own_messages(self, time, out, error);
    const ForeignMessage *foreign = foreign_messages(self, &count);
    for (size_t i = 0; ok && i < count; i++)
        ok = !(foreign[i].flags & FOREIGN_OPEN) ||
             save_message(foreign[i].id, &foreign[i].record, out, error);
    if (!ok)
        return false;
    count = *(size_t *)out->bytes = (out->size - sizeof count) / sizeof(SavedMessage);
    qsort((size_t *)out->bytes + 1, count, sizeof(SavedMessage), compare_saved_messages);
    return true;
}

static bool any_call_completes_many(const Evidence *self) {
    for (size_t name = 0; name < self->name_count; name++)
        if (self->traits[name] & CALL_TRAIT_COMPLETES_MANY)
            return true;
    return false;
}

/* It leaves out all that cannot matter any more, so that a guess is right more often. */
static SavedCalls calls_to_save(const RankCalls *rank, bool untracked_matters) {
    const RankCall *call = &rank->open;
    SavedCalls saved = {rank->post_count - rank->first_post};
    saved.flags = (rank->has_untracked && untracked_matters ? SAVED_HAS_UNTRACKED : 0U) |
                  (rank->last_post_is_named && saved.post_count ? SAVED_LAST_POST_IS_NAMED : 0U);
    if (!call->exists)
        return saved;
    bool has_outside_send = rank->outside_time == call->from + 1;
    saved.from = call->from;
    saved.latest_sent = call->latest_sent;
    saved.message = call->message;
    saved.outside_send = has_outside_send ? rank->outside_send : 0;
    saved.sends = call->sends;
    saved.completions = call->completions;
    saved.receives = call->receives;
    saved.traits = call->traits;
    saved.activity = call->activity;
    saved.completion_blocked = call->completion_blocked;
    saved.flags |= SAVED_IN_CALL | (call->has_request ? SAVED_HAS_REQUEST : 0U) |
                   (call->has_unmatched ? SAVED_HAS_UNMATCHED : 0U) |
                   (has_outside_send ? SAVED_HAS_OUTSIDE_SEND : 0U);
    return saved;
}

static bool save_state(Evidence *self, Nanos time, Scratch *out, Error *error) {
    evidence_classify_ended(self);
    bool untracked_matters = any_call_completes_many(self),
         ok = save_messages(self, time, out, error);
    for (uint32_t number = 0; ok && number <= self->rank_count; number++) {
        const RankCalls *rank = &self->ranks[number];
        SavedCalls saved = calls_to_save(rank, untracked_matters);
        saved.rank = number;
        if (saved.flags || saved.post_count)
            ok = scratch_append(out, &saved, sizeof saved, error) &&
                 (!saved.post_count || scratch_append(out, rank->unnamed_posts + rank->first_post,
                                                      saved.post_count * sizeof(Nanos), error));
    }
    return ok;
}

static bool load_message(Evidence *self, const SavedMessage *saved, Error *error) {
    if (!evidence_owns(self, saved->id)) {
        ForeignMessage *foreign = evidence_add_foreign(self, saved->id, error);
        if (!foreign)
            return false;
        foreign->flags = FOREIGN_OPEN;
    }
    *record_of(self, saved->id) =
        (MessageRecord){saved->posted, saved->sent, (uint16_t)saved->flags};
    return true;
}

static bool load_calls(Evidence *self, Parcel *state, Error *error) {
    SavedCalls saved;
    parcel_take(state, &saved, sizeof saved);
    RankCalls *rank = &self->ranks[saved.rank];
    rank->open = (RankCall){.from = saved.from,
                            .message = saved.message,
                            .latest_sent = saved.latest_sent,
                            .sends = saved.sends,
                            .completions = saved.completions,
                            .receives = saved.receives,
                            .traits = saved.traits,
                            .activity = saved.activity,
                            .exists = saved.flags & SAVED_IN_CALL,
                            .completion_blocked = saved.completion_blocked,
                            .has_request = saved.flags & SAVED_HAS_REQUEST,
                            .has_unmatched = saved.flags & SAVED_HAS_UNMATCHED};
    rank->outside_send = saved.outside_send;
    rank->outside_time = saved.flags & SAVED_HAS_OUTSIDE_SEND ? saved.from + 1 : 0;
    rank->has_untracked = saved.flags & SAVED_HAS_UNTRACKED;
    rank->last_post_is_named = saved.flags & SAVED_LAST_POST_IS_NAMED;
    if (saved.post_count > 0 &&
        !ARRAY_RESERVE(rank->unnamed_posts, rank->post_capacity, saved.post_count, error))
        return false;
    rank->post_count = saved.post_count;
    parcel_take(state, rank->unnamed_posts, saved.post_count * sizeof(Nanos));
    bool has_message = saved.sends || saved.completions || saved.receives;
    return (!has_message || evidence_owns(self, saved.message) ||
            evidence_add_foreign(self, saved.message, error)) &&
           (!rank->outside_time || evidence_add_foreign(self, saved.outside_send, error));
}

static bool load_state(Evidence *self, Parcel state, Error *error) {
    size_t count;
    SavedMessage saved;
    for (parcel_take(&state, &count, sizeof count); count > 0; count--) {
        parcel_take(&state, &saved, sizeof saved);
        if (!load_message(self, &saved, error))
            return false;
    }
    while (state.size > 0)
        if (!load_calls(self, &state, error))
            return false;
    return true;
}

/* Replaces the evidence by an empty one for the share's messages from `first` on. */
static bool renew(ShareEvidence *self, MessageId first, Error *error) {
    const TraceShare *share = self->share;
    evidence_free(self->evidence);
    if (!(self->evidence = evidence_new(trace_info(share->trace)->rank_count, error)))
        return false;
    self->evidence->records.heap_limit = self->evidence->post_counts.heap_limit =
        SCRATCH_HEAP_LIMIT / share->holders;
    return evidence_begin(self->evidence, share->trace, first,
                          trace_share_end(share).message - first, error);
}

static bool take_run(void *context, const Event *events, size_t count, Error *error) {
    const ShareEvidence *self = context;
    return post_counts_take_events(self->evidence, events, count, error) &&
           (!self->visit || self->visit(self->context, events, count, error));
}

/* Most of the state is about the latest calls, so the end of the share read alone gives it. */
static bool guess_end(const TraceShare *share, Scratch *guess, Error *error) {
    TraceCut start = trace_share_start(share), end = trace_share_end(share);
    uint64_t events = trace_share_warm_up(share, end.event - start.event);
    uint64_t messages = 2 * trace_share_warm_up(share, (end.message - start.message) / 2);
    ShareEvidence warm_up = {share};
    bool ok =
        renew(&warm_up, end.message - messages, error) &&
        trace_share_visit(share, end.event - events, end.event, NULL, take_run, &warm_up, error) &&
        save_state(warm_up.evidence, end.time, guess, error);
    evidence_free(warm_up.evidence);
    return ok;
}

static bool read_share(void *context, Parcel state, Scratch *state_after, Error *error) {
    ShareEvidence *self = context;
    TraceCut start = trace_share_start(self->share), end = trace_share_end(self->share);
    if (!renew(self, start.message, error))
        return false;
    self->evidence->position = start.event;
    if ((state.size > 0 && !load_state(self->evidence, state, error)) ||
        !trace_share_visit(self->share, start.event, end.event, "Reading calls", take_run, self,
                           error))
        return false;
    self->visit = NULL;
    if (state_after)
        return save_state(self->evidence, end.time, state_after, error);
    evidence_end(self->evidence);
    return true;
}

/* A later share's facts replace an earlier one's. */
static void add_facts(MessageRecord *record, const MessageRecord *facts) {
    record->posted = facts->flags & EVIDENCE_POSTED ? facts->posted : record->posted;
    record->sent = facts->flags & EVIDENCE_SENT ? facts->sent : record->sent;
    record->flags |= facts->flags;
}

static bool judge_calls(const Evidence *self, const ForeignMessage *foreign, Error *error) {
    MessageRecord *record = record_of(self, foreign->id);
    const Message *message = message_reader_get(self->messages, foreign->id, error);
    if (!message)
        return false;
    if (foreign->flags & FOREIGN_RECEIVED)
        note_awaited(record, message, foreign->receiving_from, foreign->received);
    if ((foreign->flags & FOREIGN_COMPLETED) &&
        was_blocked(message->send, foreign->completing_from, record->sent, message->bytes))
        record->flags |= EVIDENCE_SENDER_BLOCKED;
    return true;
}

/* The post of a later message that is still open has already reached its holder, in the state. */
static bool return_facts(const TraceShare *share, const Evidence *self, Error *error) {
    Mailbox mailbox;
    size_t count;
    const ForeignMessage *foreign = foreign_messages(self, &count);
    bool ok = mailbox_init(&mailbox, share->group, error);
    for (size_t i = 0; ok && i < count; i++)
        if (foreign[i].id < self->first || !(foreign[i].flags & FOREIGN_OPEN))
            ok = scratch_append(&mailbox.out[trace_share_holder_of(share, foreign[i].id)],
                                &foreign[i], sizeof *foreign, error);
    ok = ok && mailbox_exchange(&mailbox, error);
    for (uint32_t other = 0; ok && other < share->holders; other++) {
        foreign = mailbox.in[other].bytes;
        for (size_t i = 0; ok && i < mailbox.in[other].size / sizeof *foreign; i++) {
            add_facts(record_of(self, foreign[i].id), &foreign[i].record);
            ok = judge_calls(self, &foreign[i], error);
        }
    }
    mailbox_free(&mailbox);
    return ok;
}

static void add_bits(void *bits, const void *others) {
    *(unsigned *)bits |= *(const unsigned *)others;
}

Evidence *evidence_of_share(const TraceShare *share, EventRunVisitor visit, void *context,
                            Error *error) {
    ShareEvidence self = {share, NULL, visit, context};
    Scratch guess = {0};
    bool ok = (!trace_share_is_followed(share) || guess_end(share, &guess, error)) &&
              chain_run(share->group, share->holders, &guess, read_share, &self, error) &&
              (self.evidence || renew(&self, trace_share_start(share).message, error)) &&
              return_facts(share, self.evidence, error) &&
              group_reduce(share->group, &self.evidence->activities, 1, sizeof(unsigned), add_bits,
                           error);
    scratch_free(&guess);
    if (ok)
        return self.evidence;
    evidence_free(self.evidence);
    return NULL;
}
