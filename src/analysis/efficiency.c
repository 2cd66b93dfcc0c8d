#include "analysis/efficiency.h"

#include "analysis/sums.h"
#include "analysis/walk.h"
#include "base/memory.h"

#include <stdlib.h>

typedef struct {
    Activity activity;
    Nanos latest; /* the time of its latest event */
    RankTime time;
} RankClock;

typedef struct {
    Efficiency *result;
    RankClock *ranks;
    bool records_blocking;
} RankTimer;

static void spend(RankTimer *self, RankClock *rank, Nanos until) {
    uint64_t time = time_within(self->result->span.range, rank->latest, until);
    rank->latest = until;
    if (rank->activity == ACTIVITY_NONE)
        return;
    sum_add(&self->result->time[rank->activity], time);
    rank->time.compute += rank->activity == ACTIVITY_COMPUTE ? (Nanos)time : 0;
    rank->time.wait += activity_waits(rank->activity) ? (Nanos)time : 0;
}

static void take_event(RankTimer *self, const Event *event) {
    RankClock *rank = &self->ranks[event->rank];
    spend(self, rank, event->time);
    rank->activity = activity_after(rank->activity, event);
    self->records_blocking |= activity_blocks(rank->activity);
}

static void rank_among_busiest(Efficiency *result, BusyRank rank) {
    uint32_t place = result->busiest_count;
    result->busiest_count += place < EFFICIENCY_BUSIEST;
    for (; place > 0 && result->busiest[place - 1].compute < rank.compute; place--)
        if (place < EFFICIENCY_BUSIEST)
            result->busiest[place] = result->busiest[place - 1];
    if (place < EFFICIENCY_BUSIEST)
        result->busiest[place] = rank;
}

static void conclude(RankTimer *self, const TraceInfo *info, RankTime *by_rank) {
    Efficiency *result = self->result;
    double computing = 0;
    for (uint32_t i = 0; i < info->rank_count; i++) {
        RankClock *rank = &self->ranks[i];
        if (activity_blocks(rank->activity) || info->growing)
            spend(self, rank, info->duration);
        Nanos compute = rank->time.compute;
        computing += (double)compute;
        rank_among_busiest(result, (BusyRank){(Rank)i, compute});
        if (by_rank)
            by_rank[i] = rank->time;
    }
    result->most_compute = result->busiest[0].compute;
    result->mean_compute = result->time[ACTIVITY_COMPUTE] / GREATER(info->rank_count, 1);
    result->known =
        result->most_compute > 0 && (self->records_blocking || info->message_count == 0);
    if (!result->known)
        return;
    double most = (double)result->most_compute;
    result->load_balance = computing / info->rank_count / most;
    result->communication_efficiency = most / (double)run_span_length(&result->span);
    result->parallel_efficiency = result->load_balance * result->communication_efficiency;
}

bool efficiency_measure(const Index *index, const Progress *progress, Efficiency *efficiency,
                        RankTime *by_rank, Error *error) {
    const TraceInfo *info = trace_info(index_trace(index));
    *efficiency = (Efficiency){0};
    RankTimer self = {efficiency, memory_new(info->rank_count, sizeof(RankClock), error)};
    Scan scan = {index_trace(index), progress, "Timing ranks"};
    bool ok = self.ranks && run_span_find(index, progress, &efficiency->span, error);
    for (const Event *event; ok && (event = scan_next(&scan, NANOS_NEVER, error));)
        if (event->rank >= 0)
            take_event(&self, event);
    ok = scan_end(&scan) && ok;
    if (ok)
        conclude(&self, info, by_rank);
    free(self.ranks);
    return ok;
}

Nanos efficiency_wait_time(const Efficiency *efficiency) {
    Nanos time = efficiency->time[ACTIVITY_WAIT];
    sum_add(&time, (uint64_t)efficiency->time[ACTIVITY_COLLECTIVE]);
    return time;
}

double efficiency_share(const Efficiency *efficiency, Activity activity) {
    double running = 0;
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        running += (double)efficiency->time[i];
    return share_of((double)efficiency->time[activity], running);
}
