#include "formats/mpi/threads.h"

#include "base/memory.h"
#include "formats/mpi/thread_activity.h"
#include "trace/nesting.h"

#include <stdlib.h>

typedef struct {
    CallInfo call;
    uint32_t dominant; /* the level, this or an outer one, whose call sets the activity */
} NestedCall;

struct Thread {
    Threads *threads;
    Thread *main;
    Rank rank;
    uint16_t number;
    bool holding; /* `held` has not been emitted yet */
    bool forced;  /* `held` is emitted even if it changes nothing */
    Activity base, activity;
    Nanos now;           /* of the last record */
    RegionStack regions; /* decides which call a leave ends */
    NestedCall *calls;   /* one for each region, outermost first */
    size_t capacity;
    Event held; /* a state */
    struct {
        Nanos time;
        Rank peer;
        Activity activity;
    } emitted;         /* of the last state that was emitted */
    ActivityFold fold; /* of a main thread: not empty once another thread has communicated */
};

static Event state_of(const Thread *thread, Nanos time, Activity activity) {
    return (Event){.time = time,
                   .rank = thread->rank,
                   .peer = RANK_NONE,
                   .thread = thread->number,
                   .kind = EVENT_STATE,
                   .activity = activity & 15};
}

static Thread *find_or_add(Threads *threads, Rank rank, uint16_t number, Error *error) {
    uint64_t key = (uint64_t)(uint32_t)rank << 16 | number;
    const uint64_t *position = map_find(&threads->positions, key);
    if (position)
        return threads->all[*position];
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (!ARRAY_RESERVE(threads->all, threads->capacity, threads->count + 1, error))
        return NULL;
    Thread *thread = memory_new(1, sizeof *thread, error);
    if (!thread || !map_put(&threads->positions, key, threads->count, error)) {
        free(thread);
        return NULL;
    }
    *thread = (Thread){.threads = threads,
                       .main = thread,
                       .rank = rank,
                       .number = number,
                       .base = ACTIVITY_COMPUTE,
                       .activity = ACTIVITY_COMPUTE,
                       .now = INT64_MIN,
                       .emitted = {INT64_MIN, RANK_NONE, ACTIVITY_COMPUTE}};
    thread->held = state_of(thread, INT64_MIN, ACTIVITY_COMPUTE);
    return threads->all[threads->count++] = thread;
}

Thread *threads_get(Threads *threads, Rank rank, uint16_t number, Error *error) {
    Thread *thread = find_or_add(threads, rank, number, error);
    if (thread && number > 0 && !(thread->main = find_or_add(threads, rank, 0, error)))
        return NULL;
    return thread;
}

static bool emit(const Thread *thread, const Event *event, Error *error) {
    return reader_add_event(thread->threads->reader, event, thread->threads->line, error);
}

INLINED bool emit_region(const Thread *thread, EventKind kind, Nanos time, const CallInfo *call,
                         Error *error) {
    if (call->traits & CALL_PLAIN)
        return true;
    ReaderContext *reader = thread->threads->reader;
    if (thread->number == 0 && (kind == EVENT_LEAVE || (call->file | call->line) == 0) &&
        reader_try_bare_event(reader, time, thread->rank, kind, ACTIVITY_NONE, call->name))
        return true;
    *reader_event_slot(reader) = (Event){.time = time,
                                         .rank = thread->rank,
                                         .peer = RANK_NONE,
                                         .name = call->name,
                                         .file = kind == EVENT_ENTER ? call->file : NAME_NONE,
                                         .line = kind == EVENT_ENTER ? call->line : 0,
                                         .thread = thread->number,
                                         .kind = kind & 15};
    return reader_commit_event(reader, thread->threads->line, error);
}

static bool emit_state(Thread *thread, Error *error) {
    if (!thread->holding)
        return true;
    const Event *state = &thread->held;
    bool is_change = thread->forced || state->activity != thread->emitted.activity ||
                     state->peer != thread->emitted.peer || state->activity == ACTIVITY_COLLECTIVE;
    thread->holding = thread->forced = false;
    if (!is_change)
        return true;
    thread->emitted.time = state->time;
    thread->emitted.peer = state->peer;
    thread->emitted.activity = (Activity)state->activity;
    ActivityFold *fold = &thread->main->fold;
    if (fold->count > 0)
        return fold_add(fold, state, error);
    bool is_bare =
        thread->number == 0 && state->activity != ACTIVITY_COLLECTIVE && state->bytes == 0;
    return (is_bare &&
            reader_try_bare_event(thread->threads->reader, state->time, thread->rank, EVENT_STATE,
                                  state->activity, (uint32_t)state->peer)) ||
           emit(thread, state, error);
}

