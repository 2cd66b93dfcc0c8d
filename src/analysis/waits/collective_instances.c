#include "analysis/waits/collective_instances.h"

#include "base/minmax.h"
#include "model/collective_matcher.h"

/* For non-blocking collectives that are known only as regions, and are taken to be of all ranks. */
#define COMM_ASSUMED (UINT32_MAX - 1)

/* A wait is matched against so many of its rank's latest starts. */
enum { MOST_STARTS_SEARCHED = 32 };

/* One rank's start of a non-blocking collective. */
typedef struct {
    Nanos time;
    uint64_t previous; /* the rank's start before it, from 1 */
    uint32_t meeting;  /* from 1; 0 while only its region is known */
    Rank rank;
    NameId name;
    bool has_request;
} CollectiveStart;

static CollectiveStart *start_at(const WaitIntervals *stints, uint64_t number) {
    return number ? (CollectiveStart *)stints->starts.bytes + (number - 1) : NULL;
}

static bool add_meeting(WaitIntervals *stints, const Event *event, uint32_t ordinal, Error *error) {
    const TraceInfo *info = stints->info;
    Meeting meeting = {
        .root_entry = NANOS_NEVER,
        .comm = event->comm,
        .ordinal = ordinal,
        .size = collective_member_count(info, event->comm),
        .root = RANK_NONE,
        .absent = RANK_NONE,
    };
    meeting.kind = (uint8_t)call_operation(span_of(names_text(info->names, event->name)),
                                           &meeting.nonblocking);
    if (meeting.size == 0 && event->comm == COMM_ASSUMED)
        meeting.size = info->rank_count;
    if (stints->meetings.size / sizeof meeting == UINT32_MAX)
        return FAIL(error, "the trace has too many collective operations to explain its waits");
    return scratch_append(&stints->meetings, &meeting, sizeof meeting, error);
}

static bool join_meeting(WaitIntervals *stints, const Event *event, uint32_t *joined,
                         Error *error) {
    uint32_t ordinal;
    if (!collective_matcher_add(&stints->ordinals, event->comm, event->rank, &ordinal, error))
        return false;
    uint64_t key = collective_instance_key(event->comm, ordinal);
    uint64_t *number = map_insert(&stints->open_meetings, key, error);
    if (!number || (*number == 0 && !add_meeting(stints, event, ordinal, error)))
        return false;
    if (*number == 0)
        *number = stints->meetings.size / sizeof(Meeting);
    *joined = (uint32_t)*number;
    Meeting *meeting = wait_intervals_meeting(stints, *joined);
    meeting->last = event->rank;
    meeting->last_entry = event->time;
    if (event->peer == event->rank) {
        meeting->root = event->rank;
        meeting->root_entry = event->time;
    }
    if (++meeting->entered >= meeting->size)
        map_remove(&stints->open_meetings, key, NULL);
    return true;
}

bool meetings_take_start(WaitIntervals *stints, const Event *enter, Error *error) {
    RankNote *note = wait_intervals_rank(stints, enter->rank);
    CollectiveStart start = {enter->time, note->last_start, 0, enter->rank, enter->name};
    note->last_start = stints->starts.size / sizeof start + 1;
    return scratch_append(&stints->starts, &start, sizeof start, error);
}

bool meetings_take_state(WaitIntervals *stints, const Event *state, WaitInterval *stint,
                         Error *error) {
    if (!join_meeting(stints, state, &stint->meeting, error))
        return false;
    if (!wait_intervals_meeting(stints, stint->meeting)->nonblocking)
        return true;
    const RankNote *note = wait_intervals_rank(stints, state->rank);
    const CollectiveStart *region = start_at(stints, note->last_start);
    if ((!region || region->meeting != 0) && !meetings_take_start(stints, state, error))
        return false;
    start_at(stints, note->last_start)->meeting = stint->meeting;
    return true;
}

static uint64_t request_key(const WaitIntervals *stints, const Event *event) {
    return event->request * stints->info->rank_count + (uint32_t)event->rank;
}

bool meetings_take_request(WaitIntervals *stints, const Event *post, const WaitInterval *stint,
                           Error *error) {
    CollectiveStart *start = start_at(stints, wait_intervals_rank(stints, post->rank)->last_start);
    if (!start || start->meeting != stint->meeting || !(post->flags & EVENT_HAS_REQUEST))
        return true;
    start->has_request = true;
    return map_put(&stints->requests, request_key(stints, post), stint->meeting, error);
}

typedef struct {
    bool known; /* the trace shows when all whom the rank needed had entered */
    Rank rank;
    Nanos entry;
} LastNeeded;

static LastNeeded last_needed(const WaitIntervals *stints, uint32_t number,
                              const WaitInterval *stint) {
    const Meeting *meeting = wait_intervals_meeting(stints, number);
    CollectiveKind kind = (CollectiveKind)meeting->kind;
    bool has_root = meeting->root != RANK_NONE;
    LastNeeded nobody = {true, stint->rank, stint->from};
    if ((meeting->nonblocking && stint->activity == ACTIVITY_COLLECTIVE) ||
        (meeting->comm == COMM_ASSUMED && stints->starts_differ))
        return nobody;
    if (has_root && (kind == COLLECTIVE_BROADCAST || kind == COLLECTIVE_SCATTER))
        return (LastNeeded){true, meeting->root, meeting->root_entry};
    if (has_root && (kind == COLLECTIVE_REDUCE || kind == COLLECTIVE_GATHER) &&
        meeting->root != stint->rank)
        return nobody;
    return (LastNeeded){meeting->entered == meeting->size, meeting->last, meeting->last_entry};
}

