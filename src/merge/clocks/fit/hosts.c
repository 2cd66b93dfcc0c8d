#include "merge/clocks/fit/hosts.h"

#include "base/memory.h"

#include <stdlib.h>

typedef struct {
    uint32_t lowest; /* its lowest stream, plus 1 */
    bool differs;    /* its ranks do not have one clock */

    /* Of its ranks' calls in one instance. */
    uint32_t instance; /* plus 1 */
    Nanos last_entry, first_exit;
} HostClock;

/* NULL if the stream's host is not known. `hosts` is by name. */
static HostClock *host_of(const TraceInfo *info, const Streams *streams, HostClock *hosts,
                          uint32_t stream) {
    bool known = stream < LESSER(info->host_count, info->rank_count) &&
                 info->host_of[stream] != NAME_NONE && streams->extents[stream].length > 0;
    return known ? &hosts[info->host_of[stream]] : NULL;
}

static void check_messages(const TraceInfo *info, const ClockBounds *bounds, HostClock *hosts) {
    const Streams *streams = bounds->streams;
    for (uint32_t i = 0; i < bounds->graph.arc_count; i++) {
        HostClock *host = host_of(info, streams, hosts, bounds->graph.arcs[i].from);
        if (!host || host != host_of(info, streams, hosts, bounds->graph.arcs[i].to))
            continue;
        const ClockPoint *point = bounds->points + bounds->items[i].first;
        for (const ClockPoint *end = point + bounds->items[i].count; point < end; point++)
            host->differs |= point->after < point->before;
    }
}

static void check_instance(const TraceInfo *info, const Streams *streams,
                           const ClockEvidence *evidence, HostClock *hosts, uint32_t number) {
    for (uint32_t i = evidence->instances[number].first; i != NOWHERE;
         i = evidence->calls[i].next) {
        const TimedCall *call = &evidence->calls[i];
        HostClock *host = host_of(info, streams, hosts, call->stream);
        if (!host)
            continue;
        if (host->instance != number + 1)
            *host = (HostClock){0, host->differs, number + 1, INT64_MIN, INT64_MAX};
        if (call->is_source)
            host->last_entry = GREATER(host->last_entry, call->entry);
        if (call->is_dependent)
            host->first_exit = LESSER(host->first_exit, call->exit);
        host->differs |= host->first_exit < host->last_entry;
    }
}

bool hosts_share_clocks(const TraceInfo *info, const ClockBounds *bounds, uint32_t *clock_of,
                        Error *error) {
    const Streams *streams = bounds->streams;
    if (info->host_count == 0)
        return true;
    HostClock *hosts = memory_new(names_count(info->names), sizeof *hosts, error);
    if (!hosts)
        return false;
    check_messages(info, bounds, hosts);
    for (uint32_t i = 0; i < bounds->instances->count; i++)
        check_instance(info, streams, bounds->evidence, hosts, i);
    for (uint32_t stream = 0; stream < streams->count; stream++) {
        HostClock *host = host_of(info, streams, hosts, stream);
        if (!host || host->differs)
            continue;
        if (host->lowest == 0)
            host->lowest = stream + 1;
        clock_of[stream] = host->lowest - 1;
    }
    free(hosts);
    return true;
}
