#include "analysis/losses.h"

#include "analysis/sums.h"
#include "base/minmax.h"

#include <math.h>

/* Messages count as many and small if the mean rank sends at least MANY_MESSAGES, their mean size
 * is at most SMALL_BYTES, and each blocks ranks no longer than LONGEST_CALL (ns) or a few
 * latencies. */
enum { MANY_MESSAGES = 50, SMALL_BYTES = 1024, LONGEST_CALL = 50000, LATENCIES_PER_MESSAGE = 5 };

static double own_lateness(const WaitTotals *waits, WaitKind kind) {
    return (double)(waits->by_kind[kind] - waits->passed_on[kind]);
}

static bool has_many_small_messages(const Index *index, const TopTotals *top, double blocked) {
    const TraceInfo *info = trace_info(index_trace(index));
    double latency = (double)index_flight_basis(index)->speed.latency;
    return trace_info_has_sizes(info) &&
           top->messages >= (int64_t)MANY_MESSAGES * info->rank_count &&
           top->bytes / top->messages <= SMALL_BYTES &&
           blocked / (double)top->messages <= fmax(LONGEST_CALL, LATENCIES_PER_MESSAGE * latency);
}

/* Uneven work makes ranks wait in every kind of call, and for all the busy ranks. So waiting that
 * is nearly all in one kind of call, or for one rank, is named after that call instead. Times are
 * summed over ranks. */
static LossKind name_lateness(const WaitTotals *waits, const Losses *late, double imbalance) {
    const double *time = late->time;
    double all = losses_to_lateness(late);
    LossKind kind = time[LOSS_LATE_RECEIVERS] > time[LOSS_LATE_SENDERS] ? LOSS_LATE_RECEIVERS
                                                                        : LOSS_LATE_SENDERS;
    bool one_rank = (double)waits->late_ranks[0].lateness >= 0.9 * (double)waits->lateness;
    if (all > imbalance / 4 && time[kind] >= (one_rank ? 0.2 : 0.85) * all)
        return kind;
    if (imbalance >= all / 2)
        return LOSS_IMBALANCE;
    return time[LOSS_LATE_MEMBERS] > time[kind] ? LOSS_LATE_MEMBERS : kind;
}

/* Gives each cause of a transfer's time its share of the waiting that was passed on. Contention
 * weighs most: transfers that take their usual time keep ranks in step, and delays do not. */
static void share_passed_on(const WaitTotals *waits, Losses *losses) {
    static const double weights[LOSS_COUNT] = {[LOSS_CONTENTION] = 10,
                                               [LOSS_TRANSFERS] = 1,
                                               [LOSS_COLLECTIVES] = 1,
                                               [LOSS_UNEXPLAINED] = 1};
    double passed_on = 0, all = 0;
    for (size_t kind = 0; kind < BLOCKED_KIND_COUNT; kind++)
        passed_on += (double)waits->passed_on[kind];
    for (size_t kind = 0; kind < LOSS_COUNT; kind++)
        all += weights[kind] * losses->time[kind];
    for (size_t kind = 0; kind < LOSS_COUNT; kind++)
        losses->time[kind] *= 1 + weights[kind] * share_of(passed_on, all);
}

Losses losses_of(const Index *index, const TopTotals *top, const WaitTotals *waits,
                 const Contention *contention) {
    const Efficiency *efficiency = &top->efficiency;
    const Nanos *kinds = waits->by_kind;
    double ranks = GREATER(trace_info(index_trace(index))->rank_count, 1);
    double transfers = (double)kinds[WAIT_IN_TRANSIT] + (double)kinds[WAIT_SENDING] +
                       (double)kinds[WAIT_RECEIVING];
    Losses losses = {{
        [LOSS_CONTENTION] = (double)contention->waited,
        [LOSS_TRANSFERS] = fmax(transfers - (double)contention->waited, 0),
        [LOSS_COLLECTIVES] = (double)kinds[WAIT_IN_COLLECTIVE],
        [LOSS_IO] = (double)efficiency->time[ACTIVITY_IO],
        [LOSS_UNEXPLAINED] = (double)kinds[WAIT_UNEXPLAINED],
    }};
    share_passed_on(waits, &losses);
    Losses late = {{
        [LOSS_LATE_SENDERS] = own_lateness(waits, WAIT_LATE_SENDER),
        [LOSS_LATE_RECEIVERS] =
            own_lateness(waits, WAIT_LATE_RECEIVER) + own_lateness(waits, WAIT_HELD_IN_SEND),
        [LOSS_LATE_MEMBERS] = own_lateness(waits, WAIT_LATE_MEMBER),
    }};

    /* The short gaps between small sends do not make a late sender. */
    double on_messages =
        losses.time[LOSS_TRANSFERS] + late.time[LOSS_LATE_SENDERS] + late.time[LOSS_LATE_RECEIVERS];
    double imbalance = (double)(efficiency->most_compute - efficiency->mean_compute) * ranks;
    if (top->messages > 0 && has_many_small_messages(index, top, on_messages) &&
        imbalance < on_messages / 2) {
        losses.time[LOSS_SMALL_MESSAGES] = on_messages;
        losses.time[LOSS_TRANSFERS] = 0;
        late.time[LOSS_LATE_SENDERS] = late.time[LOSS_LATE_RECEIVERS] = 0;
    }
    imbalance = efficiency->known ? imbalance : 0;
    LossKind name = name_lateness(waits, &late, imbalance);
    losses.time[name] = fmax(losses_to_lateness(&late), name == LOSS_IMBALANCE ? imbalance : 0);
    for (size_t kind = 0; kind < LOSS_COUNT; kind++)
        losses.time[kind] /= ranks;
    return losses;
}

double losses_to_lateness(const Losses *losses) {
    return losses->time[LOSS_IMBALANCE] + losses->time[LOSS_LATE_SENDERS] +
           losses->time[LOSS_LATE_RECEIVERS] + losses->time[LOSS_LATE_MEMBERS];
}
