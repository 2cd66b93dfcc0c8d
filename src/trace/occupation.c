#include "trace/occupation.h"

#include "base/memory.h"

#include <stdlib.h>

bool occupations_init(Occupations *all, const TraceInfo *info, Error *error) {
    *all = (Occupations){memory_new((size_t)info->rank_count + 1, sizeof *all->of, error),
                         info->rank_count};
    return all->of != NULL;
}

void occupations_free(Occupations *all) {
    nesting_free(&all->nesting);
    free(all->of);
    *all = (Occupations){0};
}

bool occupations_update(Occupations *all, const Event *event, Error *error) {
    Occupation *occupation = occupation_of(all, event->rank);
    occupation->latest = event->time;
    if (event->kind == EVENT_STATE)
        occupation->state = *event;
    else if (occupation->state.activity == ACTIVITY_NONE)
        occupation->state = (Event){.time = event->time,
                                    .id = MESSAGE_NONE,
                                    .rank = event->rank,
                                    .peer = RANK_NONE,
                                    .kind = EVENT_STATE,
                                    .activity = ACTIVITY_COMPUTE};
    return (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE) ||
           nesting_apply(&all->nesting, &occupation->stacks, event, &all->left, error);
}
