#include "merge/clocks/fit/bounds.h"

#include "base/memory.h"

#include <stdlib.h>

enum { STREAM_BITS = 21 };

/* Where a point comes from. In a list of points, this is `second`, and `first` is its number there.
 */
typedef enum { POINT_OF_HULL, POINT_TO_ANCHOR, POINT_FROM_ANCHOR } PointOrigin;

typedef struct {
    const ClockEvidence *evidence;
    const ClockPoint *hulls;
    Scratch store; /* SortItems, and room to sort them */
    size_t count;
} PointList;

static int64_t pair_key(uint32_t from, uint32_t to) {
    return (int64_t)to << STREAM_BITS | from;
}

static ClockPoint point_of(const PointList *list, SortItem item) {
    if (item.second == POINT_OF_HULL)
        return list->hulls[item.first];
    const TimedCall *calls = list->evidence->calls, *call = &calls[item.first];
    const TimedCall *anchor = &calls[list->evidence->instances[call->instance].anchor];
    const TimedCall *source = item.second == POINT_TO_ANCHOR ? call : anchor;
    const TimedCall *dependent = item.second == POINT_TO_ANCHOR ? anchor : call;
    return (ClockPoint){source->entry, dependent->exit, .from = source->stream,
                        .to = dependent->stream, .record = source->record};
}

static void add_point(PointList *list, int64_t key, size_t number, PointOrigin origin) {
    ((SortItem *)list->store.bytes)[list->count++] = (SortItem){key, (uint32_t)number, origin};
}

/* Sorts by pair of clocks, and within that by the keys that the items have. */
static void sort_points(const ClockBounds *bounds, const PointList *list) {
    SortItem *items = list->store.bytes;
    sort_items(items, items + list->count, list->count);
    for (size_t i = 0; i < list->count; i++) {
        ClockPoint point = point_of(list, items[i]);
        items[i].key = pair_key(bounds->clock_of[point.from], bounds->clock_of[point.to]);
    }
    sort_items(items, items + list->count, list->count);
}

/* Makes the graph of the clocks, and the hulls, of the points in a list. It frees the list. */
static bool build_graph(ClockBounds *bounds, PointList *list, Error *error) {
    const SortItem *items = list->store.bytes;
    bool ok = true;
    sort_points(bounds, list);
    for (uint32_t i = 0; ok && i < list->count;) {
        int64_t pair = items[i].key;
        Bound bound = {.first = (uint32_t)(bounds->point_store.size / sizeof(ClockPoint))};
        for (; ok && i < list->count && items[i].key == pair; i++) {
            ClockPoint point = point_of(list, items[i]);
            ok = hull_extend(&bounds->point_store, &bound.count, &point, error) &&
                 runner_tick(bounds->runner, CLOCK_STAGE, i, (uint32_t)list->count, error);
        }
        ok = ok && scratch_append(&bounds->store, &bound, sizeof bound, error) &&
             graph_add(&bounds->graph, (uint32_t)(pair & ((1 << STREAM_BITS) - 1)),
                       (uint32_t)(pair >> STREAM_BITS), error);
    }
    scratch_free(&list->store);
    bounds->items = bounds->store.bytes;
    bounds->points = bounds->point_store.bytes;
    return ok && graph_finish(&bounds->graph, bounds->streams->count, error);
}

/* Each call is compared with its anchor only. least_change.c handles the other pairs. */
static bool bound_streams(ClockBounds *bounds, Error *error) {
    const ClockEvidence *evidence = bounds->evidence;
    PointList list = {evidence, evidence->points};
    size_t most = evidence->point_count + 2 * (size_t)evidence->call_count + 1;
    if (!scratch_resize(&list.store, 2 * most * sizeof(SortItem), error))
        return false;
    for (size_t i = 0; i < evidence->point_count; i++)
        add_point(&list, evidence->points[i].record, i, POINT_OF_HULL);
    for (uint32_t i = 0; i < evidence->call_count; i++) {
        const TimedCall *call = &evidence->calls[i];
        const TimedCall *anchor = &evidence->calls[evidence->instances[call->instance].anchor];
        if (call != anchor && call->is_source && anchor->is_dependent)
            add_point(&list, call->record, i, POINT_TO_ANCHOR);
        if (call != anchor && anchor->is_source && call->is_dependent)
            add_point(&list, anchor->record, i, POINT_FROM_ANCHOR);
    }
    return build_graph(bounds, &list, error);
}

static size_t count_hull_points(const ClockBounds *bounds) {
    return bounds->point_store.size / sizeof(ClockPoint);
}

