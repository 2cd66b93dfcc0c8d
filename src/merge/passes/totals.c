#include "merge/passes/totals.h"

#include "base/memory.h"
#include "merge/rules.h"

#include <stdlib.h>

/* With fewer sends than this and no receive, the messages may just be waiting in their queues. */
enum { SENDS_THAT_SHOW_NO_RECEIVES = 32 };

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
    Anomalies *anomalies;
    bool all_ends_matched;
    WorkerTotals totals[PARALLEL_MOST_WORKERS];
} TotalsPass;

static bool check_messages(void *context, uint32_t stream, size_t worker, Error *error) {
    TotalsPass *pass = context;
    const Matches *matches = pass->matches;
    AnomalyTally *tallies = pass->anomalies->tallies[worker];
    WorkerTotals *totals = &pass->totals[worker];
    bool may_be_reversed = pass->info->health.reversed_before > 0;
    for (uint32_t i = matches->first[stream]; i < matches->first[stream + 1]; i++) {
        const MessageMatch *match = &matches->items[i];
        uint32_t end = match_first_end(match);
        totals->arrivals += match->ends[END_ARRIVE] != NOWHERE;
        totals->receives += match->ends[END_RECEIVE] != NOWHERE;
        if (match->ends[END_RECEIVE] == NOWHERE)
            tally_add(&tallies[ANOMALY_UNMATCHED_SEND], match->send);
        else if (match->size_differs)
            tally_add(&tallies[ANOMALY_SIZE], match->send);
        if (may_be_reversed && end != NOWHERE &&
            pass->streams->records[end].time < pass->streams->records[match->send].time)
            tally_add(&tallies[ANOMALY_REVERSED], match->send);
        if (!runner_scan(pass->runner, "Checking", i, matches->count, error))
            return false;
    }
    return true;
}

static bool check_all_messages(TotalsPass *pass, Error *error) {
    if (!runner_each_stream(pass->runner, check_messages, pass, error))
        return false;
    uint64_t ends = 0;
    for (size_t worker = 0; worker < pass->runner->workers; worker++)
        ends += pass->totals[worker].arrivals + pass->totals[worker].receives;
    pass->all_ends_matched =
        ends == pass->counts->by_kind[EVENT_ARRIVE] + pass->counts->by_kind[EVENT_RECV];
    return true;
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
    for (uint32_t stream = 0; stream < streams->count; stream++) {
        if (streams_length(streams, stream) == 0)
            continue;
        start = LESSER(start, streams_first(streams, stream)->time);
        end = GREATER(end, streams_last(streams, stream)->time);
    }
    info->origin = streams->record_count > 0 ? start : 0;
    info->duration = streams->record_count > 0 ? end - start : 0;
    return info->duration <= NANOS_LIMIT ||
           FAIL(error, "the trace is longer than the limit of 146 years");
}

/* Ranks finish at different times in many correct runs. A rank has stopped early only if others
 * exchange messages with it after the end of its stream. */
static bool find_early_stops(const Streams *streams, const Matches *matches, Anomalies *anomalies,
                             Error *error) {
    bool *counted = memory_new(streams->count, sizeof *counted, error);
    if (!counted)
        return false;
    for (uint32_t at = 0; at < streams->record_count; at++) {
        const EventRecord *record = &streams->records[at];
        if (record->kind != EVENT_SEND && record->kind != EVENT_RECV)
            continue;
        const Envelope *envelope = streams_envelope(streams, at);
        bool unmatched =
            record->kind == EVENT_RECV
                ? streams_link(streams, at) == NOWHERE
                : matches->items[streams_link(streams, at)].ends[END_RECEIVE] == NOWHERE;
        if (!unmatched || envelope->peer == RANK_NONE)
            continue;
        uint32_t stream = streams_of_rank(streams, envelope->peer);
        if (!counted[stream] && streams_length(streams, stream) > 0 &&
            streams_last(streams, stream)->time < record->time) {
            counted[stream] = true;
            tally_add(&anomalies->tallies[0][ANOMALY_STOPS_EARLY],
                      streams->first_record[stream + 1] - 1);
        }
    }
    free(counted);
    return true;
}

bool totals_find(PassRunner *runner, const RecordCounts *counts, const Streams *streams,
                 const Matches *matches, TraceInfo *info, Anomalies *anomalies, Error *error) {
    TotalsPass pass = {runner, info, counts, streams, matches, anomalies};
    if (!find_extent(info, streams, error) || !check_all_messages(&pass, error) ||
        !runner_each_stream(runner, check_stream, &pass, error))
        return false;
    uint64_t collective_time = 0;
    info->arrival_count = 0;
    for (const WorkerTotals *part = pass.totals; part < pass.totals + runner->workers; part++) {
        info->arrival_count += part->arrivals;
        collective_time = saturated_sum(collective_time, part->collective_time);
    }
    info->collective_time = (Nanos)LESSER(collective_time, INT64_MAX);
    info->event_count = streams->record_count;
    info->message_count = matches->count;
    if (matches->count >= SENDS_THAT_SHOW_NO_RECEIVES && counts->by_kind[EVENT_RECV] == 0)
        info->flags |= TRACE_NO_RECEIVES;
    if (anomalies_total(anomalies, ANOMALY_ENDS_WAITING).count > 0)
        info->flags |= TRACE_ENDS_BLOCKED;

    Health *health = &info->health;
    health->unmatched_sends = anomalies_total(anomalies, ANOMALY_UNMATCHED_SEND).count;
    health->unmatched_receives = anomalies_total(anomalies, ANOMALY_UNMATCHED_RECEIVE).count;
    health->matched = info->message_count - health->unmatched_sends;
    health->size_mismatches = anomalies_total(anomalies, ANOMALY_SIZE).count;
    health->reversed_after = anomalies_total(anomalies, ANOMALY_REVERSED).count;
    bool all_paired = health->unmatched_sends + health->unmatched_receives == 0;
    return all_paired || info->flags & TRACE_NO_RECEIVES ||
           find_early_stops(streams, matches, anomalies, error);
}
