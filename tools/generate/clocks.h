/* Faulty clocks for the nodes. They draw on no random numbers of the simulation, so a run without
 * them gives the true times of the same run with them. */
#ifndef SEECUBE_GENERATE_CLOCKS_H
#define SEECUBE_GENERATE_CLOCKS_H

#include "base/nanos.h"

/* Each node's errors are drawn evenly from within these of zero. Node 0 keeps true time. */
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
