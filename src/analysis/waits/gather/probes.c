#include "analysis/waits/gather/probes.h"

#include "base/minmax.h"

typedef struct {
    uint64_t interval;
    uint64_t next; /* the next newer entry or, of the newest, the oldest */
} QueuedProbe;

static QueuedProbe *entry_at(const Probes *probes, uint64_t number) {
    return (QueuedProbe *)probes->entries.bytes + (number - 1);
}

static uint64_t queue_key(Rank rank, Rank peer) {
    return (uint64_t)(uint32_t)rank << 32 | (uint32_t)peer;
}

bool probes_add(Probes *probes, WaitIntervals *intervals, Rank rank, Nanos now, Error *error) {
    const RankWaits *note = wait_intervals_rank(intervals, rank);
    WaitInterval *interval = wait_intervals_get(intervals, note->last);
    interval->queued = true;
    if (intervals->is_partial && intervals->facts->has_polls &&
        interval->from - POLL_GAP_NANOS <= note->probes_unsure)
        wait_intervals_doubt(intervals, rank, now);
    uint64_t number = probes->entries.size / sizeof(QueuedProbe) + 1;
    uint64_t *newest = map_insert(&probes->queues, queue_key(rank, note->awaited), error);
    if (!newest)
        return false;
    QueuedProbe entry = {note->last, *newest ? entry_at(probes, *newest)->next : number};
    if (!scratch_append(&probes->entries, &entry, sizeof entry, error))
        return false;
    if (*newest)
        entry_at(probes, *newest)->next = number;
    *newest = number;
    return true;
}

/* Removes the oldest probe from the queue. Returns the number of its interval, or 0. */
static uint64_t take_oldest(Probes *probes, uint64_t key) {
    const uint64_t *newest = map_find(&probes->queues, key);
    if (!newest)
        return 0;
    QueuedProbe *last = entry_at(probes, *newest), *oldest = entry_at(probes, last->next);
    if (oldest == last)
        map_remove(&probes->queues, key, NULL);
    last->next = oldest->next;
    return oldest->interval;
}

/* Gives the message to the polls that went before it, and to the first blocking probe that can have
 * found it. Returns whether any did. */
static bool resolve_queue(Probes *probes, const WaitIntervals *intervals, uint64_t key,
                          const Message *message, Nanos now) {
    const RankWaits *note = wait_intervals_rank(intervals, message->destination);
    bool accepted = model_accepts(intervals->model, message), any = false;
    const WaitInterval *failed = NULL; /* the latest poll that ended before the send */
    for (uint64_t number; (number = take_oldest(probes, key));) {
        WaitInterval *interval = wait_intervals_get(intervals, number);
        interval->queued = false;
        Nanos end = note->in_interval && note->last == number ? now : interval->to;
        bool found = message->send <= end, polls = interval->call == CALL_IS_POLL;
        if (!found && !polls)
            continue;
        any = true;
        if (accepted && !wait_interval_has_ending(interval)) {
            bool in_loop = failed && interval->from - failed->to <= POLL_GAP_NANOS;
            interval->message = message->id;
            interval->cause = message->source;
            interval->ready = LESSER(message->send, end);
            interval->done =
                CLAMPED(message->arrive, GREATER(interval->from, interval->ready), end);
            interval->follows = found && (message->send >= interval->from || in_loop);
        }
        failed = found ? NULL : interval;
        if (!polls)
            break;
    }
    return any;
}

void probes_doubt(const Probes *probes, WaitIntervals *intervals, const Message *message,
                  Nanos now) {
    Rank rank = message->destination;
    if (!map_find(&probes->queues, queue_key(rank, message->source)) &&
        !map_find(&probes->queues, queue_key(rank, RANK_NONE)))
        return;
    wait_intervals_doubt_calls(intervals, rank, now);
    wait_intervals_rank(intervals, rank)->named_probes_unsure = NANOS_NEVER;
}

/* Probes from before the window may head the queues. A blocking one may take the message, and any
 * that names its source keeps it from the probes that name none. */
static bool allow_for_earlier(Probes *probes, WaitIntervals *intervals, const Message *message,
                              Nanos now, Error *error) {
    Rank rank = message->destination;
    const RankWaits *note = wait_intervals_rank(intervals, rank);
    uint64_t key = queue_key(rank, message->source);
    if (intervals->facts->has_probes && message->send <= note->probes_unsure) {
        probes_doubt(probes, intervals, message, now);
        return true;
    }
    uint64_t *emptied = map_insert(&probes->emptied, key, error);
    if (!emptied)
        return false;
    if ((Nanos)*emptied - 1 <= note->named_probes_unsure &&
        map_find(&probes->queues, queue_key(rank, RANK_NONE)))
        wait_intervals_doubt_calls(intervals, rank, now);
    if (!wait_intervals_message(intervals, message->id)->post_unsure)
        *emptied = (uint64_t)now + 1;
    return true;
}

bool probes_resolve(Probes *probes, WaitIntervals *intervals, const Message *message, Nanos now,
                    Error *error) {
    Rank rank = message->destination;
    if (intervals->is_partial && !allow_for_earlier(probes, intervals, message, now, error))
        return false;
    if (!resolve_queue(probes, intervals, queue_key(rank, message->source), message, now))
        resolve_queue(probes, intervals, queue_key(rank, RANK_NONE), message, now);
    return true;
}

void probes_free(Probes *probes) {
    scratch_free(&probes->entries);
    map_free(&probes->queues);
    map_free(&probes->emptied);
}
