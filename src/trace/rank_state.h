/* Tracks each rank's activity and open regions, for a pass over a merged trace from its start. */
#ifndef SEECUBE_TRACE_RANK_STATE_H
#define SEECUBE_TRACE_RANK_STATE_H

#include "trace/info.h"
#include "trace/nesting.h"

typedef struct {
    Event state;     /* the current one; ACTIVITY_NONE before the rank's first event */
    Nanos latest;    /* the time of its latest event */
    uint32_t stacks; /* the number of its first stack in `nesting` */
} RankState;

typedef struct {
    RankState *of; /* by rank_number */
    uint32_t rank_count;
    Nesting nesting;
    Event left; /* the enter that the latest leave closed; of another kind if it closed none */
} RankStates;

bool rank_states_init(RankStates *all, const TraceInfo *info, Error *error);
void rank_states_free(RankStates *all);

static inline RankState *rank_state_of(const RankStates *all, Rank rank) {
    return &all->of[rank_number(rank, all->rank_count)];
}

/* Applies the next event. */
bool rank_states_update(RankStates *all, const Event *event, Error *error);

/* Whether the rank stays in its activity after its last event, so that a deadlock shows. */
static inline bool rank_state_is_blocked(const RankState *rank_state) {
    return activity_blocks((Activity)rank_state->state.activity);
}

#endif
