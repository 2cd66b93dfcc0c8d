#include "analysis/efficiency.h"

#include "analysis/sums.h"
#include "base/memory.h"
#include "query/summary.h"

#include <stdlib.h>

static void rank_among_busiest(Efficiency *result, BusyRank rank) {
    uint32_t place = result->busiest_count;
    result->busiest_count += place < EFFICIENCY_BUSIEST;
    for (; place > 0 && result->busiest[place - 1].compute < rank.compute; place--)
        if (place < EFFICIENCY_BUSIEST)
            result->busiest[place] = result->busiest[place - 1];
    if (place < EFFICIENCY_BUSIEST)
        result->busiest[place] = rank;
}

static bool records_blocking(const Index *index) {
    for (Activity activity = ACTIVITY_COMPUTE; activity < ACTIVITY_COUNT; activity++)
        if (activity_blocks(activity) && index_shows_activity(index, activity))
            return true;
    return false;
}

static void conclude(const Index *index, ActivityTimes *times, Efficiency *result,
                     RankTime *by_rank) {
    const TraceInfo *info = trace_info(index_trace(index));
    double computing = 0;
    for (uint32_t i = 0; i < info->rank_count; i++) {
        RankTime time = {times[i][ACTIVITY_COMPUTE]};
        for (Activity activity = ACTIVITY_COMPUTE; activity < ACTIVITY_COUNT; activity++) {
            sum_add(&result->time[activity], (uint64_t)times[i][activity]);
            sum_add(&time.wait, activity_waits(activity) ? (uint64_t)times[i][activity] : 0);
        }
        computing += (double)time.compute;
        rank_among_busiest(result, (BusyRank){(Rank)i, time.compute});
        if (by_rank)
            by_rank[i] = time;
    }
    result->most_compute = result->busiest[0].compute;
    result->mean_compute = result->time[ACTIVITY_COMPUTE] / GREATER(info->rank_count, 1);
    result->known =
        result->most_compute > 0 && (records_blocking(index) || info->message_count == 0);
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
    ActivityTimes *times = memory_new(info->rank_count, sizeof *times, error);
    bool ok = times && run_span_find(index, progress, &efficiency->span, error) &&
              summary_rank_times(index, efficiency->span.range, times, error);
    if (ok)
        conclude(index, times, efficiency, by_rank);
    free(times);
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
