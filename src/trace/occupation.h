/* What each rank is in the middle of, for those who walk a merged trace from its start. */
#ifndef SEECUBE_TRACE_OCCUPATION_H
#define SEECUBE_TRACE_OCCUPATION_H

#include "trace/info.h"

typedef struct {
    Event state;    /* in force; ACTIVITY_NONE before the rank's first event */
    Event *regions; /* the `enter` events that are open, outermost first */
    size_t depth, capacity;
    Nanos latest; /* the time of its latest event */
} Occupation;

/* One for each rank, and the last for the host. */
typedef struct {
    Occupation *of;
    size_t count;
} Occupations;

bool occupations_init(Occupations *all, const TraceInfo *info, Error *error);
void occupations_free(Occupations *all);

static inline size_t occupations_slot(const Occupations *all, Rank rank) {
    return rank < 0 ? all->count - 1 : (size_t)rank;
}

/* Takes in a rank's next event. */
bool occupation_update(Occupation *occupation, const Event *event, Error *error);

/* The open region that a `leave` closes, or NULL. */
const Event *occupation_region_left(const Occupation *occupation, const Event *leave);

/* Whether it stays in its activity after its last event, so that a deadlock shows. */
bool occupation_is_stuck(const Occupation *occupation);

#endif
