#include "analysis/waits/graph.h"

#include "analysis/waits/gather/window.h"
#include "analysis/waits/passes.h"
#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>

enum { QUICK_EVENTS = 200000 }; /* so many are analysed within a few frames */

/* What is kept of a wait interval. Until `ready` the rank waits for `late`, and then until `done`
 * for a transfer with `peer`. */
typedef struct {
    Nanos from, ready, done, to; /* the last is NANOS_NEVER if it never ends */
    uint32_t late, peer;
    NameId region;
} GraphInterval;

struct WaitGraph {
    uint32_t rank_count;
    size_t *first;     /* by rank, and one more: where its intervals begin */
    Scratch intervals; /* by rank, and then by time */
    Nanos deadlock_time;
};

static bool is_kept(const WaitInterval *interval) {
    return interval->activity != ACTIVITY_COMPUTE &&
           (interval->endless || interval->to > interval->from);
}

static uint32_t other_rank(const WaitInterval *interval, Rank other, uint32_t rank_count) {
    return other == RANK_NONE || other == interval->rank ? WAITS_FOR_NOBODY
                                                         : rank_number(other, rank_count);
}

static bool convert(WaitIntervals *intervals, const WaitInterval *interval, const WaitEdge *ending,
                    GraphInterval *kept, Error *error) {
    uint32_t rank_count = intervals->info->rank_count;
    *kept = (GraphInterval){interval->from,
                            interval->ready,
                            interval->done,
                            interval->to,
                            other_rank(interval, interval->cause, rank_count),
                            WAITS_FOR_NOBODY,
                            interval->region};
    if (interval->endless) {
        kept->ready = kept->done = kept->to = NANOS_NEVER;
        kept->late = ending->awaited;
    } else if (interval->message != MESSAGE_NONE) {
        const Message *message = message_reader_get(intervals->reader, interval->message, error);
        if (!message)
            return false;
        Rank peer = message->source == interval->rank ? message->destination : message->source;
        kept->peer = other_rank(interval, peer, rank_count);
    }
    return true;
}

static bool fill(WaitGraph *graph, WaitIntervals *intervals, const WaitSnapshot *end,
                 const Progress *progress, Error *error) {
    uint32_t rank_count = graph->rank_count;
    size_t count = wait_intervals_count(intervals);
    if (!(graph->first = memory_new((size_t)rank_count + 2, sizeof *graph->first, error)))
        return false;
    for (size_t i = 1; i <= count; i++) {
        const WaitInterval *interval = wait_intervals_get(intervals, i);
        graph->first[rank_number(interval->rank, rank_count)] += is_kept(interval);
    }
    for (uint32_t i = 1; i < rank_count + 2; i++)
        graph->first[i] += graph->first[i - 1];
    if (!scratch_resize(&graph->intervals, graph->first[rank_count] * sizeof(GraphInterval), error))
        return false;
    GraphInterval *kept = graph->intervals.bytes;
    for (size_t i = count; i > 0; i--) {
        const WaitInterval *interval = wait_intervals_get(intervals, i);
        uint32_t rank = rank_number(interval->rank, rank_count);
        if ((i % QUICK_EVENTS == 0 &&
             !progress_step(progress, "Ordering waits", count - i, count, error)) ||
            (is_kept(interval) &&
             !convert(intervals, interval, &end->edges[rank], &kept[--graph->first[rank]], error)))
            return false;
    }
    for (size_t i = 0; i < end->group_count && end->groups[i].cycle_length > 0; i++)
        graph->deadlock_time = LESSER(graph->deadlock_time, end->groups[i].since);
    return true;
}

static void free_graph(void *memory) {
    WaitGraph *graph = memory;
    scratch_free(&graph->intervals);
    free(graph->first);
    free(graph);
}

const WaitGraph *wait_graph_of(const Index *index, const Progress *progress, Error *error) {
    const WaitGraph *kept = index_result(index, RESULT_WAIT_GRAPH);
    WaitGraph *graph = kept ? NULL : memory_new(1, sizeof *graph, error);
    if (!graph)
        return kept;
    graph->rank_count = trace_info(index_trace(index))->rank_count;
    graph->deadlock_time = NANOS_NEVER;
    WaitFacts facts;
    WaitIntervals intervals = {0};
    Walk walk = {index, progress, "Finding waits"};
    WindowRequest whole = {{0, trace_info(index_trace(index))->duration}, 1, MARGIN_UNLIMITED};
    WaitSnapshot end = {0};
    bool ok = wait_facts_find(index, progress, &facts, error) &&
              wait_intervals_init(&intervals, &facts, error) && walk_begin(&walk, error) &&
              window_gather(&intervals, &walk, &whole, &(WindowResult){0}, error) &&
              blocked_find(&intervals, progress, &end, error) &&
              fill(graph, &intervals, &end, progress, error);
    wait_snapshot_free(&end);
    walk_end(&walk);
    wait_intervals_free(&intervals);
    wait_facts_free(&facts);
    if (ok)
        return index_keep_result(index, RESULT_WAIT_GRAPH, graph, free_graph);
    free_graph(graph);
    return NULL;
}

bool wait_graph_is_ready(const Index *index) {
    return index_result(index, RESULT_WAIT_GRAPH) ||
           trace_info(index_trace(index))->event_count <= QUICK_EVENTS;
}

bool wait_graph_is_empty(const WaitGraph *graph) {
    return graph->intervals.size == 0;
}

Nanos wait_graph_deadlock_time(const WaitGraph *graph) {
    return graph->deadlock_time;
}

static WaitEdge edge_at(const WaitGraph *graph, uint32_t rank, Nanos time) {
    const GraphInterval *intervals = graph->intervals.bytes;
    size_t low = graph->first[rank], high = graph->first[rank + 1];
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (intervals[middle].to <= time)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == graph->first[rank + 1] || intervals[low].from > time)
        return (WaitEdge){EDGE_NONE, WAITS_FOR_NOBODY};
    const GraphInterval *interval = &intervals[low];
    uint32_t awaited = time < interval->ready  ? interval->late
                       : time < interval->done ? interval->peer
                                               : WAITS_FOR_NOBODY;
    WaitEdgeKind kind = awaited == WAITS_FOR_NOBODY   ? EDGE_NONE
                        : interval->to == NANOS_NEVER ? EDGE_ENDLESS
                        : time < interval->ready      ? EDGE_LATE
                                                      : EDGE_TRANSFER;
    return (WaitEdge){kind,          awaited, true, interval->to == NANOS_NEVER, interval->region,
                      interval->from};
}

bool wait_snapshot_take(WaitSnapshot *snapshot, const WaitGraph *graph, Nanos time, Error *error) {
    snapshot->rank_count = graph->rank_count;
    if (!ARRAY_RESERVE(snapshot->edges, snapshot->edge_capacity, (size_t)graph->rank_count + 1,
                       error))
        return false;
    for (uint32_t rank = 0; rank <= graph->rank_count; rank++)
        snapshot->edges[rank] = edge_at(graph, rank, time);
    return wait_snapshot_group(snapshot, error);
}