/* Emits the held state if it must come before an event at this time. Clock repair uses the start
 * and end of a collective, so those keep their order even among events with the same time. */
INLINED bool emit_state_if_due(Thread *thread, Nanos time, Error *error) {
    if (!thread->holding)
        return true;
    bool due = thread->held.activity == ACTIVITY_COLLECTIVE
                   ? !thread->threads->late_details
                   : time > thread->held.time || thread->emitted.activity == ACTIVITY_COLLECTIVE;
    return !due || emit_state(thread, error);
}

/* Advances the thread to `*time`. If `*time` is earlier than the thread's time, it is raised to
 * that. */
INLINED bool advance(Thread *thread, Nanos *time, Error *error) {
    if (*time < thread->now) {
        *time = thread->now;
        if (!reader_tally(thread->threads->reader, FINDING_WARNING,
                          "Records with an earlier time than the one before",
                          "Each keeps its place and takes that time.", thread->threads->line,
                          error))
            return false;
    }
    bool ok = emit_state_if_due(thread, *time, error);
    thread->now = *time;
    return ok;
}

static const CallInfo *dominant_call(const Thread *thread) {
    return thread->regions.depth > 0
               ? &thread->calls[thread->calls[thread->regions.depth - 1].dominant].call
               : NULL;
}

INLINED void find_dominant(NestedCall *calls, size_t level) {
    uint32_t outer = level > 0 ? calls[level - 1].dominant : 0;
    bool rules = activity_priority(calls[level].call.activity) >
                 activity_priority(calls[outer].call.activity);
    calls[level].dominant = rules ? (uint32_t)level : outer;
}

/* It is on the path of nearly every record, and so changes the state in place. */
static inline void hold_state(Thread *thread, NameId operation, uint32_t comm) {
    Event *state = &thread->held;
    state->time = thread->now;
    state->activity = thread->activity & 15;
    state->peer = RANK_NONE;
    state->bytes = 0;
    state->name = operation;
    state->comm = comm;
    thread->holding = true;
}

/* Holds a new state if the open calls now make for another activity. */
INLINED bool update_activity(Thread *thread, Error *error) {
    const CallInfo *dominant = dominant_call(thread);
    Activity activity = thread->base;
    if (dominant && activity_priority(dominant->activity) > activity_priority(activity))
        activity = (Activity)dominant->activity;
    if (thread->number > 0 && !activity_communicates(activity))
        activity = ACTIVITY_COMPUTE;
    if (activity == thread->activity)
        return true;

    if (thread->activity == ACTIVITY_COLLECTIVE && !emit_state(thread, error))
        return false;
    Thread *main = thread->main;
    if (thread->number > 0 && main->fold.count == 0) {
        Event delivered = state_of(main, main->emitted.time, main->emitted.activity);
        if (!fold_add(&main->fold, &delivered, error))
            return false;
    }
    thread->activity = activity;
    if (activity == ACTIVITY_COLLECTIVE)
        hold_state(thread, dominant ? dominant->operation : NAME_NONE, thread->threads->comm);
    else
        hold_state(thread, NAME_NONE, 0);
    return true;
}

bool thread_enter(Thread *thread, Nanos time, const CallInfo *call, Error *error) {
    if (!advance(thread, &time, error) ||
        !ARRAY_RESERVE(thread->calls, thread->capacity, thread->regions.depth + 1, error) ||
        !region_stack_open(&thread->regions, call->name, time, error))
        return false;
    thread->calls[thread->regions.depth - 1].call = *call;
    find_dominant(thread->calls, thread->regions.depth - 1);
    return emit_region(thread, EVENT_ENTER, time, call, error) && update_activity(thread, error);
}

