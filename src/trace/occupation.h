/* Tracks each rank's activity and open regions, for a pass over a merged trace from its start. */
#ifndef SEECUBE_TRACE_OCCUPATION_H
#define SEECUBE_TRACE_OCCUPATION_H

#include "trace/info.h"
#include "trace/nesting.h"

typedef struct {
    Event state;     /* the current one; ACTIVITY_NONE before the rank's first event */
    Nanos latest;    /* the time of its latest event */
    uint32_t stacks; /* the number of its first stack in `nesting` */
} Occupation;

typedef struct {
    Occupation *of; /* by rank_number */
    uint32_t rank_count;
    Nesting nesting;
    Event left; /* the enter that the latest leave closed; of another kind if it closed none */
} Occupations;

bool occupations_init(Occupations *all, const TraceInfo *info, Error *error);
void occupations_free(Occupations *all);

static inline Occupation *occupation_of(const Occupations *all, Rank rank) {
    return &all->of[rank_number(rank, all->rank_count)];
}

/* Applies the next event. */
bool occupations_update(Occupations *all, const Event *event, Error *error);

/* Whether the rank stays in its activity after its last event, so that a deadlock shows. */
static inline bool occupation_is_stuck(const Occupation *occupation) {
    return activity_blocks((Activity)occupation->state.activity);
}

#endif
