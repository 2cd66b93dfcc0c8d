#include "analysis/waits/gather/collective_instances.h"

#include "base/minmax.h"
#include "model/collectives/collective_matcher.h"

/* For non-blocking collectives that are known only as regions, and are taken to be of all ranks.
 * That holds only if all ranks start equally many; otherwise nobody is blamed. */
#define COMM_ASSUMED (UINT32_MAX - 1)

/* A wait is matched against so many of its rank's latest starts. */
enum { MOST_STARTS_SEARCHED = 32 };

/* One rank's start of a non-blocking collective. */
typedef struct {
    Nanos time;
    uint64_t previous; /* the rank's start before it, from 1 */
    uint64_t instance; /* from 1; 0 while only its region is known */
    Rank rank;
    NameId name;
    bool has_request;
} CollectiveStart;

static CollectiveStart *start_at(const WaitIntervals *intervals, uint64_t number) {
    return number ? (CollectiveStart *)intervals->starts.bytes + (number - 1) : NULL;
}

static bool add_instance(WaitIntervals *intervals, const Event *event, uint64_t ordinal,
                         Error *error) {
    const TraceInfo *info = intervals->info;
    CollectiveTiming instance = {
        .root_entry = NANOS_NEVER,
        .comm = event->comm,
        .ordinal = ordinal,
        .size = collective_member_count(info, event->comm),
        .root = RANK_NONE,
        .absent = RANK_NONE,
    };
    instance.kind = (uint8_t)call_operation(span_of(names_text(info->names, event->name)),
                                            &instance.nonblocking);
    if (instance.size == 0 && event->comm == COMM_ASSUMED)
        instance.size = info->rank_count;
    instance.is_partial =
        instance.size > 0 &&
        ordinal < collective_counts_get(&intervals->earlier_calls, event->comm, RANK_NONE);
    return scratch_append(&intervals->instances, &instance, sizeof instance, error);
}

static uint64_t member_key(uint32_t comm, Rank rank) {
    return (uint64_t)comm << 32 | (uint32_t)rank;
}

bool instances_has_entered(const WaitIntervals *intervals, const CollectiveTiming *instance,
                           Rank rank) {
    const uint64_t *calls = map_find(&intervals->ordinals, member_key(instance->comm, rank));
    return instance->ordinal <
           (calls ? *calls
                  : collective_counts_get(&intervals->earlier_calls, instance->comm, rank));
}

static bool join_instance(WaitIntervals *intervals, const Event *event, uint64_t *joined,
                          Error *error) {
    uint64_t *calls = map_insert(&intervals->ordinals, member_key(event->comm, event->rank), error);
    if (!calls)
        return false;
    if (*calls == 0)
        *calls = collective_counts_get(&intervals->earlier_calls, event->comm, event->rank);
    uint64_t ordinal = (*calls)++, key = collective_instance_key(event->comm, (uint32_t)ordinal);
    uint64_t *number = map_insert(&intervals->open_instances, key, error);
    if (!number || (*number == 0 && !add_instance(intervals, event, ordinal, error)))
        return false;
    if (*number == 0)
        *number = intervals->instances.size / sizeof(CollectiveTiming);
    *joined = *number;
    CollectiveTiming *instance = wait_intervals_instance(intervals, *joined);
    if (instance->is_partial)
        wait_intervals_doubt(intervals, event->rank, event->time);
    instance->last = event->rank;
    instance->last_entry = event->time;
    if (event->peer == event->rank) {
        instance->root = event->rank;
        instance->root_entry = event->time;
    }
    if (++instance->entered >= instance->size)
        map_remove(&intervals->open_instances, key, NULL);
    return true;
}

bool instances_take_start(WaitIntervals *intervals, const Event *enter, Error *error) {
    RankWaits *note = wait_intervals_rank(intervals, enter->rank);
    CollectiveStart start = {enter->time, note->last_start, 0, enter->rank, enter->name};
    note->last_start = intervals->starts.size / sizeof start + 1;
    return scratch_append(&intervals->starts, &start, sizeof start, error);
}

