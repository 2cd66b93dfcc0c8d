#include "predict/calibration.h"

#include "network/bandwidth.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* The trials may cost this much, as ExecutionResult counts work, and one whole run more. That
     * is about half a second. A fit of the link speed gets its least trials whatever they cost. */
    MOST_WORK = 40000000,
    LEAST_TRIALS = 12,
    SIMPLEX_STEPS = 25,
    LATENCY_BOUND_BYTES = 4096, /* where the mean message is smaller, the latency may matter most */
    USUAL_HOST_LATENCY = 1000,
    LEAST_LATENCY = 10,
};

#define USUAL_HOST_BANDWIDTH 4e9

/* Calls that are off by this share of all the threads' time need no fitting. */
#define GOOD_ENOUGH 0.001

/* In a long run, link sharing is itself approximate, and leaves an error that no fit removes. */
#define GOOD_ENOUGH_IF_LONG 0.02

/* A cost changes if that takes this share off the error. The waits of a real run are noisy, and any
 * further cost fits some of that noise. So all but the link speed must halve the error, or take off
 * a good share of all the threads' time. */
#define LEAST_GAIN 0.03
#define LEAST_FURTHER_GAIN 0.5
#define LEAST_FURTHER_TIME 0.04

/* A rule only holds or not, so it can fit little noise. */
#define LEAST_GAIN_OF_RULE 0.2

/* How much worse a fit with bursts may be, where the trace proves that there are some. */
#define PROVEN_BURSTS_LOSS 0.25

/* An error within this factor of the best may differ from it only by chance. */
#define LEVEL_GROUND 1.1

typedef enum { FIT_BANDWIDTH, FIT_LATENCY, FIT_HOST_BANDWIDTH, FIT_HOST_LATENCY } FittedCost;

typedef struct {
    const Program *program;
    Conditions trial;
    const Progress *progress;
    Error *error;
    bool failed;
    int trials;
    uint64_t work, most_work;
    double thread_time; /* about that of the sample */
    bool fits_bandwidth, fits_latency;
    bool uses_hosts, holds_messages, has_unequal_hops;
} Calibration;

typedef struct {
    MessageCosts costs;
    double error;
} CostTrial;

MessageCosts costs_first_guess(const Program *program, const Model *recorded, LinkSpeed speed) {
    MessageCosts costs = {speed, speed.latency, .mean_hops = 1,
                          .buffers_sends = program->protocol.buffers_large_sends};
    if (recorded->machine != machine_at(0))
        return costs;

    /* A message within a host is seldom what a rank waits for, so the estimate is mostly low. */
    costs.speed.host_bandwidth = GREATER(speed.host_bandwidth, USUAL_HOST_BANDWIDTH);
    costs.host_latency = LESSER(speed.latency, USUAL_HOST_LATENCY);
    return costs;
}

static bool report_trials(void *context, const char *stage, double fraction) {
    const Calibration *self = context;
    (void)fraction;
    return self->progress->report(self->progress->context, stage,
                                  LESSER((double)self->work / (double)self->most_work, 1));
}

/* The burst follows from the link speed. The error is infinite once the trials are used up. */
static CostTrial try_costs(Calibration *self, MessageCosts costs) {
    if (self->failed ||
        (self->work > self->most_work && (self->trials >= LEAST_TRIALS || !self->fits_bandwidth)))
        return (CostTrial){costs, HUGE_VAL};
    self->trials++;
    costs.burst =
        costs.has_bursts ? quickest_burst(&self->program->quickest, costs.speed.bandwidth) : 0;
    self->trial.costs = costs;
    Progress progress = {report_trials, self};
    ExecutionRequest request = {self->progress && self->progress->report ? &progress : NULL,
                                "Fitting the link speed", .sample_only = true};
    ExecutionResult result = {0};
    self->failed = !program_execute(self->program, &self->trial, request, &result, self->error);
    self->work += result.work;
    return (CostTrial){costs, self->failed ? HUGE_VAL : result.call_error};
}

static bool is_good(const Calibration *self, CostTrial trial) {
    return trial.error <= self->thread_time * GOOD_ENOUGH;
}

static bool gains(CostTrial trial, CostTrial than, double share) {
    return trial.error < than.error * (1 - share);
}

static bool gains_much(const Calibration *self, CostTrial trial, CostTrial than) {
    return gains(trial, than, LEAST_FURTHER_GAIN) ||
           trial.error < than.error - self->thread_time * LEAST_FURTHER_TIME;
}

