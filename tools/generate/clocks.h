/* Faulty clocks for the nodes. They do not use the simulation's random numbers, so the same run
 * without them gives its true times. */
#ifndef SEECUBE_GENERATE_CLOCKS_H
#define SEECUBE_GENERATE_CLOCKS_H

#include "base/nanos.h"

/* Each node's errors are drawn uniformly between minus and plus these. Node 0 keeps true time. */
typedef struct {
    Nanos offset;
    int64_t drift; /* parts per billion */
} ClockLimits;

typedef struct {
    Nanos offset;
    int64_t drift; /* parts per billion by which it runs fast */
} NodeClock;

NodeClock clock_of_node(ClockLimits limits, uint64_t seed, uint32_t node);

/* `time` is true time, from 0. */
Nanos clock_reading(NodeClock clock, Nanos time);

#endif
