/* Decides whether clocks need repair, and runs its stages. Only this file sees all their data. */
#include "merge/clocks/repair.h"

#include "base/memory.h"
#include "merge/clocks/drift.h"
#include "merge/clocks/hosts.h"
#include "merge/clocks/jumps.h"
#include "merge/clocks/logical.h"
#include "merge/clocks/offset.h"
#include "merge/clocks/one_way.h"
#include "merge/clocks/report.h"

#include <stdlib.h>

/* Wrong matches and jumps spoil a fit, so it is made again without them. */
enum { MOST_FITS = 4 };

/* What runs backwards in one version of the times. */
typedef struct {
    _Alignas(64) uint64_t messages;
    uint64_t instances, doubtful_instances; /* the second are among the first */
    Nanos worst;                            /* the most by which any does */
} Backwards;

typedef struct {
    PassRunner *runner;
    const RecordCounts *counts;
    TraceInfo *info;
    Streams *streams;
    const Matches *matches; /* changed only through `undo` */
    Anomalies *anomalies;

    Instances instances;
    ClockBounds bounds;
    FittedClocks fit;
    Undo undo;
    Nanos *logical; /* by record; like `fit.times`, it is in the runner's spare room */
} ClockRepair;

typedef struct {
    const PassRunner *runner;
    const Matches *matches;
    RecordTimes times;
    Backwards found[PARALLEL_MOST_WORKERS];
} MessageCheck;

static bool check_messages(void *context, uint32_t stream, size_t worker, Error *error) {
    MessageCheck *check = context;
    const Matches *matches = check->matches;
    Backwards *found = &check->found[worker];
    for (uint32_t i = matches->first[stream]; i < matches->first[stream + 1]; i++) {
        uint32_t end = match_first_end(&matches->items[i]);
        Nanos sent = time_at(check->times, matches->items[i].send);
        if (end != NOWHERE && time_at(check->times, end) < sent) {
            found->messages++;
            found->worst = GREATER(found->worst, bounded_sum(sent, -time_at(check->times, end)));
        }
        if (!runner_tick(check->runner, "Checking clocks", i, matches->count, error))
            return false;
    }
    return true;
}

static Backwards check_instances(const Instances *instances, RecordTimes times) {
    Backwards found = {0};
    for (uint32_t i = 0; i < instances->count; i++) {
        Nanos violation = instance_violation(instances, &instances->items[i], times);
        found.worst = GREATER(found.worst, violation);
        found.instances += violation > 0;
        found.doubtful_instances += violation > 0 && instances->items[i].doubtful;
    }
    return found;
}

static bool count_backwards(const ClockRepair *self, RecordTimes times, Backwards *found,
                            Error *error) {
    MessageCheck check = {self->runner, self->matches, times};
    if (!runner_each_stream(self->runner, check_messages, &check, error))
        return false;
    *found = check_instances(&self->instances, times);
    for (size_t worker = 0; worker < self->runner->workers; worker++) {
        found->messages += check.found[worker].messages;
        found->worst = GREATER(found->worst, check.found[worker].worst);
    }
    return true;
}

/* Collective calls that may be out of step do not overrule messages that are all in order. */
static bool needs_repair(const ClockRepair *self, const Backwards *found) {
    bool has_pairs = self->matches->count > 0 && self->counts->by_kind[EVENT_RECV] > 0;
    return found->messages > 0 || found->instances > (has_pairs ? found->doubtful_instances : 0);
}

static bool correct_stream(void *context, uint32_t stream, size_t worker, Error *error) {
    (void)worker;
    const ClockRepair *self = context;
    const Streams *streams = self->streams;
    StreamClock clock = self->fit.clocks[stream];
    Nanos last = -NANOS_LIMIT;
    for (uint32_t at = streams->first_record[stream]; at < streams->first_record[stream + 1];
         at++) {
        Nanos time = clock_correct(&clock, streams->records[at].time);
        self->fit.times[at] = last = GREATER(last, time);
        if (!runner_tick(self->runner, CLOCK_STAGE, at, streams->record_count, error))
            return false;
    }
    return true;
}

static bool adopt_fit(void *context, uint32_t stream, size_t worker, Error *error) {
    (void)worker;
    const ClockRepair *self = context;
    Streams *streams = self->streams;
    for (uint32_t at = streams->first_record[stream]; at < streams->first_record[stream + 1];
         at++) {
        streams->records[at].time = self->fit.times[at];
        if (!runner_tick(self->runner, CLOCK_STAGE, at, streams->record_count, error))
            return false;
    }
    return true;
}

static bool find_bounds(ClockRepair *self, bool by_host, Error *error) {
    ClockBounds *bounds = &self->bounds;
    return bounds_find_hulls(bounds, error) &&
           (!by_host || hosts_share_clocks(self->info, bounds, bounds->clock_of, error)) &&
           bounds_finish(bounds, error);
}

static bool fit_once(ClockRepair *self, bool by_host, Backwards *left, Error *error) {
    return find_bounds(self, by_host, error) && drift_fit(&self->bounds, &self->fit, error) &&
           offset_fit(&self->bounds, &self->fit, error) &&
           runner_each_stream(self->runner, correct_stream, self, error) &&
           count_backwards(self, (RecordTimes){self->fit.times, 1}, left, error);
}