bool instances_take_state(WaitIntervals *intervals, const Event *state, WaitInterval *interval,
                          Error *error) {
    if (!join_instance(intervals, state, &interval->instance, error))
        return false;
    const WaitFacts *facts = intervals->facts;
    if (!(facts->has_requests
              ? facts->names[state->name].nonblocking
              : wait_intervals_instance(intervals, interval->instance)->nonblocking))
        return true;
    const RankWaits *note = wait_intervals_rank(intervals, state->rank);
    const CollectiveStart *region = start_at(intervals, note->last_start);
    if ((!region || region->instance != 0) && !instances_take_start(intervals, state, error))
        return false;
    start_at(intervals, note->last_start)->instance = interval->instance;
    return true;
}

static uint64_t request_key(const WaitIntervals *intervals, const Event *event) {
    return event->request * intervals->info->rank_count + (uint32_t)event->rank;
}

bool instances_take_request(WaitIntervals *intervals, const Event *post,
                            const WaitInterval *interval, Error *error) {
    CollectiveStart *start =
        start_at(intervals, wait_intervals_rank(intervals, post->rank)->last_start);
    if (!start || start->instance != interval->instance || !(post->flags & EVENT_HAS_REQUEST))
        return true;
    start->has_request = true;
    return map_put(&intervals->requests, request_key(intervals, post), interval->instance, error);
}

typedef struct {
    bool known; /* the trace shows when all whom the rank needed had entered */
    Rank rank;
    Nanos entry;
} LastNeeded;

static LastNeeded last_needed(const WaitIntervals *intervals, uint64_t number,
                              const WaitInterval *interval) {
    const CollectiveTiming *instance = wait_intervals_instance(intervals, number);
    CollectiveKind kind = (CollectiveKind)instance->kind;
    bool has_root = instance->root != RANK_NONE;
    LastNeeded nobody = {true, interval->rank, interval->from};
    if ((instance->nonblocking && interval->activity == ACTIVITY_COLLECTIVE) ||
        (instance->comm == COMM_ASSUMED && intervals->starts_differ))
        return nobody;
    if (has_root && (kind == COLLECTIVE_BROADCAST || kind == COLLECTIVE_SCATTER))
        return (LastNeeded){true, instance->root, instance->root_entry};
    if (has_root && (kind == COLLECTIVE_REDUCE || kind == COLLECTIVE_GATHER) &&
        instance->root != interval->rank)
        return nobody;
    return (LastNeeded){instance->entered == instance->size, instance->last, instance->last_entry};
}

/* Of the operations that a wait completes, it keeps the one that was ready last, by `until`. */
static void offer_instance(const WaitIntervals *intervals, WaitInterval *interval, uint64_t number,
                           Nanos until) {
    if (interval->instance == 0) {
        interval->instance = number;
        return;
    }
    LastNeeded held = last_needed(intervals, interval->instance, interval);
    LastNeeded offered = last_needed(intervals, number, interval);
    if (offered.known && offered.entry <= until &&
        (!held.known || held.entry > until || offered.entry > held.entry))
        interval->instance = number;
}

bool instances_take_completion(WaitIntervals *intervals, const Event *sent,
                               WaitInterval *interval) {
    uint64_t number;
    if (sent->rank < 0 || !(sent->flags & EVENT_HAS_REQUEST))
        return false;
    if (!map_remove(&intervals->requests, request_key(intervals, sent), &number)) {
        if (intervals->is_partial && intervals->facts->has_nonblocking)
            wait_intervals_doubt_calls(intervals, sent->rank, sent->time);
        return false;
    }
    if (wait_intervals_instance(intervals, number)->is_partial)
        wait_intervals_doubt(intervals, sent->rank, sent->time);
    if (interval && interval->activity == ACTIVITY_WAIT)
        offer_instance(intervals, interval, number, sent->time);
    return true;
}

