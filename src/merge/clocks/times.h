/* Reading and adding times in clock repair. */
#ifndef SEECUBE_MERGE_CLOCKS_TIMES_H
#define SEECUBE_MERGE_CLOCKS_TIMES_H

#include "merge/streams.h"

/* The name under which every stage reports its progress. */
#define CLOCK_STAGE "Repairing clocks"

/* One version of the times of all records: those in the records, or an array by record. */
typedef struct {
    const Nanos *first;
    size_t stride;
} RecordTimes;

static inline RecordTimes input_times(const Streams *streams) {
    return (RecordTimes){&streams->records[0].time, sizeof(EventRecord) / sizeof(Nanos)};
}

static inline Nanos time_at(RecordTimes times, uint32_t record) {
    return times.first[record * times.stride];
}

/* Stays within NANOS_LIMIT, whatever the input holds. */
static inline Nanos bounded_sum(Nanos a, Nanos b) {
    Nanos sum;
    if (__builtin_add_overflow(a, b, &sum))
        return a < 0 ? -NANOS_LIMIT : NANOS_LIMIT;
    return CLAMPED(sum, -NANOS_LIMIT, NANOS_LIMIT);
}

#endif
