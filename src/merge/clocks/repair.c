/* Decides whether clocks need repair, and runs its stages. Only this file sees all their data. */
#include "merge/clocks/repair.h"

#include "base/memory.h"
#include "merge/clocks/fit/drift.h"
#include "merge/clocks/fit/hosts.h"
#include "merge/clocks/fit/offset.h"
#include "merge/clocks/fit/one_way.h"
#include "merge/clocks/jumps.h"
#include "merge/clocks/logical.h"
#include "merge/clocks/report.h"
#include "merge/clocks/smooth.h"

#include <stdlib.h>

/* Wrong matches and jumps spoil a fit, so it is made again without them. */
enum { MOST_FITS = 4 };

/* What runs backwards in one version of the times. */
typedef struct {
    _Alignas(64) uint64_t messages;
    Nanos worst; /* the most by which any message or instance does */
    EarlyInstances instances;
} Backwards;

typedef struct {
    PassRunner *runner;
    const ClockInput *input;
    TraceInfo *info;
    Streams *streams;
    Matches *matches; /* their ends are changed only through `undo` */
    Anomalies *anomalies;

    Instances instances;
    ClockEvidence evidence;
    ClockBounds bounds; /* in the leader */
    FittedClocks fit;
    Undo undo;
    Scratch logical; /* a time by record, once the logical clock is needed */
    Nanos *delays;   /* by stream: the most that it moved a record */
} ClockRepair;

static RecordTimes input_times(const ClockRepair *self) {
    return (RecordTimes){self->streams, self->matches};
}

static RecordTimes fitted_times(const ClockRepair *self) {
    return (RecordTimes){self->streams, self->matches, self->fit.clocks};
}

typedef struct {
    PassRunner *runner;
    RecordTimes times;
    Backwards found[PARALLEL_MOST_WORKERS];
} MessageCheck;

static bool check_messages(void *context, uint32_t stream, size_t worker, Error *error) {
    MessageCheck *check = context;
    const Matches *matches = check->times.matches;
    Backwards *found = &check->found[worker];
    for (uint32_t i = matches->first[stream]; i < matches->first[stream + 1]; i++) {
        uint32_t end = match_first_end(&matches->items[i]);
        Nanos sent = time_sent(check->times, i);
        if (end != NOWHERE && time_at(check->times, end) < sent) {
            found->messages++;
            found->worst = GREATER(found->worst, bounded_sum(sent, -time_at(check->times, end)));
        }
        if (!runner_scan_scattered(check->runner, "Checking clocks", i, matches->count, error))
            return false;
    }
    return true;
}

static bool count_backwards(const ClockRepair *self, RecordTimes times, Backwards *found,
                            Error *error) {
    PassRunner *runner = self->runner;
    MessageCheck check = {runner, times};
    *found = (Backwards){0};
    if (!runner_each_stream(runner, check_messages, &check, error) ||
        !instances_check(runner, &self->instances, times, &found->instances, error))
        return false;
    found->worst = found->instances.worst;
    for (size_t worker = 0; worker < runner->workers; worker++) {
        found->messages += check.found[worker].messages;
        found->worst = GREATER(found->worst, check.found[worker].worst);
    }
    return group_sum(runner->group, &found->messages, 1, error) &&
           group_greatest(runner->group, &found->worst, 1, error);
}

/* Collective calls that may be out of step do not overrule messages that are all in order. */
static bool needs_repair(const ClockRepair *self, const Backwards *found) {
    bool has_pairs = self->matches->total > 0 && self->input->counts->by_kind[EVENT_RECV] > 0;
    return found->messages > 0 ||
           found->instances.count > (has_pairs ? found->instances.doubtful : 0);
}

static bool adopt_fit(void *context, uint32_t stream, size_t worker, Error *error) {
    (void)worker;
    const ClockRepair *self = context;
    Streams *streams = self->streams;
    StreamClock clock = self->fit.clocks[stream];
    Nanos last = -NANOS_LIMIT;
    for (uint32_t at = streams->first_record[stream]; at < streams->first_record[stream + 1];
         at++) {
        Nanos time = clock_correct(&clock, streams->records[at].time);
        streams->records[at].time = last = GREATER(last, time);
        if (!runner_scan(self->runner, CLOCK_STAGE, at, streams->record_count, error))
            return false;
    }
    return true;
}

