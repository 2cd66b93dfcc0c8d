#include "merge/passes/totals.h"

#include "base/memory.h"
#include "merge/rules.h"

#include <stdlib.h>

/* With fewer sends than this and no receive, the messages may just be waiting in their queues. */
enum { SENDS_THAT_SHOW_NO_RECEIVES = 32 };

enum { JOB_MATCHES = 1 << 14 };

typedef struct {
    _Alignas(64) uint64_t arrivals;
    uint64_t receives, collective_time;
} WorkerTotals;

typedef struct {
    PassRunner *runner;
    const TraceInfo *info;
    const RecordCounts *counts;
    const Streams *streams;
    const Matches *matches;
    const Outcomes *outcomes;
    Anomalies *anomalies;
    bool all_ends_matched;
    WorkerTotals totals[PARALLEL_MOST_WORKERS];
} TotalsPass;

/* Each message is checked by the process of its source. */
static bool check_messages(void *context, size_t job, size_t worker, Error *error) {
    TotalsPass *pass = context;
    const Matches *matches = pass->matches;
    AnomalyTally *tallies = pass->anomalies->tallies[worker];
    WorkerTotals *totals = &pass->totals[worker];
    uint32_t end = (uint32_t)LESSER((job + 1) * JOB_MATCHES, matches->count);
    for (uint32_t i = (uint32_t)(job * JOB_MATCHES); i < end; i++) {
        const MessageMatch *match = &matches->items[i];
        if (!streams_own(pass->streams, match->source))
            continue;
        totals->arrivals += match->ends[END_ARRIVE] != NOWHERE;
        totals->receives += match->ends[END_RECEIVE] != NOWHERE;
        if (match->ends[END_RECEIVE] == NOWHERE)
            tally_add(&tallies[ANOMALY_UNMATCHED_SEND], match->send);
        else if (match->size_differs)
            tally_add(&tallies[ANOMALY_SIZE], match->send);
    }
    runner_release(pass->runner, JOB_MATCHES);
    return progress_step(pass->runner->progress, "Checking", end, matches->count, error);
}

/* It walks along the source, because the sends to one destination lie far apart in their streams.
 */
static bool find_reversed(void *context, uint32_t stream, size_t worker, Error *error) {
    TotalsPass *pass = context;
    const Streams *streams = pass->streams;
    for (uint32_t at = streams->first_record[stream], end = streams->first_record[stream + 1];
         at < end; at++) {
        const EventRecord *record = &streams->records[at];
        streams_fetch_ahead(record);
        if (record->kind == EVENT_SEND) {
            const MessageOutcome *outcome = outcome_of(pass->outcomes, streams_link(streams, at));
            if (LESSER(outcome_arrival(pass->outcomes, outcome), outcome->receive) < record->time)
                tally_add(&pass->anomalies->tallies[worker][ANOMALY_REVERSED], at);
        }
        if (!runner_scan(pass->runner, "Checking", at, streams->record_count, error))
            return false;
    }
    return true;
}

static bool check_all_messages(TotalsPass *pass, uint64_t *arrivals, Error *error) {
    PassRunner *runner = pass->runner;
    if (!parallel_run(pass->matches->count / JOB_MATCHES + 1, runner->workers, check_messages, pass,
                      error))
        return false;
    uint64_t ends[END_COUNT] = {0};
    for (size_t worker = 0; worker < runner->workers; worker++) {
        ends[END_ARRIVE] += pass->totals[worker].arrivals;
        ends[END_RECEIVE] += pass->totals[worker].receives;
    }
    bool ok = group_sum(runner->group, ends, END_COUNT, error);
    *arrivals = ends[END_ARRIVE];
    pass->all_ends_matched = ends[END_ARRIVE] == pass->counts->by_kind[EVENT_ARRIVE] &&
                             ends[END_RECEIVE] == pass->counts->by_kind[EVENT_RECV];
    return ok;
}

/* If there are no collectives and every end has its send, only a stream's last state is checked. */
static uint32_t first_to_check(const TotalsPass *pass, uint32_t first, uint32_t end) {
    if (!pass->all_ends_matched || pass->info->collective_count > 0)
        return first;
    while (--end > first && pass->streams->records[end].kind != EVENT_STATE)
        continue;
    return end;
}

static uint64_t time_in_collective(const EventRecord *state, const EventRecord *until) {
    return state && state->activity == ACTIVITY_COLLECTIVE ? (uint64_t)(until->time - state->time)
                                                           : 0;
}

static bool check_stream(void *context, uint32_t stream, size_t worker, Error *error) {
    TotalsPass *pass = context;
    const Streams *streams = pass->streams;
    AnomalyTally *tallies = pass->anomalies->tallies[worker];
    WorkerTotals *totals = &pass->totals[worker];
    uint32_t first = streams->first_record[stream], end = streams->first_record[stream + 1];
    if (first == end) {
        if (stream < streams->rank_count)
            tally_add(&tallies[ANOMALY_MISSING], stream);
        return true;
    }
    const EventRecord *state = NULL;
    uint64_t collective_time = 0;
    for (uint32_t at = first_to_check(pass, first, end); at < end; at++) {
        const EventRecord *record = &streams->records[at];
        if (record->kind == EVENT_STATE) {
            collective_time += time_in_collective(state, record);
            state = record;
        } else if (!pass->all_ends_matched &&
                   (record->kind == EVENT_RECV || record->kind == EVENT_ARRIVE) &&
                   streams_link(streams, at) == NOWHERE) {
            bool receive = record->kind == EVENT_RECV;
            tally_add(&tallies[receive ? ANOMALY_UNMATCHED_RECEIVE : ANOMALY_UNMATCHED_ARRIVAL],
                      at);
        }
        if (!runner_scan(pass->runner, "Checking", at, streams->record_count, error))
            return false;
    }
    collective_time += time_in_collective(state, &streams->records[end - 1]);
    totals->collective_time = saturated_sum(totals->collective_time, collective_time);
    if (state && state->activity >= ACTIVITY_SEND && state->activity <= ACTIVITY_COLLECTIVE)
        tally_add(&tallies[ANOMALY_ENDS_WAITING], (uint32_t)(state - streams->records));
    return true;
}