/* Of the operations that a wait completes, it keeps the one that was ready last, by `until`. */
static void offer_meeting(const WaitIntervals *stints, WaitInterval *stint, uint32_t number,
                          Nanos until) {
    if (stint->meeting == 0) {
        stint->meeting = number;
        return;
    }
    LastNeeded held = last_needed(stints, stint->meeting, stint);
    LastNeeded offered = last_needed(stints, number, stint);
    if (offered.known && offered.entry <= until &&
        (!held.known || held.entry > until || offered.entry > held.entry))
        stint->meeting = number;
}

bool meetings_take_completion(WaitIntervals *stints, const Event *sent, WaitInterval *stint) {
    uint64_t number;
    if (sent->rank < 0 || !(sent->flags & EVENT_HAS_REQUEST) ||
        !map_remove(&stints->requests, request_key(stints, sent), &number))
        return false;
    if (stint && stint->activity == ACTIVITY_WAIT)
        offer_meeting(stints, stint, (uint32_t)number, sent->time);
    return true;
}

static bool join_assumed_meetings(WaitIntervals *stints, size_t count, Error *error) {
    for (uint64_t i = 1; i <= count; i++) {
        CollectiveStart *start = start_at(stints, i);
        Event entry = {start->time, .rank = start->rank, .peer = RANK_NONE, .comm = COMM_ASSUMED,
                       .name = start->name};
        wait_intervals_rank(stints, start->rank)->last_start = 0;
        if (start->meeting == 0 && !join_meeting(stints, &entry, &start->meeting, error))
            return false;
    }
    MapEntry open;
    for (size_t position = 0; map_next(&stints->open_meetings, &position, &open);)
        stints->starts_differ |= open.key >> 32 == COMM_ASSUMED;
    return true;
}

/* A call that completes no message completes the rank's oldest open collective, or all of them. It
 * is explained by any of them whose last member came meanwhile, since the order may be another. */
static void infer_wait(const WaitIntervals *stints, WaitInterval *stint, RankNote *note) {
    const CollectiveStart *start = start_at(stints, note->last_start);
    if (stint->endless && start && !last_needed(stints, start->meeting, stint).known)
        stint->meeting = start->meeting;
    if (note->open_starts == 0 || wait_interval_has_ending(stint) || stint->in_doubt ||
        !call_completes_requests((CallKind)stint->call))
        return;
    for (uint32_t i = 0; start && i < LESSER(note->open_starts, MOST_STARTS_SEARCHED); i++) {
        offer_meeting(stints, stint, start->meeting, stint->to);
        start = start_at(stints, start->previous);
    }
    if (stint->call != CALL_IS_TEST ||
        last_needed(stints, stint->meeting, stint).entry <= stint->to)
        note->open_starts = stint->call == CALL_IS_WAIT_MANY ? 0 : note->open_starts - 1;
}

bool meetings_infer_waits(WaitIntervals *stints, Error *error) {
    size_t count = stints->starts.size / sizeof(CollectiveStart);
    if (!join_assumed_meetings(stints, count, error))
        return false;
    uint64_t next = 1;
    for (uint64_t i = 1; count > 0 && i <= wait_intervals_count(stints); i++) {
        WaitInterval *stint = wait_intervals_get(stints, i);
        if (stint->activity != ACTIVITY_WAIT)
            continue;
        for (; next <= count && start_at(stints, next)->time <= stint->from; next++) {
            RankNote *note = wait_intervals_rank(stints, start_at(stints, next)->rank);
            note->last_start = next;
            note->open_starts += !start_at(stints, next)->has_request;
        }
        infer_wait(stints, stint, wait_intervals_rank(stints, stint->rank));
    }
    return true;
}

/* Where the members are unknown, what the call received stands. */
void meetings_explain(const WaitIntervals *stints, WaitInterval *stint) {
    LastNeeded last = last_needed(stints, stint->meeting, stint);
    /* A rank that left before another entered did not wait for it, unless it was polling. */
    bool waited = last.entry > stint->from && last.entry <= stint->to;
    bool polled = stint->call == CALL_IS_TEST && last.entry > stint->to;
    bool by_messages = stint->activity == ACTIVITY_WAIT && stint->message != MESSAGE_NONE &&
                       (!waited || last.entry <= stint->ready);
    if (!last.known || by_messages)
        return;
    stint->follows = waited;
    stint->receiving = false;
    stint->message = MESSAGE_NONE;
    stint->lateness = WAIT_LATE_MEMBER;
    stint->cause = last.rank;
    stint->ready = waited ? last.entry : polled ? stint->to : stint->from;
    stint->done = stint->endless ? stint->ready : stint->to;
}
