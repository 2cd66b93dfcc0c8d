#include "formats/paje/receives.h"

#include "base/hints.h"
#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>

/* Searches end after this many sends, so that those which are never received cost little. */
enum { LONGEST_SEARCH = 1 << 14, LONGEST_SEARCH_FOR_BETTER = 1 << 8 };

bool receives_add_ranks(Receives *receives, size_t count, Error *error) {
    if (!ARRAY_RESERVE(receives->ranks, receives->rank_capacity, count, error))
        return false;
    while (receives->rank_count < count)
        receives->ranks[receives->rank_count++] = (Receiver){0};
    return true;
}

static inline bool has_tested_post(const Receiver *receiver) {
    return receiver->post_count > 0 &&
           receiver->posts[0].test_count < receiver->last_test.test_count;
}

/* Whether the rank has hidden receives: deferred ones, or ones that a test may have completed. */
static inline bool has_hidden_receives(const Receiver *receiver) {
    return receiver->deferred_count > 0 || has_tested_post(receiver);
}

static bool add_completion(Receiver *receiver, Error *error) {
    if (!ARRAY_RESERVE(receiver->completions, receiver->completion_capacity,
                       receiver->completion_count + 1, error))
        return false;
    receiver->completions[receiver->completion_count++] = receiver->last_test;
    return true;
}

bool receives_post(Receives *receives, Rank rank, Nanos time, Error *error) {
    Receiver *receiver = &receives->ranks[rank];
    if ((has_tested_post(receiver) && !add_completion(receiver, error)) ||
        !ARRAY_RESERVE(receiver->posts, receiver->post_capacity, receiver->post_count + 1, error))
        return false;
    receiver->posts[receiver->post_count++] = (TestedTime){time, receiver->last_test.test_count};
    return true;
}

void receives_end_posts(Receives *receives, Rank rank, size_t count) {
    Receiver *receiver = &receives->ranks[rank];
    receiver->post_count -= LESSER(count, receiver->post_count);
    if (receiver->post_count == 0)
        receiver->completion_count = 0;
}

void receives_end_test(Receives *receives, Rank rank, Nanos time) {
    TestedTime *test = &receives->ranks[rank].last_test;
    *test = (TestedTime){time, test->test_count + 1};
}

static bool fits(const OpenSend *send, SimgridReceive receive) {
    return (receive.source == RANK_NONE || receive.source == send->source) &&
           (receive.tag == SIMGRID_ANY_TAG || receive.tag == send->tag);
}

/* The oldest send that fits, or 0. With `only_choice`, 0 also if one on another channel fits. */
static uint32_t find_for_wildcard(const OpenSends *sends, Rank rank, SimgridReceive receive,
                                  bool only_choice) {
    uint32_t found = 0, at = open_sends_first(sends, SENDS_TO_RANK, rank);
    for (size_t steps = 0; at && sends->items[at].time <= receive.time;
         at = open_sends_next(sends, SENDS_TO_RANK, rank, at)) {
        const OpenSend *send = &sends->items[at];
        if (++steps > LONGEST_SEARCH)
            return 0;
        if (!fits(send, receive))
            continue;
        if (!only_choice)
            return at;
        if (!found)
            found = at;
        else if (send->source != sends->items[found].source || send->tag != sends->items[found].tag)
            return 0;
    }
    return found;
}

/* A send of that source whose destination was not known, or was presumed wrongly. */
NOT_INLINED uint32_t find_redirected(Receives *receives, Rank rank, SimgridReceive receive) {
    const OpenSends *sends = &receives->sends;
    uint32_t found = 0, at = open_sends_first(sends, SENDS_FROM_RANK, receive.source);
    for (size_t steps = 0; at && steps < LONGEST_SEARCH_FOR_BETTER;
         at = open_sends_next(sends, SENDS_FROM_RANK, receive.source, at), steps++) {
        if (!fits(&sends->items[at], receive) || sends->items[at].time > receive.time)
            continue;
        if (sends->items[at].written_actor == rank + 1)
            return at;
        found = found ? found : at;
    }
    receives->redirected_count += found > 0;
    return found;
}

/* Finds the send for a receive with a known source and tag. If the rank has hidden receives, which
 * are paired only at the end, this takes the newest send, so that the older ones remain for them.
 */
static inline uint32_t find_on_channel(const Receives *receives, Rank rank,
                                       SimgridReceive receive) {
    const OpenSend *items = receives->sends.items;
    uint32_t oldest = open_sends_on_channel(&receives->sends, receive.source, rank, receive.tag);
    if (oldest == 0 || !has_hidden_receives(&receives->ranks[rank]))
        return oldest;
    uint32_t newest = items[oldest].lists[SENDS_ON_CHANNEL].previous;
    return items[oldest].has_id || items[newest].has_id ? oldest : newest;
}