static bool gather_evidence(ClockRepair *self, Error *error) {
    return clock_evidence_gather(self->runner, self->matches, &self->instances, &self->evidence,
                                 error);
}

static bool find_bounds(ClockRepair *self, bool by_host, Error *error) {
    ClockBounds *bounds = &self->bounds;
    return bounds_find_hulls(bounds, error) &&
           (!by_host || hosts_share_clocks(self->info, bounds, bounds->clock_of, error)) &&
           bounds_finish(bounds, error);
}

/* One process fits, so that hosts whose arithmetic differs in the last bit still agree. */
static bool fit_once(ClockRepair *self, bool by_host, Backwards *left, Error *error) {
    Group *group = self->runner->group;
    FittedClocks *fit = &self->fit;
    if (group_leads(group) &&
        !(find_bounds(self, by_host, error) && drift_fit(&self->bounds, fit, error) &&
          offset_fit(&self->bounds, fit, error)))
        return false;
    int64_t facts[] = {fit->typical_gap, fit->least_latency, self->bounds.shares_clocks};
    if (!group_broadcast(group, 0, fit->clocks, self->streams->count * sizeof(StreamClock),
                         error) ||
        !group_broadcast(group, 0, facts, sizeof facts, error))
        return false;
    fit->typical_gap = facts[0];
    fit->least_latency = facts[1];
    self->bounds.shares_clocks = facts[2];
    return count_backwards(self, fitted_times(self), left, error);
}

/* Ranks of one host that do not talk to each other may still be shown to differ, by their traffic
 * with other hosts. A clock for each rank then fits far better. */
static bool fit_clocks(ClockRepair *self, Backwards *left, Error *error) {
    if (!gather_evidence(self, error) || !fit_once(self, true, left, error))
        return false;
    Nanos worst_by_host = left->worst;
    if (!self->bounds.shares_clocks || worst_by_host == 0)
        return true;
    return fit_once(self, false, left, error) &&
           (left->worst < worst_by_host / 4 || fit_once(self, true, left, error));
}

/* The headers give way to it, unless ends may be paired anew or the sizes of arrivals are needed.
 */
static bool make_logical_room(ClockRepair *self, Error *error) {
    clock_evidence_free(&self->evidence);
    runner_advise(self->runner, false); /* the stages that follow also walk backwards */
    if (self->logical.bytes)
        return true;
    if (!self->undo.has_suspects && self->input->counts->by_kind[EVENT_ARRIVE] == 0) {
        scratch_free(&self->matches->header_store);
        self->matches->headers = NULL;
    }
    self->logical.heap_limit = runner_scaled(self->runner, SCRATCH_HEAP_LIMIT);
    return scratch_prepare(&self->logical,
                           ((size_t)self->streams->record_count + 1) * sizeof(Nanos), error);
}

static bool remove_faults(ClockRepair *self, bool *jumped, Error *error) {
    PassRunner *runner = self->runner;
    if (!jumps_remove(runner, &self->fit, self->streams, self->matches, self->anomalies, jumped,
                      error))
        return false;
    if (*jumped)
        return streams_share_extents(self->streams, runner->group, error);
    return !self->undo.has_suspects ||
           (times_reload_sends(runner, self->matches, error) &&
            undo_suspects(&self->undo, fitted_times(self), self->fit.typical_gap / 2, error));
}

/* Either gives the records their final times and sets `*done`, or removes what spoilt the fit. */
static bool attempt_repair(ClockRepair *self, bool last, bool *done, Error *error) {
    Undo *undo = &self->undo;
    Backwards left;
    if (!fit_clocks(self, &left, error))
        return false;
    if ((*done = left.messages + left.instances.count == 0))
        return runner_each_stream(self->runner, adopt_fit, self, error);
    uint64_t undone = undo->count;
    /* Pairing anew could give a message to a receive that the logical clock has passed. */
    if (last)
        undo->rematch_budget = 0;
    bool jumped = false;
    if (!make_logical_room(self, error) ||
        !logical_run(&self->fit, &self->instances, undo, self->logical.bytes, error) ||
        (!last && undo->count == undone && !remove_faults(self, &jumped, error)))
        return false;
    *done = last || (!jumped && undo->count == undone);
    return *done ? smooth_delays(self->runner, &self->fit, &self->instances, self->logical.bytes,
                                 self->streams, self->matches, self->delays, error)
                 : times_reload_sends(self->runner, self->matches, error);
}