static bool find_extent(TraceInfo *info, const Streams *streams, Error *error) {
    Nanos start = NANOS_LIMIT, end = -NANOS_LIMIT;
    info->event_count = 0;
    for (const StreamExtent *extent = streams->extents; extent < streams->extents + streams->count;
         extent++) {
        if (extent->length == 0)
            continue;
        start = LESSER(start, extent->first);
        end = GREATER(end, extent->last);
        info->event_count += extent->length;
    }
    info->origin = info->event_count > 0 ? start : 0;
    info->duration = info->event_count > 0 ? end - start : 0;
    return records_check_total(info->event_count, error) &&
           (info->duration <= NANOS_LIMIT ||
            FAIL(error, "the trace is longer than the limit of 146 years"));
}

/* Counts, by stream, the unmatched records that name it and come after its end. */
static bool count_late_records(const TotalsPass *pass, uint64_t *counts, Error *error) {
    const Streams *streams = pass->streams;
    for (uint32_t at = 0; at < streams->record_count; at++) {
        const EventRecord *record = &streams->records[at];
        if (!runner_scan(pass->runner, "Checking", at, streams->record_count, error))
            return false;
        if (record->kind != EVENT_SEND && record->kind != EVENT_RECV)
            continue;
        const Envelope *envelope = streams_envelope(streams, at);
        bool unmatched =
            record->kind == EVENT_RECV
                ? streams_link(streams, at) == NOWHERE
                : pass->matches->items[streams_link(streams, at)].ends[END_RECEIVE] == NOWHERE;
        if (!unmatched || envelope->peer == RANK_NONE)
            continue;
        uint32_t stream = streams_of_rank(streams, envelope->peer);
        counts[stream] +=
            streams->extents[stream].length > 0 && streams->extents[stream].last < record->time;
    }
    return true;
}

/* Ranks finish at different times in many correct runs. A rank has stopped early only if others
 * exchange messages with it after the end of its stream. */
static bool find_early_stops(const TotalsPass *pass, Error *error) {
    const Streams *streams = pass->streams;
    uint64_t *counts = memory_new(streams->count, sizeof *counts, error);
    bool ok = counts && count_late_records(pass, counts, error) &&
              group_sum(pass->runner->group, counts, streams->count, error);
    for (uint32_t stream = streams->own_first; ok && stream < streams->own_end; stream++)
        if (counts[stream] > 0)
            tally_add(&pass->anomalies->tallies[0][ANOMALY_STOPS_EARLY],
                      streams->first_record[stream + 1] - 1);
    free(counts);
    return ok;
}

static bool count_faults(Group *group, const Anomalies *anomalies, Health *health, Error *error) {
    return anomalies_count(anomalies, ANOMALY_UNMATCHED_SEND, group, &health->unmatched_sends,
                           error) &&
           anomalies_count(anomalies, ANOMALY_UNMATCHED_RECEIVE, group, &health->unmatched_receives,
                           error) &&
           anomalies_count(anomalies, ANOMALY_SIZE, group, &health->size_mismatches, error) &&
           anomalies_count(anomalies, ANOMALY_REVERSED, group, &health->reversed_after, error);
}

bool totals_find(PassRunner *runner, const RecordCounts *counts, const Matches *matches,
                 const Outcomes *outcomes, TraceInfo *info, Anomalies *anomalies, Error *error) {
    TotalsPass pass = {runner, info, counts, runner->streams, matches, outcomes, anomalies};
    if (!find_extent(info, pass.streams, error) ||
        !check_all_messages(&pass, &info->arrival_count, error) ||
        (info->health.reversed_before > 0 &&
         !runner_each_stream(runner, find_reversed, &pass, error)) ||
        !runner_each_stream(runner, check_stream, &pass, error))
        return false;
    uint64_t collective_time = 0;
    for (const WorkerTotals *part = pass.totals; part < pass.totals + runner->workers; part++)
        collective_time = saturated_sum(collective_time, part->collective_time);
    Health *health = &info->health;
    uint64_t blocked;
    if (!group_sum(runner->group, &collective_time, 1, error) ||
        !anomalies_count(anomalies, ANOMALY_ENDS_WAITING, runner->group, &blocked, error) ||
        !count_faults(runner->group, anomalies, health, error))
        return false;
    info->collective_time = (Nanos)LESSER(collective_time, INT64_MAX);
    info->message_count = matches->total;
    if (matches->total >= SENDS_THAT_SHOW_NO_RECEIVES && counts->by_kind[EVENT_RECV] == 0)
        info->flags |= TRACE_NO_RECEIVES;
    if (blocked > 0)
        info->flags |= TRACE_ENDS_BLOCKED;
    health->matched = info->message_count - health->unmatched_sends;
    bool all_paired = health->unmatched_sends + health->unmatched_receives == 0;
    return all_paired || info->flags & TRACE_NO_RECEIVES || find_early_stops(&pass, error);
}
