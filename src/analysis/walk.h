/* A walk is a scan of the events that also tracks each rank's activity and region. It tells the
 * program's own regions from MPI calls. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WALK_H
#define SEECUBE_ANALYSIS_WALK_H

#include "query/event_parts.h"
#include "trace/call_kind.h"
#include "trace/scan.h"

/* Where a thread is in the program. Either name may be NAME_NONE. */
typedef struct {
    NameId own;  /* the innermost region that is not an MPI call */
    NameId call; /* the innermost region, if that is an MPI call */
} CodeLocation;

/* The program's own region or, outside any, the call. */
static inline NameId location_name(CodeLocation location) {
    return location.own != NAME_NONE ? location.own : location.call;
}

typedef struct {
    Activity activity;
    CodeLocation location; /* that of its lowest thread that is in any region */
    SourceLine source;     /* of that region, or else the latest that the rank passed */
    Nanos latest;          /* the time of its latest event */
    Nanos end;       /* when the rank ends, or the time given to walk_finish if that is earlier */
    uint32_t stacks; /* the number of its first stack in `nesting` */
} WalkRank;

/* A thread enters or leaves a region. */
typedef struct {
    Rank rank;
    uint32_t stack; /* a number that is unique to the rank and thread */
    NameId name;
    bool leaves;
    Nanos time;
    Nanos entered;       /* for a leave: when the region was entered */
    SourceLine source;   /* and at which line */
    CodeLocation before; /* where the thread was, */
    Nanos since;         /* and since when */
} RegionChange;

/* The caller sets the fields down to `part`, and zeroes the rest. `visit` sees each
 * event before it takes effect. `visit_change` may be NULL, and never sees the front end. */
typedef struct {
    const Index *index;
    const Progress *progress;
    const char *stage;
    bool (*visit)(void *context, const Event *event, Error *error);
    bool (*visit_change)(void *context, const RegionChange *change, Error *error);
    void *context;
    EventPart part; /* where it starts; if zeroed, with the trace */

    const TraceInfo *info;
    WalkRank *ranks;     /* by rank_number */
    unsigned *traits;    /* the result of call_traits, by NameId */
    uint8_t *call_kinds; /* CallKind, by NameId */
    Nesting nesting;
    Scan scan;
} Walk;

/* Regions that are open at the start are not visited. The caller calls walk_end even on failure. */
bool walk_begin(Walk *walk, Error *error);
void walk_end(Walk *walk);

/* Starts again at a checkpoint, numbered as in EventPart. */
bool walk_restart(Walk *walk, uint64_t checkpoint, Error *error);

/* Visits the next `count` events and all others of the last one's time, but none after `until`.
 * Gives a time up to which all have then been visited. */
bool walk_some(Walk *walk, uint64_t count, Nanos until, Nanos *reached, Error *error);

/* Visits the remaining events at or before `time`. */
bool walk_until(Walk *walk, Nanos time, Error *error);

/* Does the same for the last time. It then sets each rank's `end`, and calls `visit_change` for
 * each region that is still open as if it were left then. Each rank's `location` stays. */
bool walk_finish(Walk *walk, Nanos time, Error *error);

static inline WalkRank *walk_rank(const Walk *walk, Rank rank) {
    return &walk->ranks[rank_number(rank, walk->info->rank_count)];
}

static inline bool walk_is_call(const Walk *walk, NameId region) {
    return walk->traits[region] != 0;
}

/* The cells of the columns SOURCE_COLUMNS. */
#define SOURCE_CELLS(names, source)                                                                \
    (source).line ? datum_name(names, (source).file) : NO_DATUM,                                   \
        (source).line ? ID_DATUM((source).line) : NO_DATUM
#define SOURCE_COLUMNS                                                                             \
    {"file", "File", true}, {                                                                      \
        "line", "Line"                                                                             \
    }

/* A rank computes from its first event until a state says otherwise. */
static inline Activity activity_after(Activity before, const Event *event) {
    if (event->kind == EVENT_STATE)
        return (Activity)event->activity;
    return before == ACTIVITY_NONE ? ACTIVITY_COMPUTE : before;
}

#endif
