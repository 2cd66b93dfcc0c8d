/* It follows the regions as if none were open at the start. A leave that finds no region of its own
 * then may close one from before, so such leaves are kept. */
#include "index/build/rank_summary.h"

#include "base/minmax.h"

#include <stdlib.h>

typedef struct {
    RankStatus status; /* its activity is none until it has a state */
    bool has_event;
    bool has_source;  /* it has been shown in a region of the share that sets the source line */
    bool was_outside; /* since then, it has been shown in none of the share's regions */
} RankChanges;

struct RankSummary {
    uint32_t rank_count;
    RankChanges *ranks; /* by rank_number */
    Nesting nesting;
    Scratch outer_leaves; /* Event */
};

RankSummary *rank_summary_new(uint32_t rank_count, Error *error) {
    RankSummary *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->rank_count = rank_count;
    if ((self->ranks = memory_new((size_t)rank_count + 1, sizeof *self->ranks, error)))
        return self;
    free(self);
    return NULL;
}

void rank_summary_free(RankSummary *self) {
    if (!self)
        return;
    free(self->ranks);
    nesting_free(&self->nesting);
    scratch_free(&self->outer_leaves);
    free(self);
}

/* Only the rank's lowest thread is taken to be shown. */
static inline bool add_region_event(RankSummary *self, RankChanges *rank, const Event *event,
                                    Error *error) {
    RegionStack *first = nesting_stack(&self->nesting, rank->status.stacks), *stack = first;
    if (!stack || stack->thread != event->thread) {
        if (!(stack = nesting_stack_of(&self->nesting, &rank->status.stacks, event, error)))
            return false;
        first = nesting_stack(&self->nesting, rank->status.stacks);
    }
    OpenRegion *left = event->kind == EVENT_LEAVE ? region_stack_find(stack, event->name) : NULL;
    if (left)
        region_stack_leave(stack, left, event->time);
    else if (event->kind == EVENT_LEAVE
                 ? !scratch_append(&self->outer_leaves, event, sizeof *event, error)
                 : !region_stack_enter(stack, event, error))
        return false;
    const Event *shown = first->depth > 0 ? &first->regions[first->depth - 1].enter : NULL;
    rank->was_outside |= !shown;
    if (shown && (shown->line || shown->file)) {
        source_line_follow(&rank->status.source, shown);
        rank->has_source = true;
        rank->was_outside = false;
    }
    return true;
}

bool rank_summary_add(RankSummary *self, const Event *events, size_t count, Error *error) {
    for (const Event *event = events; event < events + count; event++) {
        RankChanges *rank = &self->ranks[rank_number(event->rank, self->rank_count)];
        rank->has_event = true;
        rank->status.latest = event->time;
        if (event->kind == EVENT_STATE) {
            rank->status.since = event->time;
            rank->status.activity = event->activity;
            rank->status.collectives += event->activity == ACTIVITY_COLLECTIVE;
        } else if ((event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE) &&
                   !add_region_event(self, rank, event, error)) {
            return false;
        }
    }
    return true;
}

static RankStatus *status_of(const RankSummary *self, const RankCheckpoint *state, Rank rank) {
    return &state->ranks[rank_number(rank, self->rank_count)];
}

static void follow_shown(const RankCheckpoint *state, RankStatus *rank) {
    const RegionStack *shown = nesting_shown(state->nesting, rank->stacks);
    if (shown && shown->depth > 0)
        source_line_follow(&rank->source, &shown->regions[shown->depth - 1].enter);
}

/* The state's stack for one of the summary's. */
static RegionStack *stack_for(const RankSummary *self, const RankCheckpoint *state,
                              const RegionStack *own, Error *error) {
    return nesting_stack_of(state->nesting, &status_of(self, state, own->rank)->stacks,
                            &(Event){.rank = own->rank, .thread = own->thread}, error);
}

static bool apply_leaves(const RankSummary *self, const RankCheckpoint *state, Error *error) {
    const Event *leaves = self->outer_leaves.bytes;
    for (size_t i = 0; i < self->outer_leaves.size / sizeof *leaves; i++) {
        RankStatus *rank = status_of(self, state, leaves[i].rank);
        if (!nesting_apply(state->nesting, &rank->stacks, &leaves[i], NULL, error))
            return false;
        follow_shown(state, rank);
    }
    return true;
}

static bool apply_enters(const RankSummary *self, const RankCheckpoint *state,
                         const RegionStack *own, Error *error) {
    RegionStack *stack = stack_for(self, state, own, error);
    if (!stack)
        return false;
    Nanos changed = GREATER(stack->changed, own->changed);
    for (size_t i = 0; i < own->depth; i++)
        if (!region_stack_enter(stack, &own->regions[i].enter, error))
            return false;
    stack->changed = changed;
    return true;
}

static void apply_status(const RankChanges *own, bool has_ended, const RankCheckpoint *state,
                         RankStatus *rank) {
    if (!own->has_event)
        return;
    bool has_state = own->status.activity != ACTIVITY_NONE;
    rank->latest = own->status.latest;
    rank->since = has_state ? own->status.since : rank->since;
    rank->collectives += own->status.collectives;
    rank->activity = has_state ? own->status.activity : GREATER(rank->activity, ACTIVITY_COMPUTE);
    if (has_ended && !activity_blocks(rank->activity))
        rank->activity = ACTIVITY_NONE;
    if (own->has_source)
        rank->source = own->status.source;
    if (own->was_outside)
        follow_shown(state, rank);
}

bool rank_summary_apply(const RankSummary *self, const uint64_t *ends, RankCheckpoint *state,
                        Error *error) {
    const Nesting *own = &self->nesting;
    /* Stacks are numbered in the order in which they first occur. */
    for (size_t i = 0; i < own->count; i++)
        if (!stack_for(self, state, &own->stacks[i], error))
            return false;
    if (!apply_leaves(self, state, error))
        return false;
    for (uint32_t rank = 0; rank <= self->rank_count; rank++)
        apply_status(&self->ranks[rank], ends[rank] <= state->position, state, &state->ranks[rank]);
    for (size_t i = 0; i < own->count; i++)
        if (!apply_enters(self, state, &own->stacks[i], error))
            return false;
    for (uint32_t rank = 0; rank <= self->rank_count; rank++)
        if (self->ranks[rank].status.stacks)
            follow_shown(state, &state->ranks[rank]);
    return true;
}
