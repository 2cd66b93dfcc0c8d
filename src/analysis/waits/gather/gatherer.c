#include "analysis/waits/gather/gatherer.h"

#include "base/hints.h"
#include "base/memory.h"
#include "flight/post_counts.h"

/* In a trace with no waiting, a message that arrives as it is sent may end an interval at that
 * time, which its receive begins only later. */
static bool await_instant_arrival(WaitIntervals *intervals, const Event *send, Error *error) {
    if (intervals->has_waits || intervals->info->arrival_count == 0 ||
        send->time > intervals->stretch.to)
        return true;
    const Message *message = message_reader_get(intervals->reader, send->id, error);
    if (message && message->arrive <= message->send && message->receive != NANOS_NEVER)
        intervals->needed_until = GREATER(intervals->needed_until, message->receive);
    return message != NULL;
}

/* Finds a receive's post, and notes how that may depend on events before the window. The message is
 * NULL for a receive that was never sent. */
static void find_post(IntervalGatherer *self, const Event *event, MessageWaits *message) {
    WaitIntervals *intervals = self->intervals;
    RankPosts *posts = &self->posts.ranks[rank_number(event->rank, intervals->info->rank_count)];
    bool calls_unsure = wait_intervals_rank(intervals, event->rank)->calls_unsure;
    bool is_named = message && message->posted_plus_one > 0;
    bool may_be_named =
        message && !is_named && intervals->is_partial && (event->flags & EVENT_HAS_REQUEST);
    if ((calls_unsure || may_be_named) && (posts->earlier > 0 || posts->first < posts->count))
        posts->is_counted = false;
    FoundPost post = posts_take_receive(&self->posts, event, is_named);
    if (!message)
        return;
    bool may_be_start = !is_named && post.time == NANOS_NEVER && intervals->is_partial &&
                        intervals->facts->has_receive_starts;
    self->posted = post.time;
    message->received = true;
    message->post_unsure = may_be_start || may_be_named;
    message->unsure |= calls_unsure || (may_be_named && message->post_matters) ||
                       (may_be_start && !posts->is_counted && posts->first < posts->count);
}

/* The index has the number of each rank's open calls of MPI_Irecv at every so many events. */
static bool recount_posts(IntervalGatherer *self, Error *error) {
    uint32_t rank_count = self->intervals->info->rank_count;
    if (!self->post_counts &&
        !(self->post_counts = memory_new((size_t)rank_count + 1, sizeof *self->post_counts, error)))
        return false;
    Next next = post_counts_load(self->walk->index, self->recount_at, self->post_counts, error);
    for (uint32_t i = 0; next == NEXT_ITEM && i <= rank_count; i++)
        posts_recount(&self->posts.ranks[i], self->post_counts[i]);
    self->recount_at += post_counts_spacing(rank_count);
    return next != NEXT_FAILED;
}

void gatherer_begin(IntervalGatherer *self) {
    uint64_t spacing = post_counts_spacing(self->intervals->info->rank_count);
    if (self->intervals->is_partial)
        self->recount_at = (self->walk->scan.position + spacing - 1) / spacing * spacing;
}

/* For any event of a message, but its arrival. */
static bool note_message(IntervalGatherer *self, const Event *event, Error *error) {
    WaitIntervals *intervals = self->intervals;
    MessageWaits *message = wait_intervals_add_message(intervals, event, error);
    if (!message)
        return false;
    if (event->kind == EVENT_SEND) {
        message->source = event->rank;
        message->has_request = event->flags & EVENT_HAS_REQUEST;
        message->unsure |= wait_intervals_rank(intervals, event->rank)->calls_unsure;
        if (!await_instant_arrival(intervals, event, error))
            return false;
    } else if (event->kind == EVENT_RECV) {
        find_post(self, event, message);
    }
    if (UNLIKELY(message->unsure)) {
        wait_intervals_doubt(intervals, event->rank, event->time);
        wait_intervals_doubt(intervals, message->source, event->time);
    }
    return true;
}

/* Doubts about a rank end once time has passed while it was in no call. */
static void review_doubts(IntervalGatherer *self, RankWaits *note, const Event *event) {
    const WalkRank *state = walk_rank(self->walk, event->rank);
    WaitIntervals *intervals = self->intervals;
    if (event->time <= state->latest || activity_blocks(state->activity) ||
        (note->calls_unsure && note->may_be_in_call)) {
        intervals->unsure_until = GREATER(intervals->unsure_until, event->time);
        return;
    }
    note->unsure = note->calls_unsure = false;
    if (note->probes_unsure == NANOS_NEVER)
        note->probes_unsure = state->latest;
    if (note->named_probes_unsure == NANOS_NEVER)
        note->named_probes_unsure = state->latest;
}

bool gatherer_note_event(IntervalGatherer *self, const Event *event, Error *error) {
    RankWaits *note = wait_intervals_rank(self->intervals, event->rank);
    if (UNLIKELY(self->walk->scan.position - 1 == self->recount_at) && self->recount_at > 0 &&
        !recount_posts(self, error))
        return false;
    self->intervals->last_rank = event->rank;
    if (walk_rank(self->walk, event->rank)->activity == ACTIVITY_NONE)
        note->first = event->time;
    if (UNLIKELY(note->unsure))
        review_doubts(self, note, event);
    if (event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE) {
        if (walk_is_call(self->walk, event->name) || event->name == NAME_NONE)
            note->may_be_in_call = event->kind == EVENT_ENTER;
    }
    bool is_of_message = event->kind <= EVENT_SENT && event->kind != EVENT_ARRIVE &&
                         event->id < self->intervals->info->message_count;
    if (event->kind != EVENT_RECV) {
        if (!posts_take(&self->posts, event, error))
            return false;
    } else if (!is_of_message) {
        find_post(self, event, NULL);
    }
    return !is_of_message || note_message(self, event, error);
}