static double scaled_speed(double speed, double factor) {
    return CLAMPED(speed * factor, BANDWIDTH_LEAST, BANDWIDTH_MOST);
}

static Nanos scaled_latency(Nanos latency, double factor) {
    double scaled = (double)GREATER(latency, LEAST_LATENCY) * factor + 0.5;
    return (Nanos)CLAMPED(scaled, LEAST_LATENCY, NANOS_PER_SECOND);
}

static MessageCosts scaled(MessageCosts costs, FittedCost cost, double factor) {
    if (cost == FIT_BANDWIDTH)
        costs.speed.bandwidth = scaled_speed(costs.speed.bandwidth, factor);
    else if (cost == FIT_LATENCY)
        costs.speed.latency = scaled_latency(costs.speed.latency, factor);
    else if (cost == FIT_HOST_BANDWIDTH)
        costs.speed.host_bandwidth = scaled_speed(costs.speed.host_bandwidth, factor);
    else
        costs.host_latency = scaled_latency(costs.host_latency, factor);
    return costs;
}

/* Multiplies a cost by the factor for as long as that helps. A cost that is far too low has almost
 * no effect, so long steps go on over level ground. Returns whether it gained. */
static bool walk(Calibration *self, CostTrial *best, FittedCost cost, double factor) {
    bool is_dearer = (factor > 1) == (cost == FIT_LATENCY || cost == FIT_HOST_LATENCY);
    int level_steps = is_dearer && fabs(log(factor)) > 1 ? 6 : 0;
    CostTrial start = *best;
    for (CostTrial at = start;;) {
        at = try_costs(self, scaled(at.costs, cost, factor));
        if (gains(at, *best, 1e-3))
            *best = at;
        else if (level_steps-- <= 0 || at.error > best->error * LEVEL_GROUND)
            return best->error < start.error;
    }
}

/* Searches in ever finer steps, from `factor` down to about 2%. */
static CostTrial fit_cost(Calibration *self, CostTrial start, FittedCost cost, double factor) {
    CostTrial best = start;
    for (; factor > 1.015 && !is_good(self, best); factor = sqrt(factor)) {
        if (!walk(self, &best, cost, factor))
            walk(self, &best, cost, 1 / factor);
        bool is_refined_later = cost == FIT_LATENCY && self->fits_bandwidth;
        if (cost != FIT_BANDWIDTH && factor < 3 &&
            (is_refined_later || !gains(best, start, LEAST_GAIN)))
            break;
    }
    return gains(best, start, LEAST_GAIN) ? best : start;
}

/* Seconds a byte. */
static double byte_time(const CostTrial *trial) {
    return 1 / trial->costs.speed.bandwidth;
}

static double latency_of(const CostTrial *trial) {
    return (double)trial->costs.speed.latency / NANOS_PER_SECOND;
}

/* Both are in seconds. */
static CostTrial try_times(Calibration *self, MessageCosts costs, double of_byte, double latency) {
    costs.speed.bandwidth = scaled_speed(1, 1 / GREATER(of_byte, 1 / BANDWIDTH_MOST));
    costs.speed.latency = scaled_latency(NANOS_PER_SECOND, latency);
    return try_costs(self, costs);
}

/* Goes from `from` by `share` of the way to the middle of `one` and `other`. */
static CostTrial try_toward(Calibration *self, const CostTrial *from, const CostTrial *one,
                            const CostTrial *other, double share) {
    return try_times(
        self, from->costs,
        (1 - share) * byte_time(from) + share * (byte_time(one) + byte_time(other)) / 2,
        (1 - share) * latency_of(from) + share * (latency_of(one) + latency_of(other)) / 2);
}

static int compare_trials(const void *a, const void *b) {
    return COMPARED(((const CostTrial *)a)->error, ((const CostTrial *)b)->error);
}

/* A slower link and a longer latency stand in for each other, so a search along one at a time
 * stalls. This is Nelder and Mead's simplex search over both. */