/* Takes the send at `position`, which may be 0. */
INLINED void pair(Receives *receives, Rank rank, SimgridReceive receive, uint32_t position,
                  Event *event) {
    *event = (Event){.time = receive.time,
                     .rank = rank,
                     .peer = receive.source,
                     .tag = receive.tag == SIMGRID_ANY_TAG ? -1 : receive.tag,
                     .kind = EVENT_RECV};
    if (position == 0)
        return;
    const OpenSend *send = open_sends_take(&receives->sends, position);
    event->peer = send->source;
    event->tag = send->tag;
    event->id = send->id;
    event->flags = send->has_id ? EVENT_HAS_ID : 0;
    event->bytes = has_hidden_receives(&receives->ranks[rank]) ? 0 : send->bytes;
}

/* No send has this communicator, so the merge cannot match the receive. */
static void keep_unmatched(Receives *receives, Event *event) {
    event->comm = COMM_UNKNOWN;
    receives->unsent_count++;
}

static bool defer(Receiver *receiver, SimgridReceive receive, Error *error) {
    if (!ARRAY_RESERVE(receiver->deferred, receiver->deferred_capacity,
                       receiver->deferred_count + 1, error))
        return false;
    receiver->deferred[receiver->deferred_count++] = receive;
    return true;
}

bool receives_deliver(Receives *receives, Thread *thread, Rank rank, SimgridReceive receive,
                      bool follows_send, Error *error) {
    uint32_t position;
    if (UNLIKELY(receive.source == RANK_NONE || receive.tag == SIMGRID_ANY_TAG)) {
        Receiver *receiver = &receives->ranks[rank];
        position =
            has_hidden_receives(receiver)
                ? 0
                : find_for_wildcard(&receives->sends, rank, receive, receiver->post_count > 0);
        if (position == 0)
            return defer(receiver, receive, error);
    } else {
        position = find_on_channel(receives, rank, receive);
        position = position ? position : find_redirected(receives, rank, receive);
    }
    Event event;
    pair(receives, rank, receive, position, &event);
    if (position == 0 && follows_send)
        keep_unmatched(receives, &event);
    return thread_deliver(thread, &event, error);
}

static bool deliver_deferred(Receives *receives, Rank rank, SimgridReceive receive, Error *error) {
    uint32_t position = find_for_wildcard(&receives->sends, rank, receive, false);
    if (position == 0 && receive.source != RANK_NONE)
        position = find_redirected(receives, rank, receive);
    Event event;
    pair(receives, rank, receive, position, &event);
    if (position == 0)
        keep_unmatched(receives, &event);
    return reader_add_event(receives->threads->reader, &event, 0, error);
}

/* The oldest send that a test at that time can have completed. The receives that one test completes
 * are as a rule from different ranks, so a source that is a step ahead gives way to the others. */
static uint32_t find_for_test(Receives *receives, Rank rank, Nanos time) {
    const OpenSends *sends = &receives->sends;
    uint32_t oldest = open_sends_first(sends, SENDS_TO_RANK, rank), at = oldest;
    if (oldest == 0 || sends->items[oldest].time > time)
        return 0;
    for (size_t steps = 0; at && sends->items[at].time <= time && steps < LONGEST_SEARCH_FOR_BETTER;
         at = open_sends_next(sends, SENDS_TO_RANK, rank, at), steps++) {
        Receiver *source = &receives->ranks[sends->items[at].source];
        if (source->last_batch != receives->batch) {
            source->last_batch = receives->batch;
            return at;
        }
    }
    return oldest;
}

/* Programs post a receive again when the one before is complete. So each post that follows a test
 * shows that the test completed an earlier one, and the rank's last test completes the rest. */
bool receives_finish(Receives *receives, Rank rank, bool is_stuck, Error *error) {
    Receiver *receiver = &receives->ranks[rank];
    size_t next_deferred = 0, next_post = 0;
    uint64_t batch_test = 0;
    for (size_t i = 0; next_post < receiver->post_count; i++) {
        bool is_last = i >= receiver->completion_count;
        if (is_last && is_stuck)
            break;
        TestedTime test = is_last ? receiver->last_test : receiver->completions[i];
        for (; next_deferred < receiver->deferred_count &&
               receiver->deferred[next_deferred].time <= test.time;
             next_deferred++)
            if (!deliver_deferred(receives, rank, receiver->deferred[next_deferred], error))
                return false;
        receives->batch += test.test_count != batch_test;
        batch_test = test.test_count;
        uint32_t position = receiver->posts[next_post].test_count < test.test_count
                                ? find_for_test(receives, rank, test.time)
                                : 0;
        if (position == 0 && is_last)
            break;
        if (position == 0)
            continue;
        Event event;
        pair(receives, rank, (SimgridReceive){.time = test.time}, position, &event);
        if (!reader_add_event(receives->threads->reader, &event, 0, error))
            return false;
        next_post++;
        receives->tested_count++;
    }
    for (; next_deferred < receiver->deferred_count; next_deferred++)
        if (!deliver_deferred(receives, rank, receiver->deferred[next_deferred], error))
            return false;
    receives_end_posts(receives, rank, next_post);
    return true;
}

void receives_free(Receives *receives) {
    for (size_t i = 0; i < receives->rank_count; i++) {
        free(receives->ranks[i].posts);
        free(receives->ranks[i].completions);
        free(receives->ranks[i].deferred);
    }
    free(receives->ranks);
    open_sends_free(&receives->sends);
}