/* Ranks of one host that do not talk to each other may still be shown to differ, by their traffic
 * with other hosts. A clock for each rank then fits far better. */
static bool fit_clocks(ClockRepair *self, Backwards *left, Error *error) {
    if (!fit_once(self, true, left, error))
        return false;
    Nanos worst_by_host = left->worst;
    if (!self->bounds.shares_clocks || worst_by_host == 0)
        return true;
    return fit_once(self, false, left, error) &&
           (left->worst < worst_by_host / 4 || fit_once(self, true, left, error));
}

/* Either gives the records their final times and sets `*done`, or removes what spoilt the fit. */
static bool attempt_repair(ClockRepair *self, bool last, bool *done, Error *error) {
    FittedClocks *fit = &self->fit;
    Undo *undo = &self->undo;
    Backwards left;
    if (!fit_clocks(self, &left, error))
        return false;
    if ((*done = left.messages + left.instances == 0))
        return runner_each_stream(self->runner, adopt_fit, self, error);
    uint64_t undone = undo->count;
    /* Pairing anew could give a message to a receive that the logical clock has passed. */
    if (last)
        undo->rematch_budget = 0;
    if (!logical_run(self->runner, fit, &self->instances, undo, self->logical, error))
        return false;
    bool jumped = false;
    if (!last && undo->count == undone) {
        if (!jumps_remove(self->runner, self->matches, self->streams, fit, self->logical,
                          self->anomalies, &jumped, error))
            return false;
        if (!jumped)
            undo_suspects(undo, (RecordTimes){fit->times, 1}, fit->typical_gap / 2);
    }
    *done = last || (!jumped && undo->count == undone);
    return !*done || logical_smooth(self->runner, self->matches, &self->instances, self->logical,
                                    self->streams, fit, error);
}

/* `early` is the number of collectives that end too early in the input. */
static bool repair(ClockRepair *self, uint64_t early, Error *error) {
    const Streams *streams = self->streams;
    size_t count = streams->record_count;
    self->fit.clocks = memory_new(streams->count, sizeof(StreamClock), error);
    if (!self->fit.clocks ||
        !scratch_prepare(&self->runner->spare, 2 * (count + 1) * sizeof(Nanos), error))
        return false;
    self->fit.times = self->runner->spare.bytes;
    self->logical = self->fit.times + count;
    self->undo.rematch_budget = 8 * (uint64_t)count + 10000000;
    if (early == 0)
        undo_lost_sends(&self->undo, input_times(streams));
    bool done = false;
    for (int fits = 1; !done; fits++) {
        Backwards now;
        if (self->undo.count > 0 && !count_backwards(self, input_times(streams), &now, error))
            return false;
        if (self->undo.count > 0 && !needs_repair(self, &now))
            return true;
        if (!attempt_repair(self, fits == MOST_FITS, &done, error))
            return false;
    }
    self->info->flags |= TRACE_CLOCKS_REPAIRED;
    return report_clocks_repaired(&self->bounds, &self->fit, early, self->info, error);
}

static bool check_and_repair(ClockRepair *self, uint64_t messages, bool keep_clocks, Error *error) {
    TraceInfo *info = self->info;
    Backwards found = check_instances(&self->instances, input_times(self->streams));
    uint64_t early = found.instances;
    /* A cut of a repaired trace brings the count of its original. */
    info->health.reversed_before = GREATER(info->health.reversed_before, messages);
    if (keep_clocks)
        return report_clocks_kept(early, true, info, error);
    if (info->flags & TRACE_GUESSED_COMMS) {
        for (uint32_t i = 0; i < self->instances.count; i++)
            self->instances.items[i].constrains = false;
        found = (Backwards){0};
    }
    found.messages = messages;
    if (needs_repair(self, &found))
        return repair(self, found.instances, error);
    Nanos visible = one_way_least_visible(self->streams);
    return report_clocks_kept(early, false, info, error) &&
           (visible == NANOS_NEVER || (find_bounds(self, true, error) &&
                                       one_way_warn(&self->bounds, visible, &info->health, error)));
}

bool clocks_repair(PassRunner *runner, const RecordCounts *counts, uint64_t backwards,
                   bool keep_clocks, TraceInfo *info, Streams *streams, Matches *matches,
                   Anomalies *anomalies, Error *error) {
    ClockRepair self = {
        runner, counts, info, streams, matches, anomalies, .undo = {streams, matches, anomalies}};
    self.bounds =
        (ClockBounds){runner, streams, matches, &self.instances, counts->by_kind[EVENT_STATE] > 0};
    bool ok = instances_find(runner, info, streams, &self.instances, error) &&
              check_and_repair(&self, backwards, keep_clocks, error);
    if (!keep_clocks && (anomalies_total(anomalies, ANOMALY_STEP_BACK).count > 0 ||
                         anomalies_total(anomalies, ANOMALY_JUMP).count > 0))
        info->flags |= TRACE_CLOCKS_REPAIRED;
    instances_free(&self.instances);
    bounds_free(&self.bounds);
    free(self.fit.clocks);
    return ok;
}