static CostTrial fit_both(Calibration *self, CostTrial start) {
    if (!self->fits_bandwidth || is_good(self, start))
        return start;

    /* One corner is a little quicker. Another moves a fifth of a mean message's time from the
     * greater of its two parts to the lesser. */
    double bytes = self->program->bytes / (double)program_message_count(self->program) + 1;
    double wire = bytes * byte_time(&start), latency = latency_of(&start);
    double moved = wire > latency ? wire / 5 : -latency / 5;
    CostTrial points[] = {start,
                          try_times(self, start.costs, 0.97 * byte_time(&start), 0.97 * latency),
                          try_times(self, start.costs, (wire - moved) / bytes, latency + moved)};
    CostTrial *best = &points[0], *middle = &points[1], *worst = &points[2];
    for (int step = 0;; step++) {
        qsort(points, 3, sizeof *points, compare_trials);
        if (step == SIMPLEX_STEPS || is_good(self, *best) || !gains(*best, *worst, 0.005))
            return *best;
        CostTrial next = try_toward(self, worst, best, middle, 2);
        if (next.error < best->error) {
            CostTrial further = try_toward(self, worst, best, middle, 3);
            next = further.error < next.error ? further : next;
        } else if (next.error >= middle->error) {
            next = try_toward(self, worst, best, middle, 0.5);
        }
        if (next.error >= worst->error) {
            *middle = try_toward(self, middle, best, best, 0.5);
            next = try_toward(self, worst, best, best, 0.5);
        }
        *worst = next;
    }
}

static CostTrial fit_bandwidth(Calibration *self, CostTrial start, double factor) {
    return self->fits_bandwidth ? fit_cost(self, start, FIT_BANDWIDTH, factor) : start;
}

/* Tries another rule, with the link speed fitted to it afresh. */
static CostTrial try_rule(Calibration *self, CostTrial best, MessageCosts costs) {
    if (is_good(self, best))
        return best;
    CostTrial trial = try_costs(self, costs);
    if (trial.error != best.error && trial.error < best.error * 1.5)
        trial = fit_bandwidth(self, trial, 1.15);
    return gains(trial, best, LEAST_GAIN_OF_RULE) || gains_much(self, trial, best) ? trial : best;
}

/* It tries a latency that is the same on all routes, and one in step with their hops. */
static CostTrial fit_latency(Calibration *self, CostTrial start) {
    if (!self->fits_latency || is_good(self, start))
        return start;
    CostTrial best = fit_both(self, fit_cost(self, start, FIT_LATENCY, 4));
    if (self->has_unequal_hops && !is_good(self, best)) {
        MessageCosts costs = best.costs;
        costs.hop_share = 1 - costs.hop_share;
        CostTrial other = fit_both(self, fit_cost(self, try_costs(self, costs), FIT_LATENCY, 4));
        best = gains(other, best, LEAST_GAIN) ? other : best;
    }
    return gains_much(self, best, start) ? best : start;
}

static CostTrial fit_rules(Calibration *self, CostTrial best) {
    MessageCosts costs = best.costs;
    costs.ignores_hops = true;
    if (self->has_unequal_hops)
        best = try_rule(self, best, costs);
    if (!self->holds_messages)
        return best;
    costs = best.costs;
    costs.buffers_sends = !costs.buffers_sends;
    best = try_rule(self, best, costs);
    costs = best.costs;
    costs.sends_head = true;
    return try_rule(self, best, costs);
}

/* Where messages were quicker than the fitted link can carry them, it may pass bursts. If they were
 * far quicker, it must. */
static CostTrial fit_bursts(Calibration *self, CostTrial best, double estimate) {
    MessageCosts costs = best.costs;
    costs.has_bursts = true;
    if (is_good(self, best) || quickest_burst(&self->program->quickest, costs.speed.bandwidth) == 0)
        return best;
    bool must = costs.speed.bandwidth < estimate / 2;
    CostTrial trial = fit_bandwidth(self, try_costs(self, costs), must ? 2 : 1.15);
    return gains(trial, best, must ? -PROVEN_BURSTS_LOSS : LEAST_GAIN) ? trial : best;
}

/* The landscape of errors is rugged, so a search can miss what the quickest messages show at once.
 */
static CostTrial try_quickest(Calibration *self, CostTrial first) {
    CostTrial best = first;
    for (int per_hop = 0; self->fits_bandwidth && self->fits_latency && per_hop < 2; per_hop++) {
        LoneCost cost = quickest_cost(&self->program->quickest, per_hop);
        if (cost.of_byte == 0 || (!per_hop && !self->has_unequal_hops))
            continue;
        MessageCosts costs = first.costs;
        costs.hop_share = per_hop;
        CostTrial trial =
            try_times(self, costs, cost.of_byte, cost.latency * (per_hop ? costs.mean_hops : 1));
        best = trial.error < best.error ? trial : best;
    }
    return gains(best, first, LEAST_FURTHER_GAIN) ? best : first;
}

