/* The result of fitting clocks: a linear correction for each stream's clock. drift.h and then
 * offset.h fill it. */
#ifndef SEECUBE_MERGE_CLOCKS_FIT_H
#define SEECUBE_MERGE_CLOCKS_FIT_H

#include "merge/clocks/bounds.h"

/* Symmetric least latencies locate a clock far more closely than they bound it. Other estimates may
 * be off by their whole width, so their width is multiplied by this when they are weighted. */
enum { LOOSE_FACTOR = 16 };

#define RATE_STEPS 1e12      /* rates are solved for as whole multiples of 1 / RATE_STEPS */
#define CRYSTAL_DRIFT 500e-6 /* a larger drift is believed only if no line fits without it */

typedef struct {
    Nanos base;         /* the reading at which `excess` has had no effect */
    Nanos shift;        /* added to every reading */
    double excess;      /* the share of each interval that is taken off */
    Nanos uncertainty;  /* NANOS_NEVER if it is unbounded */
    Nanos most_delayed; /* the most by which the logical clock then moved a record */
    uint32_t links,
        broken_links; /* clocks that it has two-way traffic with; those that fit no line */
} StreamClock;

/* The caller provides both arrays. */
typedef struct {
    StreamClock *clocks; /* by stream */
    Nanos *times;        /* by record: its corrected time, once the fit is complete */
    Nanos typical_gap;   /* the median least round trip; 0 if there is none */
    Nanos least_latency; /* given to a message that would run backwards */
    double drift_margin; /* the median of how far drifts could be off; 0 if none was measured */
} FittedClocks;

static inline Nanos clock_correct(const StreamClock *clock, Nanos reading) {
    Nanos gained = (Nanos)(clock->excess * (double)(reading - clock->base));
    return bounded_sum(reading - gained, clock->shift);
}

/* The time of a record by the fit so far. */
static inline Nanos fit_time(const FittedClocks *fit, const ClockBounds *bounds, uint32_t at) {
    const EventRecord *record = &bounds->streams->records[at];
    return clock_correct(&fit->clocks[bounds->clock_of[record->stream]], record->time);
}

#endif