static bool join_assumed_instances(WaitIntervals *intervals, size_t count, Error *error) {
    for (uint64_t i = 1; i <= count; i++) {
        CollectiveStart *start = start_at(intervals, i);
        Event entry = {start->time, .rank = start->rank, .peer = RANK_NONE, .comm = COMM_ASSUMED,
                       .name = start->name};
        wait_intervals_rank(intervals, start->rank)->last_start = 0;
        if (start->instance == 0 && !intervals->facts->has_requests &&
            !join_instance(intervals, &entry, &start->instance, error))
            return false;
    }
    MapEntry open;
    for (size_t position = 0; map_next(&intervals->open_instances, &position, &open);)
        intervals->starts_differ |= open.key >> 32 == COMM_ASSUMED;
    return true;
}

/* A call that completes no message completes the rank's oldest open collective, or all of them. It
 * is explained by any of them whose last member came meanwhile, since the order may be another. */
static void infer_wait(const WaitIntervals *intervals, WaitInterval *interval, RankWaits *note) {
    const CollectiveStart *start = start_at(intervals, note->last_start);
    if (interval->endless && start && start->instance &&
        !last_needed(intervals, start->instance, interval).known)
        interval->instance = start->instance;
    if (note->open_starts == 0 || wait_interval_has_ending(interval) || interval->in_doubt ||
        !call_completes_requests((CallKind)interval->call))
        return;
    for (uint32_t i = 0; start && i < LESSER(note->open_starts, MOST_STARTS_SEARCHED); i++) {
        offer_instance(intervals, interval, start->instance, interval->to);
        start = start_at(intervals, start->previous);
    }
    if (interval->call != CALL_IS_TEST ||
        last_needed(intervals, interval->instance, interval).entry <= interval->to)
        note->open_starts = interval->call == CALL_IS_WAIT_MANY ? 0 : note->open_starts - 1;
}

bool instances_know_last_start(const WaitIntervals *intervals, const WaitInterval *interval) {
    const CollectiveStart *start =
        start_at(intervals, wait_intervals_rank(intervals, interval->rank)->last_start);
    while (start && start->time > interval->from)
        start = start_at(intervals, start->previous);
    return !intervals->facts->has_nonblocking ||
           (start && start->instance &&
            !wait_intervals_instance(intervals, start->instance)->is_partial);
}

bool instances_infer_waits(WaitIntervals *intervals, Error *error) {
    size_t count = intervals->starts.size / sizeof(CollectiveStart);
    if (!join_assumed_instances(intervals, count, error))
        return false;
    uint64_t next = 1;
    for (uint64_t i = 1; count > 0 && i <= wait_intervals_count(intervals); i++) {
        WaitInterval *interval = wait_intervals_get(intervals, i);
        if (interval->activity != ACTIVITY_WAIT)
            continue;
        for (; next <= count && start_at(intervals, next)->time <= interval->from; next++) {
            RankWaits *note = wait_intervals_rank(intervals, start_at(intervals, next)->rank);
            note->last_start = next;
            note->open_starts +=
                !intervals->facts->has_requests && !start_at(intervals, next)->has_request;
        }
        infer_wait(intervals, interval, wait_intervals_rank(intervals, interval->rank));
    }
    return true;
}

/* Where the members are unknown, what the call received stands. */
void instances_explain(const WaitIntervals *intervals, WaitInterval *interval) {
    LastNeeded last = last_needed(intervals, interval->instance, interval);
    /* A rank that left before another entered did not wait for it, unless it was polling. */
    bool waited = last.entry > interval->from && last.entry <= interval->to;
    bool polled = interval->call == CALL_IS_TEST && last.entry > interval->to;
    bool by_messages = interval->activity == ACTIVITY_WAIT && interval->message != MESSAGE_NONE &&
                       (!waited || last.entry <= interval->ready);
    if (!last.known || by_messages)
        return;
    interval->follows = waited;
    interval->receiving = false;
    interval->message = MESSAGE_NONE;
    interval->lateness = WAIT_LATE_MEMBER;
    interval->cause = last.rank;
    interval->ready = waited ? last.entry : polled ? interval->to : interval->from;
    interval->done = interval->endless ? interval->ready : interval->to;
}