/* The link speed comes first, so that it gets what either cost could explain. */
static CostTrial fit_links(Calibration *self, CostTrial first) {
    const Program *program = self->program;
    bool are_small = program->bytes < LATENCY_BOUND_BYTES * (double)program_message_count(program);
    double share = first.error / self->thread_time;
    CostTrial best = fit_bandwidth(self, first, CLAMPED(1 + 8 * share, 1.02, 4));
    best = fit_bursts(self, best,
                      first.costs.speed.source == SPEED_ASSUMED ? 0 : first.costs.speed.bandwidth);
    best = fit_latency(self, best);
    if (are_small && self->fits_bandwidth) {
        CostTrial other = fit_latency(self, first);
        other = fit_both(self, fit_bandwidth(self, other, 4));
        best = gains_much(self, other, best) ? other : best;
    }
    return fit_rules(self, best);
}

static CostTrial fit_all(Calibration *self, CostTrial first) {
    CostTrial best = fit_links(self, try_quickest(self, first));
    if (!self->uses_hosts || self->trial.model.machine != machine_at(0))
        return best;
    CostTrial other =
        fit_cost(self, fit_cost(self, best, FIT_HOST_BANDWIDTH, 4), FIT_HOST_LATENCY, 4);
    return gains_much(self, other, best) ? other : best;
}

/* Finds what the recorded run can show. Where all its routes are equally long, the latency is taken
 * to be that of so many hops. */
static void survey_messages(Calibration *self) {
    const Model *model = &self->trial.model;
    double sum = 0, count = 0;
    uint64_t smallest = UINT64_MAX, largest = 0;
    for (uint32_t id = 0; id < program_message_count(self->program); id++) {
        const ProgramMessage *message = program_message(self->program, id);
        if (conditions_bypass(&self->trial, message)) {
            self->uses_hosts = true;
            continue;
        }
        double hops = placement_hops(&model->placement, message->source, message->destination);
        self->holds_messages |= message->flags & MESSAGE_NEEDS_POST;
        self->has_unequal_hops |= hops * count != sum;
        smallest = LESSER(smallest, (uint64_t)message->bytes);
        largest = GREATER(largest, (uint64_t)message->bytes);
        sum += hops;
        count++;
    }
    MessageCosts *costs = &self->trial.costs;
    self->fits_bandwidth = count > 0 && costs->speed.source >= SPEED_ESTIMATED;
    self->fits_latency =
        count > 0 && model->latency == NANOS_NEVER && model->machine == machine_at(0);
    costs->mean_hops = count > 0 ? sum / count : 1;
    costs->hop_share = self->fits_latency && !self->has_unequal_hops;

    /* Large messages of one size cannot tell the latency from the link speed. */
    if (self->fits_bandwidth && smallest >= GREATER(LATENCY_BOUND_BYTES, largest / 2))
        self->fits_latency = false;
}

bool costs_calibrate(const Program *program, Conditions *conditions, const Progress *progress,
                     ExecutionResult *result, Error *error) {
    Calibration self = {program, *conditions, progress, error,
                        .most_work = MOST_WORK + result->work};
    survey_messages(&self);
    conditions->costs = self.trial.costs;
    if (result->call_error <=
        program->thread_time * (result->work > MOST_WORK ? GOOD_ENOUGH_IF_LONG : GOOD_ENOUGH))
        return true;
    CostTrial first = try_costs(&self, self.trial.costs);
    self.thread_time = first.error / result->call_error * program->thread_time;
    CostTrial best = first.error > 0 ? fit_all(&self, first) : first;
    if (self.failed || !gains(best, first, LEAST_GAIN))
        return !self.failed;

    /* What suits the sample need not suit the whole run. */
    ExecutionResult whole;
    self.trial.costs = best.costs;
    if (!program_execute(program, &self.trial, (ExecutionRequest){progress, "Replaying"}, &whole,
                         error))
        return false;
    if (whole.call_error >= result->call_error)
        return true;
    if (best.costs.speed.bandwidth != first.costs.speed.bandwidth)
        best.costs.speed.source = SPEED_ESTIMATED;
    conditions->costs = best.costs;
    *result = whole;
    return true;
}
