/* Running totals of a group of ranks, and of the whole machine. The summary of any interval is the
 * difference of the totals at its ends. They follow from changes alone, with no other state. */
#ifndef SEECUBE_STATE_RUNNING_TOTALS_H
#define SEECUBE_STATE_RUNNING_TOTALS_H

#include "state/change.h"
#include "state/integral.h"

enum { RUNNING_TOTALS_MOST_BYTES = (2 * ACTIVITY_COUNT + 2) * VARINT_MOST_BYTES };

typedef struct {
    Integral ranks[ACTIVITY_COUNT]; /* how many are in each; the rest are in ACTIVITY_NONE */
    uint64_t messages;              /* sent */
} RunningTotals;

/* The rank whose totals a change alters, or UINT32_MAX. */
static inline uint32_t running_totals_rank(const Change *change) {
    if (change->kind == CHANGE_ACTIVITY)
        return change->subject;
    return change->kind == CHANGE_SEND ? change->departure.source : UINT32_MAX;
}

/* For a change that has a running_totals_rank. */
static inline void running_totals_apply(RunningTotals *running, const Change *change) {
    if (change->kind == CHANGE_ACTIVITY) {
        Nanos time = change->time;
        Integral *after = &running->ranks[change->activity.after];
        integral_lower(&running->ranks[change->activity.before], time);
        integral_raise(after, time);
    } else {
        running->messages++;
    }
}

uint8_t *running_totals_put(uint8_t *out, const RunningTotals *running, Nanos time);
void running_totals_get(VarintReader *reader, RunningTotals *running, Nanos time);

/* `sign` is 1, or UINT64_MAX to subtract. */
void running_totals_add(RunningTotals *sum, const RunningTotals *other, uint64_t sign);

/* Groups hold 2^shift ranks. The shift is 0 where there are too few ranks to need groups. */
unsigned running_totals_group_shift(uint32_t rank_count);
uint32_t running_totals_group_count(uint32_t rank_count);

/* The front end's messages count in these, and its activities do not. */
typedef struct {
    RunningTotals running;
    Integral flights;
    uint64_t under_way; /* messages that are held, in flight, or queued for a receive to come */
    uint64_t bytes;     /* sent */
} MachineTotals;

enum { MACHINE_TOTALS_MOST_BYTES = RUNNING_TOTALS_MOST_BYTES + 4 * VARINT_MOST_BYTES };

uint8_t *machine_totals_put(uint8_t *out, const MachineTotals *totals, Nanos time);
void machine_totals_get(VarintReader *reader, MachineTotals *totals, Nanos time);
void machine_totals_add(MachineTotals *sum, const MachineTotals *other, uint64_t sign);

static inline void machine_totals_apply(MachineTotals *totals, const Change *change,
                                        uint32_t rank_count) {
    if (change->kind == CHANGE_ACTIVITY && change->subject < rank_count) {
        running_totals_apply(&totals->running, change);
    } else if (change->kind == CHANGE_SEND) {
        totals->running.messages++;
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
