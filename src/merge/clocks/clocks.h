/* Clock repair: its working state and its stages. doc/merging.md explains the method. */
#ifndef SEECUBE_MERGE_CLOCKS_CLOCKS_H
#define SEECUBE_MERGE_CLOCKS_CLOCKS_H

#include "merge/clocks/graph.h"
#include "merge/merger.h"
#include "merge/sort.h"

#define CLOCK_STAGE "Repairing clocks"

/* From this many samples on, the quickest of them trace out the least latency. */
enum { MANY_SAMPLES = 16 };

/* Least latencies show a clock far more closely than they bound it. Other estimates may be off by
 * their whole width, which counts this many times in their weight. */
enum { LOOSE_FACTOR = 16 };

/* A longer round trip more likely shows a late receiver, or a large message, than latency. */
#define QUICK_ROUND_TRIP (NANOS_PER_SECOND / 1000)

#define RATE_STEPS 1e12      /* drifts are solved for in whole numbers of these parts */
#define CRYSTAL_DRIFT 500e-6 /* more is believed only where no line without it fits */

/* One rank's part in a collective. The envelope of its entry links to it. */
typedef struct {
    uint32_t entry, exit; /* steps; `exit` is NOWHERE if the lane ends first */
    uint32_t meeting;
    uint32_t next;      /* the next call in the meeting */
    uint32_t next_open; /* for the logical clock: the call of another thread that ends next */
    bool gives;         /* no taker leaves before it has entered */
    bool takes;
} Call;

/* The calls that make up one collective operation. */
typedef struct {
    uint32_t first;  /* call */
    uint32_t anchor; /* the call of its root, or else the first */
    uint32_t size;
    bool binds;          /* false if it says nothing about clocks, or was found to be wrong */
    bool doubtful;       /* ranks differ in their numbers of calls on its communicator */
    Nanos shortest_call; /* of those that wait for others */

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
    Nanos awaited; /* the longest wait for just one of its points; NANOS_LIMIT for an arrival */
    uint64_t least_arrived; /* the size of the smallest arrival among its points, plus 1; or 0 */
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

    /* By lane: the lowest lane that has the same clock. Only such lanes have arcs and are fitted.
     */
    uint32_t *clock_of;
    bool ignores_hosts; /* each lane has its own clock, wherever it ran */
    bool shares_clocks; /* some lane has the clock of another */

    /* The most by which a message or a collective runs backwards before the fit. Some clock is at
     * least that far off, so estimates that may be wrong by less do no harm. */
    Nanos proven_error;

    Graph graph; /* of clocks. An arc's length is the least latency on it, as corrected so far. */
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

static inline Times input_times(const Merger *merger) {
    return (Times){&merger->steps[0].time, sizeof(Step) / sizeof(Nanos)};
}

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

/* The time of a step by the fit so far. */
static inline Nanos clocks_corrected(const Clocks *clocks, uint32_t at) {
    const Step *step = &clocks->merger->steps[at];
    return lane_clock_correct(&clocks->lanes[clocks->clock_of[step->lane]], step->time);
}

/* meetings.c: groups collective calls into meetings. */
bool clocks_find_meetings(Clocks *clocks, Error *error);

/* By how much some call leaves a meeting before it can have; 0 if none does. */
Nanos clocks_meeting_violation(const Clocks *clocks, const Meeting *meeting, Times times);

/* bounds.c: builds the graph and its bounds from the present matches, meetings and times, and sets
 * `clock_of` and `proven_error`. */
bool clocks_find_bounds(Clocks *clocks, Error *error);

/* Whether the quickest messages on an arc and on its reverse can be taken to be equally quick.
 * `gap` is their round trip. */
bool clocks_pair_is_symmetric(const Clocks *clocks, uint32_t arc, Nanos gap);

/* hosts.c: sets `clock_of` and `shares_clocks`, from a graph of single lanes. */
bool clocks_find_shared(Clocks *clocks, Error *error);

/* exits.c: appends Relations between the clocks' rates, or their shifts, that make the members of
 * barriers and the like leave together. */
bool clocks_relate_exit_rates(const Clocks *clocks, Scratch *relations, Error *error);
bool clocks_relate_exit_shifts(const Clocks *clocks, Scratch *relations, Error *error);

/* least_change.c: finds the least `moves`, by group, after which nothing between two groups runs
 * backwards. `groups` is by clock, and group 0 stays. Where bounds contradict each other, they are
 * loosened by up to `most_slack`; if that is not enough, all moves are 0. */
bool clocks_find_least_change(const Clocks *clocks, const uint32_t *groups, Nanos most_slack,
                              Nanos *moves, Error *error);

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

/* one_way.c: for a trace in which nothing runs backwards. Warns of offsets that one-way traffic
 * seems to hide. */
bool clocks_check_one_way(Clocks *clocks, Error *error);

#endif
