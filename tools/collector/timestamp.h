/* The time of an event. It is the kernel's monotonic clock, moved to the epoch. Where the kernel
 * itself counts by the processor's time stamp counter, and so vouches that all cores agree on it,
 * the clock is read only every few milliseconds, and the counter gives the times between. */
#ifndef SEECUBE_COLLECTOR_TIMESTAMP_H
#define SEECUBE_COLLECTOR_TIMESTAMP_H

#include <stdint.h>
#include <time.h>

#define NANOS_PER_SECOND INT64_C(1000000000)

/* Call it once, before the times matter. */
void timestamp_begin(void);

/* Nanoseconds since the epoch. They never step, and on one thread never go back. */
int64_t timestamp_now(void);

/* One of the kernel's clocks, in nanoseconds. */
int64_t timestamp_of_clock(clockid_t clock);

#endif
