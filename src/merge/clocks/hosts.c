/* Ranks on one host share a clock, unless something between them runs backwards: some tracers
 * count from the start of each process, or correct each process's times on their own. */
#include "merge/clocks/clocks.h"

typedef struct {
    uint32_t lowest; /* lane, plus 1 */
    bool differs;    /* its ranks do not have one clock */

    /* Of its ranks' calls in one meeting. */
    uint32_t meeting; /* plus 1 */
    Nanos last_entry, first_exit;
} Host;

/* NULL if the lane's host is not known. `hosts` is by name. */
static Host *host_of(const Merger *merger, Host *hosts, uint32_t lane) {
    const TraceInfo *info = &merger->info;
    bool known = lane < LESSER(info->host_count, info->rank_count) &&
                 info->host_of[lane] != NAME_NONE &&
                 merger->first_step[lane] < merger->first_step[lane + 1];
    return known ? &hosts[info->host_of[lane]] : NULL;
}

static void check_messages(const Clocks *clocks, Host *hosts) {
    const Merger *merger = clocks->merger;
    for (uint32_t i = 0; i < clocks->graph.arc_count; i++) {
        Host *host = host_of(merger, hosts, clocks->graph.arcs[i].from);
        if (!host || host != host_of(merger, hosts, clocks->graph.arcs[i].to))
            continue;
        const SortItem *point = clocks->points + clocks->bounds[i].first;
        for (const SortItem *end = point + clocks->bounds[i].count; point < end; point++)
            host->differs |= merger->steps[point->second].time < merger->steps[point->first].time;
    }
}

static void check_meeting(const Clocks *clocks, Host *hosts, uint32_t number) {
    const Step *steps = clocks->merger->steps;
    for (uint32_t i = clocks->meetings[number].first; i != NOWHERE; i = clocks->calls[i].next) {
        const Call *call = &clocks->calls[i];
        Host *host = host_of(clocks->merger, hosts, steps[call->entry].lane);
        if (!host)
            continue;
        if (host->meeting != number + 1)
            *host = (Host){0, host->differs, number + 1, INT64_MIN, INT64_MAX};
        if (call->gives)
            host->last_entry = GREATER(host->last_entry, steps[call->entry].time);
        if (call->takes)
            host->first_exit = LESSER(host->first_exit, steps[call->exit].time);
        host->differs |= host->first_exit < host->last_entry;
    }
}

bool clocks_find_shared(Clocks *clocks, Error *error) {
    const Merger *merger = clocks->merger;
    clocks->shares_clocks = false;
    for (uint32_t lane = 0; lane < merger->lane_count; lane++)
        clocks->clock_of[lane] = lane;
    if (clocks->ignores_hosts || merger->info.host_count == 0)
        return true;
    Host *hosts = memory_new(names_count(merger->info.names), sizeof *hosts, error);
    if (!hosts)
        return false;
    check_messages(clocks, hosts);
    for (uint32_t i = 0; i < clocks->meeting_count; i++)
        if (clocks->meetings[i].binds)
            check_meeting(clocks, hosts, i);
    for (uint32_t lane = 0; lane < merger->lane_count; lane++) {
        Host *host = host_of(merger, hosts, lane);
        if (!host || host->differs)
            continue;
        if (host->lowest == 0)
            host->lowest = lane + 1;
        clocks->clock_of[lane] = host->lowest - 1;
        clocks->shares_clocks |= clocks->clock_of[lane] != lane;
    }
    free(hosts);
    return true;
}
