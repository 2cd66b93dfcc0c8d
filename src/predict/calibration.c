#include "predict/calibration.h"

#include <math.h>

enum {
    MOST_TRIALS = 160,
    LATENCY_BOUND_BYTES = 4096, /* where the mean message is smaller, the latency is fitted first */
    USUAL_HOST_LATENCY = 1000,
};

#define USUAL_HOST_BANDWIDTH 4e9

/* Calls that are off by this share of all the threads' time need no fitting. */
#define GOOD_ENOUGH 0.002

/* A cost changes only if that takes this share off the error. */
#define LEAST_GAIN 0.03

/* An estimate of the link speed is the least that explains the messages, so the truth can be far
 * above it, but only a little below. */
#define LEAST_OF_ESTIMATE 0.4

typedef enum { FIT_BANDWIDTH, FIT_LATENCY, FIT_HOST_BANDWIDTH, FIT_HOST_LATENCY } FittedCost;

typedef struct {
    double value, least, most;
} CostRange;

typedef struct {
    const Program *program;
    Conditions trial;
    const Progress *progress;
    Error *error;
    bool failed;
    int trials;
    LinkSpeed first; /* before any fitting */
    double enough;   /* the error at which it stops */
    bool uses_hosts, uses_links, holds_messages;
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

static bool keep_going(void *context, const char *stage, double fraction) {
    const Calibration *self = context;
    (void)fraction;
    return self->progress->report(self->progress->context, stage,
                                  (double)self->trials / MOST_TRIALS);
}

/* The error is infinite once the trials are used up. */
static CostTrial try_costs(Calibration *self, MessageCosts costs) {
    if (self->failed || self->trials == MOST_TRIALS)
        return (CostTrial){costs, HUGE_VAL};
    self->trials++;
    self->trial.costs = costs;
    Progress progress = {keep_going, self};
    ExecutionRequest request = {self->progress && self->progress->report ? &progress : NULL,
                                "Fitting the link speed", .sample_only = true};
    ExecutionResult result;
    self->failed = !program_execute(self->program, &self->trial, request, &result, self->error);
    return (CostTrial){costs, self->failed ? HUGE_VAL : result.call_error};
}

static CostRange range_of(const Calibration *self, const MessageCosts *costs, FittedCost cost) {
    double bandwidth = self->first.bandwidth;
    switch (cost) {
    case FIT_BANDWIDTH:
        return (CostRange){costs->speed.bandwidth,
                           self->first.source == SPEED_ASSUMED ? 1e3
                                                               : bandwidth * LEAST_OF_ESTIMATE,
                           GREATER(bandwidth, 1e12)};
    case FIT_LATENCY:
        return (CostRange){(double)costs->speed.latency, 10, 1e9};
    case FIT_HOST_BANDWIDTH:
        return (CostRange){costs->speed.host_bandwidth, LESSER(costs->speed.bandwidth, 1e9), 1e12};
    default:
        return (CostRange){(double)costs->host_latency, 10, (double)costs->speed.latency};
    }
}

static MessageCosts with_value(MessageCosts costs, FittedCost cost, double value) {
    if (cost == FIT_BANDWIDTH)
        costs.speed.bandwidth = value;
    else if (cost == FIT_LATENCY)
        costs.speed.latency = (Nanos)(value + 0.5);
    else if (cost == FIT_HOST_BANDWIDTH)
        costs.speed.host_bandwidth = value;
    else
        costs.host_latency = (Nanos)(value + 0.5);
    return costs;
}

/* Multiplies a cost by the factor for as long as that helps. Returns whether it did at all. */
static bool walk(Calibration *self, CostTrial *best, FittedCost cost, double factor) {
    bool moved = false;
    for (;; moved = true) {
        CostRange range = range_of(self, &best->costs, cost);
        double value = CLAMPED(range.value * factor, range.least, range.most);
        if (factor > 1 ? value <= range.value : value >= range.value)
            return moved;
        CostTrial trial = try_costs(self, with_value(best->costs, cost, value));
        if (!(trial.error < best->error))
            return moved;
        *best = trial;
    }
}

static bool is_clearly_better(CostTrial trial, CostTrial than) {
    return trial.error < than.error * (1 - LEAST_GAIN);
}

/* Searches in ever finer steps, from `factor` down to about 2%. A latency that is far too short has
 * almost no effect, so its search starts with long steps. */
static CostTrial fit_cost(Calibration *self, CostTrial start, FittedCost cost, double factor) {
    CostTrial best = start;
    for (; factor > 1.01 && best.error > self->enough; factor = sqrt(factor)) {
        if (!walk(self, &best, cost, factor))
            walk(self, &best, cost, 1 / factor);
        if (cost != FIT_BANDWIDTH && !is_clearly_better(best, start))
            break;
    }
    return is_clearly_better(best, start) ? best : start;
}

static bool fits_latency(const Calibration *self) {
    return self->trial.model.latency == NANOS_NEVER && self->trial.model.machine == machine_at(0);
}

static CostTrial fit_links(Calibration *self, CostTrial best, bool is_first) {
    const Program *program = self->program;
    bool latency_first =
        program->bytes < LATENCY_BOUND_BYTES * (double)program_message_count(program);
    if (fits_latency(self) && latency_first)
        best = fit_cost(self, best, FIT_LATENCY, is_first ? 4 : 1.2);
    if (self->first.source >= SPEED_ESTIMATED)
        best = fit_cost(self, best, FIT_BANDWIDTH,
                        is_first && self->first.source == SPEED_ASSUMED ? 4 : 1.2);
    if (fits_latency(self) && !latency_first)
        best = fit_cost(self, best, FIT_LATENCY, 4);
    return best;
}

/* Tries another rule, with the link speed fitted to it afresh. */
static CostTrial try_rule(Calibration *self, CostTrial best, MessageCosts costs) {
    if (best.error <= self->enough)
        return best;
    CostTrial trial = try_costs(self, costs);
    if (trial.error < best.error * 1.25)
        trial = fit_links(self, trial, false);
    return is_clearly_better(trial, best) ? trial : best;
}

static CostTrial fit_rules(Calibration *self, CostTrial best) {
    MessageCosts costs = best.costs;
    costs.ignores_hops = true;
    best = try_rule(self, best, costs);
    if (fits_latency(self)) {
        costs = best.costs;
        costs.hop_share = 1;
        best = try_rule(self, best, costs);
    }
    if (!self->holds_messages)
        return best;
    costs = best.costs;
    costs.buffers_sends = !costs.buffers_sends;
    best = try_rule(self, best, costs);
    costs = best.costs;
    costs.sends_head = true;
    return try_rule(self, best, costs);
}

static void survey_messages(Calibration *self) {
    double hops = 0, count = 0;
    for (uint32_t id = 0; id < program_message_count(self->program); id++) {
        const ProgramMessage *message = program_message(self->program, id);
        if (conditions_bypass(&self->trial, message)) {
            self->uses_hosts = true;
            continue;
        }
        self->uses_links = true;
        self->holds_messages |= message->flags & MESSAGE_NEEDS_POST;
        hops += placement_hops(&self->trial.model.placement, message->source, message->destination);
        count++;
    }
    self->trial.costs.mean_hops = count > 0 ? hops / count : 1;
}

static CostTrial fit_all(Calibration *self, CostTrial best) {
    if (self->uses_links) {
        best = fit_rules(self, fit_links(self, best, true));
        for (CostTrial before = {.error = HUGE_VAL}; is_clearly_better(best, before);)
            best = fit_links(self, before = best, false);
    }
    if (self->uses_hosts && self->trial.model.machine == machine_at(0))
        best = fit_cost(self, fit_cost(self, best, FIT_HOST_BANDWIDTH, 4), FIT_HOST_LATENCY, 4);
    return best;
}

bool costs_calibrate(const Program *program, Conditions *conditions, const Progress *progress,
                     ExecutionResult *result, Error *error) {
    if (result->call_error <= program->thread_time * GOOD_ENOUGH)
        return true;
    Calibration self = {program, *conditions, progress, error, .first = conditions->costs.speed};
    survey_messages(&self);
    CostTrial first = try_costs(&self, self.trial.costs);
    self.enough = first.error / result->call_error * program->thread_time * GOOD_ENOUGH;
    CostTrial best = fit_all(&self, first);
    if (self.failed || !is_clearly_better(best, first))
        return !self.failed;

    /* What suits the sample need not suit the whole run. */
    ExecutionResult whole;
    self.trial.costs = best.costs;
    if (!program_execute(program, &self.trial, (ExecutionRequest){progress, "Replaying"}, &whole,
                         error))
        return false;
    if (whole.call_error >= result->call_error)
        return true;
    if (best.costs.speed.bandwidth != self.first.bandwidth)
        best.costs.speed.source = SPEED_ESTIMATED;
    conditions->costs = best.costs;
    *result = whole;
    return true;
}
