/* Where the time that ranks do not compute goes, by cause. Findings and comparisons both rest on
 * this. */
#ifndef SEECUBE_ANALYSIS_LOSSES_H
#define SEECUBE_ANALYSIS_LOSSES_H

#include "analysis/top.h"
#include "analysis/waits/totals.h"

/* The first four are one thing, waiting for ranks that compute, so at most one of them is above 0.
 * It has the name that fits that waiting best. */
typedef enum {
    LOSS_IMBALANCE,
    LOSS_LATE_SENDERS,
    LOSS_LATE_RECEIVERS,
    LOSS_LATE_MEMBERS, /* of collectives, though all compute equally in the end */
    LOSS_CONTENTION,
    LOSS_SMALL_MESSAGES,
    LOSS_TRANSFERS, /* of other messages, with no other in their way */
    LOSS_COLLECTIVES,
    LOSS_IO,
    LOSS_UNEXPLAINED,
    LOSS_COUNT
} LossKind;

typedef struct {
    double time[LOSS_COUNT]; /* nanoseconds for the mean rank, within the run's span */
} Losses;

/* Waiting for a rank that is itself in a transfer counts towards what holds that rank up. */
Losses losses_of(const Index *index, const TopTotals *top, const WaitTotals *waits,
                 const Contention *contention);

/* The first four together. */
double losses_to_lateness(const Losses *losses);

#endif
