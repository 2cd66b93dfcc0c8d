#include "merge/clocks/bounds.h"

#include "base/memory.h"
#include "merge/rules.h"

#include <stdlib.h>

enum { STREAM_BITS = 21, LOOK_AHEAD = 16 };

/* How many records before a receive are searched for the wait that it ends. */
enum { WAIT_REACH = 8 };

static int64_t pair_key(uint32_t from, uint32_t to) {
    return (int64_t)to << STREAM_BITS | from;
}

static size_t add_point(ClockBounds *bounds, size_t count, uint32_t before, uint32_t after) {
    const EventRecord *records = bounds->streams->records;
    bounds->points[count] =
        (SortItem){pair_key(records[before].stream, records[after].stream), before, after};
    return count + 1;
}

/* Each call is compared with its anchor only. least_change.c handles the other pairs. */
static size_t add_call_points(ClockBounds *bounds, size_t count) {
    const Instances *instances = bounds->instances;
    for (uint32_t i = 0; i < instances->call_count; i++) {
        const InstanceCall *call = &instances->calls[i];
        const Instance *instance = &instances->items[call->instance];
        const InstanceCall *anchor = &instances->calls[instance->anchor];
        if (!instance->constrains || call == anchor)
            continue;
        if (call->is_source && anchor->is_dependent)
            count = add_point(bounds, count, call->entry, anchor->exit);
        if (anchor->is_source && call->is_dependent)
            count = add_point(bounds, count, anchor->entry, call->exit);
    }
    return count;
}

/* Sorts by pair, then by the earlier record. It uses the key for both, in turn. */
static void sort_points(ClockBounds *bounds, size_t count) {
    SortItem *points = bounds->points;
    for (size_t i = 0; i < count; i++)
        points[i].key = points[i].first;
    sort_items(points, points + count, count);
    for (size_t i = 0; i < count; i++)
        add_point(bounds, i, points[i].first, points[i].second);
    sort_items(points, points + count, count);
}

static bool list_points(ClockBounds *bounds, size_t *count, Error *error) {
    const Matches *matches = bounds->matches;
    size_t most = matches->count + 2 * (size_t)bounds->instances->call_count + 1;
    if (!records_check_count(most, error) ||
        !scratch_resize(&bounds->point_store,
                        (bounds->instances->call_count > 0 ? 2 : 1) * most * sizeof(SortItem),
                        error))
        return false;
    bounds->points = bounds->point_store.bytes;
    size_t messages = 0;
    for (uint32_t i = 0; i < matches->count; i++) {
        const MessageMatch *match = &matches->items[i];
        if (match_first_end(match) != NOWHERE && match->source != match->destination)
            bounds->points[messages++] = (SortItem){pair_key(match->source, match->destination),
                                                    match->send, match_first_end(match)};
        if (!runner_tick(bounds->runner, CLOCK_STAGE, i, matches->count, error))
            return false;
    }
    *count = add_call_points(bounds, messages);
    if (*count > messages)
        sort_points(bounds, *count);
    return true;
}

/* Whether the middle point lies on or above the line between the other two. */
static bool is_inside(const EventRecord *records, SortItem left, SortItem middle, SortItem right) {
    double x1 = (double)(records[middle.first].time - records[left.first].time);
    double y1 = (double)(records[middle.second].time - records[left.second].time) - x1;
    double x2 = (double)(records[right.first].time - records[left.first].time);
    double y2 = (double)(records[right.second].time - records[left.second].time) - x2;
    return y1 * x2 >= y2 * x1;
}

/* Both times rise strictly along the hull. Returns its new size. */
static uint32_t extend_hull(const EventRecord *records, SortItem *hull, uint32_t size,
                            SortItem point) {
    while (size > 0 && records[hull[size - 1].second].time >= records[point.second].time)
        size--;
    if (size > 0 && records[hull[size - 1].first].time == records[point.first].time)
        return size;
    while (size > 1 && is_inside(records, hull[size - 2], hull[size - 1], point))
        size--;
    hull[size] = point;
    return size + 1;
}

static bool take_hulls(ClockBounds *bounds, size_t count, Error *error) {
    const Streams *streams = bounds->streams;
    SortItem *points = bounds->points;
    for (uint32_t i = 0, kept = 0; i < count;) {
        int64_t pair = points[i].key;
        Bound bound = {.first = kept};
        for (; i < count && points[i].key == pair; i++) {
            if (i + LOOK_AHEAD < count) {
                __builtin_prefetch(&streams->records[points[i + LOOK_AHEAD].first]);
                __builtin_prefetch(&streams->records[points[i + LOOK_AHEAD].second]);
            }
            bound.samples += streams->records[points[i].first].kind == EVENT_SEND;
            bound.count = extend_hull(streams->records, points + kept, bound.count, points[i]);
            if (!runner_tick(bounds->runner, CLOCK_STAGE, i, (uint32_t)count, error))
                return false;
        }
        kept += bound.count;
        if (!scratch_append(&bounds->store, &bound, sizeof bound, error) ||
            !graph_add(&bounds->graph, (uint32_t)(pair & ((1 << STREAM_BITS) - 1)),
                       (uint32_t)(pair >> STREAM_BITS), error))
            return false;
    }
    bounds->items = bounds->store.bytes;
    return true;
}

static bool build_graph(ClockBounds *bounds, size_t count, Error *error) {
    return take_hulls(bounds, count, error) &&
           graph_finish(&bounds->graph, bounds->streams->count, error);
}

static uint32_t count_hull_points(const ClockBounds *bounds) {
    uint32_t arcs = bounds->graph.arc_count;
    return arcs > 0 ? bounds->items[arcs - 1].first + bounds->items[arcs - 1].count : 0;
}

