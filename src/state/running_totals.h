/* Running totals of a group of ranks, and of the whole machine. The summary of any stretch of time
 * is the difference of two. They follow from changes alone, with no other state. */
#ifndef SEECUBE_STATE_RUNNING_TOTALS_H
#define SEECUBE_STATE_RUNNING_TOTALS_H

#include "state/change.h"
#include "state/integral.h"

enum { CENSUS_MOST_BYTES = (2 * ACTIVITY_COUNT + 2) * VARINT_MOST_BYTES };

typedef struct {
    Integral ranks[ACTIVITY_COUNT]; /* in each activity; ACTIVITY_NONE is what the others leave */
    uint64_t messages;              /* sent */
} RunningTotals;

/* The rank whose census a change alters, or UINT32_MAX. */
static inline uint32_t running_totals_rank(const Change *change) {
    if (change->kind == CHANGE_ACTIVITY)
        return change->subject;
    return change->kind == CHANGE_SEND ? change->departure.source : UINT32_MAX;
}

/* For a change that has a running_totals_rank. */
static inline void running_totals_apply(RunningTotals *census, const Change *change) {
    if (change->kind == CHANGE_ACTIVITY) {
        Nanos time = change->time;
        Integral *after = &census->ranks[change->activity.after];
        integral_lower(&census->ranks[change->activity.before], time);
        integral_raise(after, time);
    } else {
        census->messages++;
    }
}

uint8_t *running_totals_put(uint8_t *out, const RunningTotals *census, Nanos time);
void running_totals_get(VarintReader *reader, RunningTotals *census, Nanos time);

/* Groups hold 2^shift ranks. 0 where there are too few ranks to need a census by groups. */
unsigned running_totals_group_shift(uint32_t rank_count);

/* The host's messages count in it, and its activities do not. */
typedef struct {
    RunningTotals census;
    Integral flights;
    uint64_t under_way; /* messages that are held, in flight, or queued for a receive to come */
    uint64_t bytes;     /* sent */
} Totals;

static inline void totals_apply(Totals *totals, const Change *change, uint32_t rank_count) {
    if (change->kind == CHANGE_ACTIVITY && change->subject < rank_count) {
        running_totals_apply(&totals->census, change);
    } else if (change->kind == CHANGE_SEND) {
        totals->census.messages++;
        totals->bytes += change->departure.bytes;
        totals->under_way++;
    }
    if (change_starts_flight(change))
        integral_raise(&totals->flights, change->time);
    else if (change_ends_flight(change))
        integral_lower(&totals->flights, change->time);
    totals->under_way -= change_frees_slot(change);
}

#endif
