/* Clock repair: its working state and its stages. doc/merging.md explains the method. */
#ifndef SEECUBE_MERGE_CLOCKS_H
#define SEECUBE_MERGE_CLOCKS_H

#include "merge/graph.h"
#include "merge/merger.h"
#include "merge/sort.h"

#define CLOCK_STAGE "Repairing clocks"

/* From this many samples on, the quickest of them trace out the least latency. */
enum { MANY_SAMPLES = 16 };

/* One rank's part in a collective. The envelope of its entry links to it. */
typedef struct {
    uint32_t entry, exit; /* steps; `exit` is NOWHERE if the lane ends first */
    uint32_t meeting;
    uint32_t next; /* the next call in the meeting */
    bool gives;    /* no taker leaves before it has entered */
    bool takes;
} Call;

/* The calls that make up one collective operation. */
typedef struct {
    uint32_t first;  /* call */
    uint32_t anchor; /* the call of its root, or else the first */
    uint32_t size;
    bool binds;    /* false if it says nothing about clocks, or was found to be wrong */
    bool doubtful; /* ranks differ in their numbers of calls on its communicator */

    /* For the logical clock. */
    uint32_t missing; /* the first giver that may not have entered yet */
    uint32_t waiter;  /* the first lane that waits to leave */
    Nanos last_entry, first_exit;
} Meeting;

/* All that traffic in one direction says about two clocks. It goes with the Arc of its number. */
typedef struct {
    uint32_t first, count; /* its points: the lower convex hull of (send, receive) */
    uint32_t samples;      /* how many messages there were; collectives have no least latency */
    uint32_t reverse;      /* the bound in the other direction, or NOWHERE */
    bool suspect;          /* as some of its matches are */
} Bound;

/* What is taken to be wrong with one lane's clock. */
typedef struct {
    Nanos base;    /* the reading at which `excess` has had no effect */
    Nanos shift;   /* added to every reading */
    double excess; /* the share of each interval that is taken off */
    Nanos uncertainty;
    Nanos most_lifted;            /* by the logical clock */
    uint32_t links, broken_links; /* lanes that it talks with both ways; those that fit no line */
} LaneClock;

typedef struct {
    Merger *merger;

    Call *calls; /* in the order of their steps */
    Meeting *meetings;
    uint32_t call_count, meeting_count;

    Graph graph; /* of lanes. An arc's length is the least latency on it, as corrected so far. */
    uint32_t *component, *by_component; /* as graph_components gives them */
    Bound *bounds;
    SortItem *points; /* `first` is the step of a send or an entry; `second`, of what follows */
    Scratch call_store, meeting_store, bound_store, point_store;

    LaneClock *lanes;
    Nanos typical_gap;   /* the median least round trip; 0 if there is none */
    Nanos least_latency; /* given to a message that would run backwards */
    double drift_margin; /* the median of how far drifts could be off; 0 if none was measured */

    Nanos *fitted, *logical; /* by step, in the merger's spare room */

    uint64_t backwards_meetings; /* in the input */
    uint64_t undone;             /* matches and meetings found to be wrong */
    uint64_t rematch_budget;     /* steps that may still be scanned to pair ends anew */
} Clocks;

/* The time of a step in one of the versions: the input's, or `fitted`. */
typedef struct {
    const Nanos *first;
    size_t stride;
} Times;

static inline Nanos time_at(Times times, uint32_t step) {
    return times.first[step * times.stride];
}

/* Stays within NANOS_LIMIT, whatever the input holds. */
static inline Nanos bounded_sum(Nanos a, Nanos b) {
    Nanos sum;
    if (__builtin_add_overflow(a, b, &sum))
        return a < 0 ? -NANOS_LIMIT : NANOS_LIMIT;
    return CLAMPED(sum, -NANOS_LIMIT, NANOS_LIMIT);
}

static inline Nanos lane_clock_correct(const LaneClock *clock, Nanos reading) {
    Nanos gained = (Nanos)(clock->excess * (double)(reading - clock->base));
    return bounded_sum(reading - gained, clock->shift);
}

/* meetings.c: groups collective calls into meetings. */
bool clocks_find_meetings(Clocks *clocks, Error *error);

/* Whether some call leaves a meeting before it can have. */
bool clocks_meeting_is_backwards(const Clocks *clocks, const Meeting *meeting, Times times);

/* bounds.c: builds the graph and its bounds from the present matches, meetings and times. */
bool clocks_find_bounds(Clocks *clocks, Error *error);

/* drift.c: sets each lane's `base` and `excess`. */
bool clocks_fit_drifts(Clocks *clocks, Error *error);

/* offset.c: sets each lane's `shift`, and what follows it. */
bool clocks_fit_offsets(Clocks *clocks, Error *error);

/* jumps.c: takes sudden jumps out of the steps' own times, judging by `fitted`. */
bool clocks_remove_jumps(Clocks *clocks, bool *found, Error *error);

/* undo.c: takes an arrival or a receive from its message. Where a send seems to have been lost,
 * that message and those after it in its queue each get the next one. */
void clocks_undo_end(Clocks *clocks, uint32_t step);

/* Undoes backwards matches if lost sends explain them better than clocks do. */
void clocks_undo_lost_sends(Clocks *clocks, Times times);

/* Undoes suspect matches that run well backwards in `fitted`. */
void clocks_undo_misfits(Clocks *clocks);

/* logical.c: fills `logical` from `fitted`, and undoes what closes causal cycles. */
bool clocks_run_logical(Clocks *clocks, Error *error);

/* smooth.c: gives the steps their `logical` times, with each jump spread over what precedes it. */
bool clocks_smooth(Clocks *clocks, Error *error);

/* clock_report.c: tells the health report what was done, and why. */
bool clocks_report(const Clocks *clocks, Error *error);

#endif
