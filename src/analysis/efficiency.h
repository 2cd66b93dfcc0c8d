/* How the ranks spend the run, without start-up and shut-down, and the efficiencies that the POP
 * project defines. Times are nanoseconds, and sums stop at INT64_MAX. Nothing here depends on the
 * network or the placement. The front end is left out. */
#ifndef SEECUBE_ANALYSIS_EFFICIENCY_H
#define SEECUBE_ANALYSIS_EFFICIENCY_H

#include "analysis/run_span.h"
#include "analysis/table.h"

typedef struct {
    Nanos compute;
    Nanos wait; /* in `wait` and `collective` */
} RankTime;

typedef struct {
    Rank rank;
    Nanos compute;
} BusyRank;

enum { EFFICIENCY_BUSIEST = 8 };

typedef struct {
    RunSpan span;
    Nanos time[ACTIVITY_COUNT]; /* summed over ranks; 0 for ACTIVITY_NONE */
    Nanos mean_compute, most_compute;
    BusyRank busiest[EFFICIENCY_BUSIEST]; /* most computing first, and ties in order of rank */
    uint32_t busiest_count;
    /* False, and the three below are 0, if no rank computes, or if the trace has messages but does
     * not record when ranks are blocked. */
    bool known;
    double load_balance;             /* mean over greatest computing time */
    double communication_efficiency; /* greatest computing time over the span */
    double parallel_efficiency;      /* their product */
} Efficiency;

/* `by_rank` may be NULL. Otherwise it is zeroed, with room for every rank. */
bool efficiency_measure(const Index *index, const Progress *progress, Efficiency *efficiency,
                        RankTime *by_rank, Error *error);

/* The time in `wait` and `collective`, summed over ranks. */
Nanos efficiency_wait_time(const Efficiency *efficiency);

/* The activity's share of the time in all activities, or 0 if there is none. */
double efficiency_share(const Efficiency *efficiency, Activity activity);

/* One of the three efficiencies as a cell, which has no value unless they are known. */
static inline Datum efficiency_datum(const Efficiency *efficiency, double value) {
    return datum_share(value, efficiency->known);
}

#endif
