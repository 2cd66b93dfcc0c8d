/* A walk through a trace's events that knows what each rank is doing, and in which of the program's
 * own regions. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WALK_H
#define SEECUBE_ANALYSIS_WALK_H

#include "index/index.h"
#include "trace/call_kind.h"
#include "trace/nesting.h"

typedef struct {
    NameId own;  /* the innermost region that is not an MPI call */
    NameId call; /* the innermost region, if it is one */
} Place;

typedef struct {
    bool is_call;
    bool sends; /* it is a call that does */
} RegionTraits;

/* The one name that says most. */
static inline NameId place_name(Place place) {
    return place.own != NAME_NONE ? place.own : place.call;
}

typedef struct {
    Activity activity;
    Place place;     /* of its lowest thread that is in any region */
    Nanos latest;    /* the time of its latest event */
    Nanos end;       /* of its life, or the time of walk_finish if it lives beyond that */
    uint32_t stacks; /* its first, in `nesting` */
} Walker;

/* A thread enters or leaves a region. */
typedef struct {
    Rank rank;
    uint32_t strand; /* a number for the rank and thread */
    NameId name;
    bool leaves;
    Nanos time;
    Nanos entered; /* of a region that it leaves */
    Place before;  /* where the thread was, */
    Nanos since;   /* and since when */
} Passage;

/* The caller sets the fields down to `context` and zeroes the rest. */
typedef struct {
    const Index *index;
    const Progress *progress;
    const char *stage;
    bool (*visit)(void *context, const Event *event, Error *error); /* before it takes effect */
    bool (*pass)(void *context, const Passage *passage,
                 Error *error); /* may be NULL; not the host */
    void *context;

    const TraceInfo *info;
    Walker *walkers;      /* by rank_number */
    RegionTraits *traits; /* by NameId */
    uint8_t *call_kinds;  /* CallKind, by NameId */
    Nesting nesting;
    EventReader *reader;
    const Event *ahead; /* read, but not yet due */
    uint64_t done;
} Walk;

/* The caller calls walk_end even on failure. */
bool walk_begin(Walk *walk, Error *error);
void walk_end(Walk *walk);

/* Goes on through the events at or before `time`. */
bool walk_until(Walk *walk, Nanos time, Error *error);

/* Goes on to `time`, and stops there for good. Each rank then has its `end`. */
bool walk_finish(Walk *walk, Nanos time, Error *error);

/* After that: leaves, at the rank's end, each region that is still open. */
bool walk_leave_all(Walk *walk, Error *error);

static inline Walker *walk_rank(const Walk *walk, Rank rank) {
    return &walk->walkers[rank_number(rank, walk->info->rank_count)];
}

#endif
