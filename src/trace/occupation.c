#include "trace/occupation.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* How far down a leave looks for its region, so that stray ones cannot take quadratic time. */
enum { MOST_SEARCHED = 4096 };

bool occupations_init(Occupations *all, const TraceInfo *info, Error *error) {
    all->of = memory_new((size_t)info->rank_count + 1, sizeof *all->of, error);
    all->count = all->of ? (size_t)info->rank_count + 1 : 0;
    return all->of != NULL;
}

void occupations_free(Occupations *all) {
    for (size_t i = 0; i < all->count; i++)
        free(all->of[i].regions);
    free(all->of);
    *all = (Occupations){0};
}

const Event *occupation_region_left(const Occupation *occupation, const Event *leave) {
    for (size_t i = occupation->depth; i-- > 0 && occupation->depth - i <= MOST_SEARCHED;) {
        const Event *enter = &occupation->regions[i];
        if (enter->thread == leave->thread &&
            (leave->name == NAME_NONE || leave->name == enter->name))
            return enter;
    }
    return NULL;
}

static void leave_region(Occupation *occupation, const Event *leave) {
    const Event *enter = occupation_region_left(occupation, leave);
    if (!enter)
        return;
    size_t position = (size_t)(enter - occupation->regions);
    memmove(occupation->regions + position, enter + 1,
            (--occupation->depth - position) * sizeof *enter);
}

bool occupation_update(Occupation *occupation, const Event *event, Error *error) {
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
    if (event->kind == EVENT_LEAVE)
        leave_region(occupation, event);
    if (event->kind != EVENT_ENTER)
        return true;
    if (!ARRAY_RESERVE(occupation->regions, occupation->capacity, occupation->depth + 1, error))
        return false;
    occupation->regions[occupation->depth++] = *event;
    return true;
}

bool occupation_is_stuck(const Occupation *occupation) {
    return activity_blocks((Activity)occupation->state.activity);
}
