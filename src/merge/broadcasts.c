/* Turns each send to all into one to each other rank. */
#include "merge/merger.h"

static bool is_broadcast(const Merger *merger, const Step *step) {
    return step->kind == EVENT_SEND && merger->envelopes[step->data].peer == RANK_ALL;
}

/* Puts the sends before `*place`, which it moves back. */
static bool place_sends(Merger *merger, Step step, uint32_t *place, Error *error) {
    Envelope envelope = merger->envelopes[step.data];
    for (envelope.peer = (Rank)merger->info.rank_count; envelope.peer-- > 0;) {
        if (envelope.peer == (Rank)step.lane)
            continue;
        step.data = (uint32_t)(merger->envelope_store.size / sizeof envelope);
        if (!scratch_append(&merger->envelope_store, &envelope, sizeof envelope, error))
            return false;
        merger->envelopes = merger->envelope_store.bytes;
        merger->steps[--*place] = step;
    }
    return progress_step(merger->progress, "Grouping", merger->step_count - *place,
                         merger->step_count, error);
}

bool merger_expand_broadcasts(Merger *merger, Error *error) {
    if (merger->broadcasts == 0)
        return true;
    uint32_t ranks = merger->info.rank_count, count = merger->step_count;
    uint64_t total = 0;
    for (uint32_t at = 0; at < count; at++) {
        const Step *step = &merger->steps[at];
        total += is_broadcast(merger, step) ? ranks - (step->lane < ranks) : 1;
        if (!merger_tick(merger, "Counting", at, count, error))
            return false;
    }
    if (!merger_check_count(total + merger->broadcasts, error) ||
        !scratch_write(&merger->spare, 0, merger->steps, count * sizeof(Step), error))
        return false;
    merger->step_count = GREATER(count, (uint32_t)total);
    if (!merger_size_steps(merger, error))
        return false;
    const Step *steps = merger->spare.bytes;
    uint32_t place = merger->step_count = (uint32_t)total;
    for (uint32_t lane = merger->lane_count, at = count; lane-- > 0;) {
        merger->first_step[lane + 1] = place;
        while (at > merger->first_step[lane]) {
            if (!is_broadcast(merger, &steps[--at]))
                merger->steps[--place] = steps[at];
            else if (!place_sends(merger, steps[at], &place, error))
                return false;
        }
    }
    return true;
}
