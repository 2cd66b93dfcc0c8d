#include "formats/mpi/thread_activity.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>

/* A state does not use `id`, so until delivery it holds the position in the input, which keeps the
 * sort stable. */
bool fold_add(ActivityFold *fold, const Event *state, Error *error) {
    if (!ARRAY_RESERVE(fold->states, fold->capacity, fold->count + 1, error))
        return false;
    Event *copy = &fold->states[fold->count];
    *copy = *state;
    copy->id = fold->count++;
    copy->time = GREATER(state->time, fold->states[0].time);
    return true;
}

static int compare_states(const void *left, const void *right) {
    const Event *a = left, *b = right;
    return a->time != b->time ? COMPARED(a->time, b->time) : COMPARED(a->id, b->id);
}

/* `doing` counts the threads in each activity. */
static Activity highest_priority(const uint32_t doing[ACTIVITY_COUNT]) {
    unsigned most = ACTIVITY_COMPUTE;
    for (unsigned activity = ACTIVITY_COMPUTE; activity < ACTIVITY_COUNT; activity++)
        if (doing[activity] > 0 && activity_priority(activity) > activity_priority(most))
            most = activity;
    return (Activity)most;
}

/* `of_thread` is zeroed room for each thread's activity. */
static bool deliver_sorted(const ActivityFold *fold, uint8_t *of_thread, ReaderContext *reader,
                           Error *error) {
    uint32_t doing[ACTIVITY_COUNT] = {0};
    Activity shown = ACTIVITY_NONE;
    for (size_t i = 0; i < fold->count; i++) {
        Event state = fold->states[i];
        bool restated = of_thread[state.thread] == state.activity;
        doing[of_thread[state.thread]]--;
        doing[of_thread[state.thread] = state.activity]++;
        Activity before = shown;
        shown = highest_priority(doing);
        bool own = shown == state.activity;
        /* Each collective state counts as a call, so one that continues in another thread is not
         * repeated. */
        bool again = own && (restated || shown == ACTIVITY_COLLECTIVE);
        if (i == 0 || (shown == before && !again))
            continue;
        if (!own)
            state = (Event){.time = state.time,
                            .rank = state.rank,
                            .peer = RANK_NONE,
                            .kind = EVENT_STATE,
                            .activity = shown & 15};
        state.id = 0;
        if (!reader_add_event(reader, &state, 0, error))
            return false;
    }
    return true;
}

bool fold_deliver(ActivityFold *fold, ReaderContext *reader, Error *error) {
    if (fold->count == 0)
        return true;
    size_t last_thread = 0;
    for (size_t i = 0; i < fold->count; i++)
        last_thread = GREATER(last_thread, fold->states[i].thread);
    qsort(fold->states, fold->count, sizeof *fold->states, compare_states);
    uint8_t *of_thread = memory_new(last_thread + 1, 1, error);
    bool ok = of_thread && deliver_sorted(fold, of_thread, reader, error);
    free(of_thread);
    return ok;
}

void fold_free(ActivityFold *fold) {
    free(fold->states);
    *fold = (ActivityFold){0};
}