bool thread_leave(Thread *thread, Nanos time, NameId name, Error *error) {
    OpenRegion *region = region_stack_find(&thread->regions, name);
    if (!region)
        return reader_tally(thread->threads->reader, FINDING_NOTE,
                            "Ends of regions that never began",
                            "They are skipped; recording may have started inside them.",
                            thread->threads->line, error);
    if (!advance(thread, &time, error))
        return false;
    size_t level = (size_t)(region - thread->regions.regions);
    CallInfo call = thread->calls[level].call;
    region_stack_leave(&thread->regions, region, time);
    for (; level < thread->regions.depth; level++) {
        thread->calls[level] = thread->calls[level + 1];
        find_dominant(thread->calls, level);
    }
    return update_activity(thread, error) && emit_region(thread, EVENT_LEAVE, time, &call, error);
}

bool thread_set_activity(Thread *thread, Nanos time, Activity activity, Error *error) {
    thread->base = activity;
    return advance(thread, &time, error) && update_activity(thread, error);
}

bool thread_touch(Thread *thread, Nanos time, Error *error) {
    bool is_blocked = activity_communicates(thread->activity);
    if (thread->number > 0 || time < thread->now || (is_blocked && time == thread->held.time))
        return true;
    if (!advance(thread, &time, error))
        return false;
    if (is_blocked) /* another state would begin another call */
        return emit_state(thread, error) &&
               reader_mark_last_seen(thread->threads->reader, thread->rank, time, error);
    if (thread->holding || thread->emitted.time < time) {
        hold_state(thread, NAME_NONE, 0);
        thread->forced = true;
    }
    return true;
}

static void note_sender(Thread *thread, const Event *event) {
    if (event->kind != EVENT_RECV || !thread->holding || thread->activity != ACTIVITY_WAIT ||
        event->time < thread->held.time)
        return;
    const CallInfo *dominant = dominant_call(thread);
    if (dominant && (dominant->traits & CALL_ONE_SENDER))
        thread->held.peer = event->peer;
}

bool thread_deliver(Thread *thread, Event *event, Error *error) {
    event->rank = thread->rank;
    event->thread = thread->number;
    note_sender(thread, event);
    return emit_state_if_due(thread, event->time, error) && emit(thread, event, error);
}

bool thread_record(Thread *thread, Event *event, Error *error) {
    note_sender(thread, event);
    return advance(thread, &event->time, error) && thread_deliver(thread, event, error);
}

Event *thread_collective(Thread *thread) {
    return thread->holding && thread->activity == ACTIVITY_COLLECTIVE ? &thread->held : NULL;
}

bool thread_start_collective(Thread *thread, const Event *details, Error *error) {
    if (thread->activity == ACTIVITY_COLLECTIVE && !emit_state(thread, error))
        return false;
    thread->calls[thread->regions.depth - 1].call.activity = ACTIVITY_COLLECTIVE;
    find_dominant(thread->calls, thread->regions.depth - 1);
    if (!update_activity(thread, error))
        return false;
    hold_state(thread, details->name, details->comm);
    thread->held.bytes = details->bytes;
    thread->held.peer = details->peer;
    return emit_state(thread, error);
}

bool thread_note_transfer(Thread *thread, uint64_t bytes, Error *error) {
    if (thread->activity != ACTIVITY_SEND || bytes == 0)
        return true;
    hold_state(thread, NAME_NONE, 0);
    thread->held.bytes = bytes;
    thread->forced = true;
    return emit_state(thread, error);
}

Activity thread_activity(const Thread *thread) {
    return thread->activity;
}

size_t thread_depth(const Thread *thread) {
    return thread->regions.depth;
}

const CallInfo *thread_call(const Thread *thread, size_t levels_out) {
    return levels_out < thread->regions.depth
               ? &thread->calls[thread->regions.depth - 1 - levels_out].call
               : NULL;
}

bool threads_finish(Threads *threads, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < threads->count; i++)
        ok = emit_state(threads->all[i], error);
    for (size_t i = 0; ok && i < threads->count; i++)
        ok = fold_deliver(&threads->all[i]->fold, threads->reader, error);
    threads_free(threads);
    return ok;
}

void threads_free(Threads *threads) {
    for (size_t i = 0; i < threads->count; i++) {
        free(threads->all[i]->regions.regions);
        free(threads->all[i]->calls);
        fold_free(&threads->all[i]->fold);
        free(threads->all[i]);
    }
    free(threads->all);
    map_free(&threads->positions);
    threads->all = NULL;
    threads->count = threads->capacity = 0;
}