/* Keeps the hull points that lie between two clocks, sorted by pair and then by time. */
static bool list_clock_points(ClockBounds *bounds, size_t *count, Error *error) {
    const EventRecord *records = bounds->streams->records;
    size_t total = count_hull_points(bounds), kept = 0;
    if (!scratch_resize(&bounds->point_store, (2 * total + 1) * sizeof(SortItem), error))
        return false;
    SortItem *points = bounds->points = bounds->point_store.bytes;
    for (const SortItem *point = points; point < points + total; point++)
        if (bounds->clock_of[records[point->first].stream] !=
            bounds->clock_of[records[point->second].stream])
            points[kept++] = (SortItem){records[point->first].time, point->first, point->second};
    sort_items(points, points + kept, kept);
    for (SortItem *point = points; point < points + kept; point++)
        point->key = pair_key(bounds->clock_of[records[point->first].stream],
                              bounds->clock_of[records[point->second].stream]);
    sort_items(points, points + kept, kept);
    *count = kept;
    return true;
}

/* The arc between the clocks of two streams, or NOWHERE. */
static uint32_t arc_between(const ClockBounds *bounds, uint32_t from, uint32_t to) {
    return graph_find(&bounds->graph, bounds->clock_of[from], bounds->clock_of[to]);
}

/* Turns the graph of streams into one of the clocks that they share. */
static bool join_streams(ClockBounds *bounds, Error *error) {
    size_t count;
    if (!list_clock_points(bounds, &count, error))
        return false;
    Graph of_streams = bounds->graph;
    Scratch stream_bounds = bounds->store;
    bounds->graph = (Graph){0};
    bounds->store = (Scratch){0};
    bool ok = build_graph(bounds, count, error);
    for (uint32_t i = 0; ok && i < bounds->graph.arc_count; i++)
        bounds->items[i].samples = 0;
    for (uint32_t i = 0; ok && i < of_streams.arc_count; i++) {
        uint32_t arc = arc_between(bounds, of_streams.arcs[i].from, of_streams.arcs[i].to);
        if (arc != NOWHERE)
            bounds->items[arc].samples += ((const Bound *)stream_bounds.bytes)[i].samples;
    }
    graph_free(&of_streams);
    scratch_free(&stream_bounds);
    return ok;
}

static Nanos find_proven_error(const ClockBounds *bounds) {
    const Streams *streams = bounds->streams;
    const Instances *instances = bounds->instances;
    Nanos most = 0;
    for (uint32_t i = 0, count = count_hull_points(bounds); i < count; i++)
        most = GREATER(most, bounded_sum(streams->records[bounds->points[i].first].time,
                                         -streams->records[bounds->points[i].second].time));
    for (uint32_t i = 0; i < instances->count; i++) {
        Nanos violation = instance_violation(instances, &instances->items[i], input_times(streams));
        most = GREATER(most, violation);
    }
    return most;
}

/* For how long the receiver had been waiting for this sender alone. */
static Nanos time_awaited(const Streams *streams, SortItem point) {
    const EventRecord *end = &streams->records[point.second];
    if (end->kind != EVENT_RECV)
        return end->kind == EVENT_ARRIVE ? NANOS_LIMIT : 0;
    uint32_t reach = LESSER(point.second - streams->first_record[end->stream], WAIT_REACH);
    for (const EventRecord *record = end; record > end - reach;) {
        if ((--record)->kind != EVENT_STATE)
            continue;
        Rank peer =
            record->has_envelope ? streams->envelopes[record->data].peer : (Rank)record->data;
        bool awaited = record->activity == ACTIVITY_WAIT &&
                       peer == streams_rank(streams, streams->records[point.first].stream);
        return awaited ? bounded_sum(end->time, -record->time) : 0;
    }
    return 0;
}

static void note_point(const Streams *streams, SortItem point, Bound *bound) {
    Nanos awaited = time_awaited(streams, point);
    bound->awaited = GREATER(bound->awaited, awaited);
    if (streams->records[point.second].kind != EVENT_ARRIVE)
        return;
    uint64_t size = saturated_sum(streams_envelope(streams, point.first)->bytes, 1);
    bound->least_arrived = bound->least_arrived == 0 ? size : LESSER(bound->least_arrived, size);
}

static void describe_bounds(ClockBounds *bounds) {
    const Graph *graph = &bounds->graph;
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        Bound *bound = &bounds->items[i];
        bound->reverse = graph_find(graph, graph->arcs[i].to, graph->arcs[i].from);
        for (uint32_t p = bound->first; p < bound->first + bound->count; p++)
            note_point(bounds->streams, bounds->points[p], bound);
    }
    for (uint32_t i = 0; i < bounds->matches->count; i++) {
        const MessageMatch *match = &bounds->matches->items[i];
        uint32_t arc =
            match->suspect ? arc_between(bounds, match->source, match->destination) : NOWHERE;
        if (arc != NOWHERE)
            bounds->items[arc].suspect = true;
    }
}

bool bounds_find_hulls(ClockBounds *bounds, Error *error) {
    uint32_t streams = bounds->streams->count;
    graph_free(&bounds->graph);
    scratch_free(&bounds->store);
    if (!bounds->clock_of &&
        !(bounds->clock_of = memory_new(3 * (size_t)streams, sizeof(uint32_t), error)))
        return false;
    bounds->component = bounds->clock_of + streams;
    bounds->by_component = bounds->component + streams;
    for (uint32_t stream = 0; stream < streams; stream++)
        bounds->clock_of[stream] = stream;
    size_t count;
    return list_points(bounds, &count, error) && build_graph(bounds, count, error);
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
