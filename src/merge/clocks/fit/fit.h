/* The result of fitting clocks: a linear correction for each stream's clock. drift.h and then
 * offset.h fill it. */
#ifndef SEECUBE_MERGE_CLOCKS_FIT_FIT_H
#define SEECUBE_MERGE_CLOCKS_FIT_FIT_H

#include "merge/clocks/fit/bounds.h"

/* Symmetric least latencies locate a clock far more closely than they bound it. Other estimates may
 * be off by their whole width, so their width is multiplied by this when they are weighted. */
enum { LOOSE_FACTOR = 16 };

#define RATE_STEPS 1e12      /* rates are solved for as whole multiples of 1 / RATE_STEPS */
#define CRYSTAL_DRIFT 500e-6 /* a larger drift is believed only if no line fits without it */

/* The caller provides the array. */
typedef struct {
    StreamClock *clocks; /* by stream */
    Nanos typical_gap;   /* the median least round trip; 0 if there is none */
    Nanos least_latency; /* given to a message that would run backwards */
    double drift_margin; /* the median of how far drifts could be off; 0 if none was measured */
} FittedClocks;

/* A time of a stream by the fit so far. */
static inline Nanos fit_time(const FittedClocks *fit, const ClockBounds *bounds, uint32_t stream,
                             Nanos reading) {
    return clock_correct(&fit->clocks[bounds->clock_of[stream]], reading);
}

#endif
