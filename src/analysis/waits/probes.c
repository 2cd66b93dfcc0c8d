#include "analysis/waits/probes.h"

#include "base/minmax.h"

/* Polls this close together are a loop that does nothing else. */
enum { POLL_GAP_NANOS = 50000 };

typedef struct {
    uint64_t stint;
    uint64_t next; /* the next newer entry or, of the newest, the oldest */
} QueuedProbe;

static QueuedProbe *entry_at(const Probes *probes, uint64_t number) {
    return (QueuedProbe *)probes->entries.bytes + (number - 1);
}

static uint64_t queue_key(Rank rank, Rank peer) {
    return (uint64_t)(uint32_t)rank << 32 | (uint32_t)peer;
}

bool probes_add(Probes *probes, const WaitIntervals *stints, Rank rank, Error *error) {
    const RankNote *note = wait_intervals_rank(stints, rank);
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

/* The number of the oldest probe's stint, which leaves the queue; 0 if there is none. */
static uint64_t take_oldest(Probes *probes, uint64_t key) {
    const uint64_t *newest = map_find(&probes->queues, key);
    if (!newest)
        return 0;
    QueuedProbe *last = entry_at(probes, *newest), *oldest = entry_at(probes, last->next);
    if (oldest == last)
        map_remove(&probes->queues, key, NULL);
    last->next = oldest->next;
    return oldest->stint;
}

/* Gives the message to the polls that went before it, and to the first blocking probe that can have
 * found it. Returns whether any did. */
static bool resolve_queue(Probes *probes, const WaitIntervals *stints, uint64_t key,
                          const Message *message, Nanos now) {
    const RankNote *note = wait_intervals_rank(stints, message->destination);
    bool accepted = model_accepts(stints->model, message), any = false;
    const WaitInterval *failed = NULL; /* the latest poll that ended before the send */
    for (uint64_t number; (number = take_oldest(probes, key));) {
        WaitInterval *stint = wait_intervals_get(stints, number);
        Nanos end = note->in_stint && note->last == number ? now : stint->to;
        bool found = message->send <= end, polls = stint->call == CALL_IS_POLL;
        if (!found && !polls)
            continue;
        any = true;
        if (accepted && !wait_interval_has_ending(stint)) {
            bool in_loop = failed && stint->from - failed->to <= POLL_GAP_NANOS;
            stint->message = message->id;
            stint->cause = message->source;
            stint->ready = LESSER(message->send, end);
            stint->done = CLAMPED(message->arrive, GREATER(stint->from, stint->ready), end);
            stint->follows = found && (message->send >= stint->from || in_loop);
        }
        failed = found ? NULL : stint;
        if (!polls)
            break;
    }
    return any;
}

void probes_resolve(Probes *probes, const WaitIntervals *stints, const Message *message,
                    Nanos now) {
    Rank rank = message->destination;
    if (!resolve_queue(probes, stints, queue_key(rank, message->source), message, now))
        resolve_queue(probes, stints, queue_key(rank, RANK_NONE), message, now);
}

void probes_free(Probes *probes) {
    scratch_free(&probes->entries);
    map_free(&probes->queues);
}
