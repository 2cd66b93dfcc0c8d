#include "analysis/compare/cause.h"

#include <math.h>

/* Lengths within this ratio count as equal, since repeats of one run vary as much. */
#define SAME_LENGTH 1.05

/* A cause accounts for at least this share of the difference. */
#define LEAST_SHARE (1.0 / 3)

const char *const compare_cause_names[CAUSE_COUNT] = {
    "none", "contention", "traffic", "distance", "computing", "imbalance", "unknown"};

static bool grew(double slow, double fast) {
    return slow > fast * COMPARE_SIGNIFICANT;
}

static bool sends_more(const TopTotals *slow, const TopTotals *fast) {
    bool more = grew((double)slow->bytes, (double)fast->bytes) ||
                grew((double)slow->messages, (double)fast->messages);
    for (size_t i = 0; i < MISSING_KIND_COUNT; i++) {
        const MissingCalls *a = &slow->missing.by_kind[i], *b = &fast->missing.by_kind[i];
        more |=
            grew((double)a->time, (double)b->time) &&
            (grew((double)a->bytes, (double)b->bytes) || grew((double)a->calls, (double)b->calls));
    }
    return more;
}

static double communicating(const Losses *losses) {
    return losses->time[LOSS_CONTENTION] + losses->time[LOSS_SMALL_MESSAGES] +
           losses->time[LOSS_TRANSFERS] + losses->time[LOSS_COLLECTIVES];
}

static double uneven(const Measures *side) {
    const Efficiency *efficiency = &side->totals.efficiency;
    return fmax((double)(efficiency->most_compute - efficiency->mean_compute),
                losses_to_lateness(&side->losses));
}

/* How much of the flights' time is delay. Slower links leave that as it is. */
static double delayed_share(const Measures *side) {
    return share_of((double)side->contention.delay, (double)side->totals.flight_time);
}

static double time_of_mean_rank(const Measures *side) {
    return (double)side->totals.efficiency.mean_compute + side->losses.time[LOSS_IO] +
           share_of((double)side->waits.blocked_time,
                    index_model(side->side.index)->placement.rank_count);
}

/* Where some ranks end early, as the senders of a gather do, the mean rank's time grows less than
 * the run's. Returns the factor between the two. */
static double factor_for_ended_ranks(const Measures *slow, const Measures *fast) {
    double growth = time_of_mean_rank(slow) - time_of_mean_rank(fast);
    return growth > 0 ? fmax((measured_span(slow) - measured_span(fast)) / growth, 1) : 1;
}

CompareCause compare_find_cause(const Measures *slow, const Measures *fast, double *explained) {
    const TopTotals *a = &slow->totals, *b = &fast->totals;
    double difference = measured_span(slow) - measured_span(fast);
    *explained = 0;
    if (compare_is_one_run(&slow->side, &fast->side) ||
        measured_span(slow) <= measured_span(fast) * SAME_LENGTH)
        return CAUSE_NONE;
    double computing = (double)(a->efficiency.mean_compute - b->efficiency.mean_compute);
    double imbalance = uneven(slow) - uneven(fast);
    double factor = factor_for_ended_ranks(slow, fast);
    double messages = factor * (communicating(&slow->losses) - communicating(&fast->losses));

    /* If the trace shows no blocking, waiting looks like computing, so only flight times can be
     * used. */
    if (slow->waits.blocked_time == 0) {
        messages = fmin((double)(a->flight_time - b->flight_time), difference);
        computing = fmin(computing, difference - messages);
        imbalance = fmin(imbalance, difference - messages);
    }
    *explained = fmin(fmax(fmax(computing, imbalance), messages), difference);
    if (*explained < LEAST_SHARE * difference)
        return CAUSE_UNKNOWN;
    if (messages < fmax(computing, imbalance))
        return computing > imbalance ? CAUSE_COMPUTING : CAUSE_IMBALANCE;
    double contention =
        factor * (slow->losses.time[LOSS_CONTENTION] - fast->losses.time[LOSS_CONTENTION]);
    if (contention >= messages / 3 && grew(delayed_share(slow), delayed_share(fast)) &&
        !grew((double)a->bytes, (double)b->bytes)) {
        *explained = fmin(contention, difference);
        return CAUSE_CONTENTION;
    }
    if (sends_more(a, b))
        return CAUSE_TRAFFIC;
    bool used_network = !index_model(slow->side.index)->on_one_host;
    return used_network && grew(measured_hops(slow), measured_hops(fast)) ? CAUSE_DISTANCE
                                                                          : CAUSE_UNKNOWN;
}
