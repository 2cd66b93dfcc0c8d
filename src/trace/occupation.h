/* What each rank is in the middle of, for those who walk a merged trace from its start. */
#ifndef SEECUBE_TRACE_OCCUPATION_H
#define SEECUBE_TRACE_OCCUPATION_H

#include "trace/info.h"
#include "trace/nesting.h"

typedef struct {
    Event state;     /* in force; ACTIVITY_NONE before the rank's first event */
    Nanos latest;    /* the time of its latest event */
    uint32_t stacks; /* its first, in `nesting` */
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

/* Takes in the next event. */
bool occupations_update(Occupations *all, const Event *event, Error *error);

/* Whether it stays in its activity after its last event, so that a deadlock shows. */
static inline bool occupation_is_stuck(const Occupation *occupation) {
    return activity_blocks((Activity)occupation->state.activity);
}

#endif