/* Turns the graph of streams into one of the clocks that they share. */
static bool join_streams(ClockBounds *bounds, Error *error) {
    PointList list = {bounds->evidence, bounds->points};
    size_t count = count_hull_points(bounds);
    if (!scratch_resize(&list.store, (2 * count + 1) * sizeof(SortItem), error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (bounds->clock_of[list.hulls[i].from] != bounds->clock_of[list.hulls[i].to])
            add_point(&list, list.hulls[i].before, i, POINT_OF_HULL);
    Scratch stream_points = bounds->point_store;
    bounds->point_store = (Scratch){0};
    graph_free(&bounds->graph);
    scratch_free(&bounds->store);
    bool ok = build_graph(bounds, &list, error);
    scratch_free(&stream_points);
    return ok;
}

static Nanos find_proven_error(const ClockBounds *bounds) {
    Nanos most = bounds->evidence->worst_instance;
    for (size_t i = 0; i < count_hull_points(bounds); i++)
        most = GREATER(most, bounded_sum(bounds->points[i].before, -bounds->points[i].after));
    return most;
}

static void note_point(const ClockPoint *point, Bound *bound) {
    bound->awaited = GREATER(bound->awaited, point->awaited);
    if (point->arrived > 0 && (bound->least_arrived == 0 || point->arrived < bound->least_arrived))
        bound->least_arrived = point->arrived;
}

static void describe_bounds(ClockBounds *bounds) {
    const Graph *graph = &bounds->graph;
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        Bound *bound = &bounds->items[i];
        bound->reverse = graph_find(graph, graph->arcs[i].to, graph->arcs[i].from);
        for (uint32_t p = bound->first; p < bound->first + bound->count; p++)
            note_point(&bounds->points[p], bound);
    }
    for (size_t i = 0; i < bounds->evidence->pair_count; i++) {
        const PairTraffic *pair = &bounds->evidence->pairs[i];
        uint32_t arc = graph_find(graph, bounds->clock_of[pair->from], bounds->clock_of[pair->to]);
        if (arc == NOWHERE)
            continue;
        Bound *bound = &bounds->items[arc];
        bound->samples += LESSER(pair->samples, UINT32_MAX - bound->samples);
        bound->suspect |= pair->suspect != 0;
    }
}

bool bounds_find_hulls(ClockBounds *bounds, Error *error) {
    uint32_t streams = bounds->streams->count;
    graph_free(&bounds->graph);
    scratch_free(&bounds->store);
    scratch_free(&bounds->point_store);
    if (!bounds->clock_of &&
        !(bounds->clock_of = memory_new(3 * (size_t)streams, sizeof(uint32_t), error)))
        return false;
    bounds->component = bounds->clock_of + streams;
    bounds->by_component = bounds->component + streams;
    for (uint32_t stream = 0; stream < streams; stream++)
        bounds->clock_of[stream] = stream;
    return bound_streams(bounds, error);
}

bool bounds_finish(ClockBounds *bounds, Error *error) {
    bounds->shares_clocks = false;
    for (uint32_t stream = 0; stream < bounds->streams->count; stream++)
        bounds->shares_clocks |= bounds->clock_of[stream] != stream;
    if ((bounds->shares_clocks && !join_streams(bounds, error)) ||
        !graph_components(&bounds->graph, bounds->component, bounds->by_component, error))
        return false;
    bounds->proven_error = find_proven_error(bounds);
    describe_bounds(bounds);
    return true;
}

void bounds_free(ClockBounds *bounds) {
    graph_free(&bounds->graph);
    scratch_free(&bounds->store);
    scratch_free(&bounds->point_store);
    free(bounds->clock_of);
}

/* This needs many messages, and either arrivals of the same size each way or two of three signs:
 * the round trip is quick; half of it is within the proven error; no receiver was late. */
bool bounds_are_symmetric(const ClockBounds *bounds, uint32_t arc, Nanos gap) {
    const Bound *forward = &bounds->items[arc], *back = &bounds->items[forward->reverse];
    bool same_arrivals =
        forward->least_arrived > 0 && forward->least_arrived == back->least_arrived;
    bool quick = gap <= QUICK_ROUND_TRIP, small = gap / 2 <= bounds->proven_error;
    bool awaited =
        LESSER(forward->awaited, back->awaited) >= gap / 4 || (quick && !bounds->has_states);
    return LESSER(forward->samples, back->samples) >= MANY_SAMPLES &&
           (same_arrivals || quick + small + awaited >= 2);
}