/* `early` is the number of collectives that end too early in the input. */
static bool repair(ClockRepair *self, uint64_t early, Error *error) {
    const Streams *streams = self->streams;
    self->fit.clocks = memory_new(streams->count, sizeof(StreamClock), error);
    self->delays = memory_new(streams->count, sizeof(Nanos), error);
    self->undo.rematch_budget = 10000000;
    for (uint32_t stream = 0; stream < streams->count; stream++)
        self->undo.rematch_budget += 8 * (uint64_t)streams->extents[stream].length;
    if (!self->fit.clocks || !self->delays ||
        (early == 0 && !undo_lost_sends(&self->undo, input_times(self), error)))
        return false;
    bool done = false;
    for (int fits = 1; !done; fits++) {
        Backwards now;
        if (self->undo.count > 0 && !count_backwards(self, input_times(self), &now, error))
            return false;
        if (self->undo.count > 0 && !needs_repair(self, &now))
            return true;
        if (!attempt_repair(self, fits == MOST_FITS, &done, error))
            return false;
    }
    self->info->flags |= TRACE_CLOCKS_REPAIRED;
    return (!group_leads(self->runner->group) ||
            report_clocks_repaired(&self->bounds, &self->fit, self->delays, early, self->info,
                                   error)) &&
           streams_share_extents(self->streams, self->runner->group, error);
}

static bool warn_of_hidden_offsets(ClockRepair *self, Error *error) {
    Nanos visible = one_way_least_visible(self->streams);
    return visible == NANOS_NEVER ||
           (gather_evidence(self, error) &&
            (!group_leads(self->runner->group) ||
             (find_bounds(self, true, error) &&
              one_way_warn(&self->bounds, visible, &self->info->health, error))));
}

static bool check_and_repair(ClockRepair *self, Error *error) {
    TraceInfo *info = self->info;
    Backwards found = {self->input->doubts.backwards};
    if (!instances_check(self->runner, &self->instances, input_times(self), &found.instances,
                         error))
        return false;
    uint64_t early = found.instances.count;
    /* A cut of a repaired trace brings the count of its original. */
    info->health.reversed_before = GREATER(info->health.reversed_before, found.messages);
    if (self->input->keep_clocks)
        return report_clocks_kept(early, true, info, error);
    if (info->flags & TRACE_GUESSED_COMMS) {
        for (uint32_t i = 0; i < self->instances.count; i++)
            self->instances.items[i].constrains = false;
        found.instances = (EarlyInstances){0};
    }
    if (needs_repair(self, &found))
        return repair(self, found.instances.count, error);
    return report_clocks_kept(early, false, info, error) && warn_of_hidden_offsets(self, error);
}

bool clocks_repair(PassRunner *runner, const ClockInput *input, TraceInfo *info, Streams *streams,
                   Matches *matches, Anomalies *anomalies, Error *error) {
    ClockRepair self = {runner,
                        input,
                        info,
                        streams,
                        matches,
                        anomalies,
                        .undo = {runner, streams, matches, anomalies, input->doubts.suspects > 0}};
    self.bounds = (ClockBounds){runner, streams, &self.evidence, &self.instances,
                                input->counts->by_kind[EVENT_STATE] > 0};
    const Scratch *stores[] = {&self.logical, &self.instances.call_store};
    for (size_t i = 0; i < COUNT_OF(stores); i++)
        runner_watch(runner, stores[i]);
    bool ok = streams_share_extents(streams, runner->group, error) &&
              instances_find(runner, info, input->merged_names, streams, &self.instances, error) &&
              check_and_repair(&self, error);
    bool stepped = anomalies_total(anomalies, ANOMALY_STEP_BACK).count > 0 ||
                   anomalies_total(anomalies, ANOMALY_JUMP).count > 0;
    ok = ok && group_any(runner->group, &stepped, error);
    if (stepped && !input->keep_clocks)
        info->flags |= TRACE_CLOCKS_REPAIRED;
    for (size_t i = 0; i < COUNT_OF(stores); i++)
        runner_forget(runner, stores[i]);
    instances_free(&self.instances);
    clock_evidence_free(&self.evidence);
    bounds_free(&self.bounds);
    scratch_free(&self.logical);
    free(self.fit.clocks);
    free(self.delays);
    return ok;
}
