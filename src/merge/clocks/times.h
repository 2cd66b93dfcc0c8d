/* Reading and adding times in clock repair. */
#ifndef SEECUBE_MERGE_CLOCKS_TIMES_H
#define SEECUBE_MERGE_CLOCKS_TIMES_H

#include "merge/matches.h"

/* The name under which every stage reports its progress. */
#define CLOCK_STAGE "Repairing clocks"

/* Stays within NANOS_LIMIT, whatever the input holds. */
static inline Nanos bounded_sum(Nanos a, Nanos b) {
    Nanos sum;
    if (__builtin_add_overflow(a, b, &sum))
        return a < 0 ? -NANOS_LIMIT : NANOS_LIMIT;
    return CLAMPED(sum, -NANOS_LIMIT, NANOS_LIMIT);
}

/* A linear correction of a clock. */
typedef struct {
    Nanos base;        /* the reading at which `excess` has had no effect */
    Nanos shift;       /* added to every reading */
    double excess;     /* the share of each interval that is taken off */
    Nanos uncertainty; /* NANOS_NEVER if it is unbounded */
    uint32_t links,
        broken_links; /* clocks that it has two-way traffic with; those that fit no line */
} StreamClock;

static inline Nanos clock_correct(const StreamClock *clock, Nanos reading) {
    Nanos gained = (Nanos)(clock->excess * (double)(reading - clock->base));
    return bounded_sum(reading - gained, clock->shift);
}

/* One version of the times: those in the records, corrected by `clocks` unless that is NULL. They
 * are worked out as they are needed, which takes no storage. */
typedef struct {
    const Streams *streams;
    const Matches *matches;
    const StreamClock *clocks; /* by stream */
} RecordTimes;

/* Of a record in an own stream. */
static inline Nanos time_at(RecordTimes times, uint32_t at) {
    const EventRecord *record = &times.streams->records[at];
    return times.clocks ? clock_correct(&times.clocks[record->stream], record->time) : record->time;
}

/* Of a match's send, which may be in another process. */
static inline Nanos time_sent(RecordTimes times, uint32_t match) {
    Nanos reading = times.matches->send_times[match];
    return times.clocks ? clock_correct(&times.clocks[times.matches->items[match].source], reading)
                        : reading;
}

/* Takes the matches' `send_times` from the records again, in all processes. */
bool times_reload_sends(PassRunner *runner, Matches *matches, Error *error);

/* Fills `ends`, by match, with the time of its first end, in all processes; NANOS_NEVER if it has
 * none. The times are taken from `by_record`, unless that is NULL. */
bool times_of_first_ends(PassRunner *runner, RecordTimes times, const Nanos *by_record, Nanos *ends,
                         Error *error);

#endif
