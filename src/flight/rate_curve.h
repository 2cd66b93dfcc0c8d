/* How the bytes of a flight are spread over its time. */
#ifndef SEECUBE_FLIGHT_RATE_CURVE_H
#define SEECUBE_FLIGHT_RATE_CURVE_H

#include "base/nanos.h"

/* A moment at which a flight's rate changes, and the bytes that are through by then. */
typedef struct {
    Nanos time;
    uint64_t bytes;
} RatePoint;

/* Times and bytes both rise, and lie strictly within the flight. With no points the rate is even.
 * With store and forward, bytes count again on each hop, and every hop but the last ends at a
 * point.
 */
typedef struct {
    const RatePoint *points;
    uint32_t count;
} RatePoints;

/* With store and forward, a flight spends an equal time on each of its `hops` channels. Returns how
 * long after its start it has finished `done` of them. */
static inline Nanos time_after_hops(Nanos duration, uint32_t done, uint32_t hops) {
    return nanos_scale(duration, done, hops);
}

#endif
