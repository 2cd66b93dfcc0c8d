/* Divides the time in which ranks do not compute among its causes. Findings and comparisons both
 * use this. */
#ifndef SEECUBE_ANALYSIS_LOSSES_H
#define SEECUBE_ANALYSIS_LOSSES_H

#include "analysis/top.h"
#include "analysis/waits/totals.h"

/* The first four are all names for waiting for ranks that compute. That time goes to the one name
 * that fits it best, so at most one of the four is above 0. */
typedef enum {
    LOSS_IMBALANCE,
    LOSS_LATE_SENDERS,
    LOSS_LATE_RECEIVERS,
    LOSS_LATE_MEMBERS, /* of collectives, though all compute equally in the end */
    LOSS_CONTENTION,
    LOSS_SMALL_MESSAGES,
    LOSS_TRANSFERS, /* of other messages, without contention */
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

/* The sum of the first four kinds. */
double losses_to_lateness(const Losses *losses);

#endif
