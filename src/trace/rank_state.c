#include "trace/rank_state.h"

#include "base/memory.h"

#include <stdlib.h>

bool rank_states_init(RankStates *all, const TraceInfo *info, Error *error) {
    *all = (RankStates){memory_new((size_t)info->rank_count + 1, sizeof *all->of, error),
                        info->rank_count};
    return all->of != NULL;
}

void rank_states_free(RankStates *all) {
    nesting_free(&all->nesting);
    free(all->of);
    *all = (RankStates){0};
}

bool rank_states_update(RankStates *all, const Event *event, Error *error) {
    RankState *rank_state = rank_state_of(all, event->rank);
    rank_state->latest = event->time;
    if (event->kind == EVENT_STATE)
        rank_state->state = *event;
    else if (rank_state->state.activity == ACTIVITY_NONE)
        rank_state->state = (Event){.time = event->time,
                                    .id = MESSAGE_NONE,
                                    .rank = event->rank,
                                    .peer = RANK_NONE,
                                    .kind = EVENT_STATE,
                                    .activity = ACTIVITY_COMPUTE};
    return (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE) ||
           nesting_apply(&all->nesting, &rank_state->stacks, event, &all->left, error);
}
