/* Each message is a point (time of send, time of receive) that the line between the two clocks must
 * pass under. So is each entry into a collective with an exit that must follow it. Only the lower
 * convex hull of the points in one direction matters. */
#include "merge/clocks/clocks.h"

enum { LANE_BITS = 21, LOOK_AHEAD = 16 };

/* The steps that are searched for the wait that a receive ends. */
enum { WAIT_REACH = 8 };

static int64_t pair_key(uint32_t from, uint32_t to) {
    return (int64_t)to << LANE_BITS | from;
}

static size_t add_point(const Clocks *clocks, size_t count, uint32_t before, uint32_t after) {
    const Step *steps = clocks->merger->steps;
    clocks->points[count] =
        (SortItem){pair_key(steps[before].lane, steps[after].lane), before, after};
    return count + 1;
}

/* Every call is compared with its meeting's anchor; least_change.c sees to the other pairs. */
static size_t add_call_points(const Clocks *clocks, size_t count) {
    for (uint32_t i = 0; i < clocks->call_count; i++) {
        const Call *call = &clocks->calls[i];
        const Meeting *meeting = &clocks->meetings[call->meeting];
        const Call *anchor = &clocks->calls[meeting->anchor];
        if (!meeting->binds || call == anchor)
            continue;
        if (call->gives && anchor->takes)
            count = add_point(clocks, count, call->entry, anchor->exit);
        if (anchor->gives && call->takes)
            count = add_point(clocks, count, anchor->entry, call->exit);
    }
    return count;
}

/* Sorts by pair, then by the earlier step. Both steps survive, and they give the pair again. */
static void sort_points(const Clocks *clocks, size_t count) {
    SortItem *points = clocks->points;
    for (size_t i = 0; i < count; i++)
        points[i].key = points[i].first;
    sort_items(points, points + count, count);
    for (size_t i = 0; i < count; i++)
        add_point(clocks, i, points[i].first, points[i].second);
    sort_items(points, points + count, count);
}

static bool list_points(Clocks *clocks, size_t *count, Error *error) {
    const Merger *merger = clocks->merger;
    size_t most = merger->match_count + 2 * (size_t)clocks->call_count + 1;
    if (!merger_check_count(most, error) ||
        !scratch_resize(&clocks->point_store,
                        (clocks->call_count > 0 ? 2 : 1) * most * sizeof(SortItem), error))
        return false;
    clocks->points = clocks->point_store.bytes;
    size_t messages = 0;
    for (uint32_t i = 0; i < merger->match_count; i++) {
        const Match *match = &merger->matches[i];
        if (match_first_end(match) != NOWHERE && match->source != match->destination)
            clocks->points[messages++] = (SortItem){pair_key(match->source, match->destination),
                                                    match->send, match_first_end(match)};
        if (!merger_tick(merger, CLOCK_STAGE, i, merger->match_count, error))
            return false;
    }
    *count = add_call_points(clocks, messages);
    if (*count > messages)
        sort_points(clocks, *count);
    return true;
}

/* Whether the middle point lies on or above the line between the other two. */
static bool is_inside(const Step *steps, SortItem left, SortItem middle, SortItem right) {
    double x1 = (double)(steps[middle.first].time - steps[left.first].time);
    double y1 = (double)(steps[middle.second].time - steps[left.second].time) - x1;
    double x2 = (double)(steps[right.first].time - steps[left.first].time);
    double y2 = (double)(steps[right.second].time - steps[left.second].time) - x2;
    return y1 * x2 >= y2 * x1;
}

/* Both times rise strictly along the hull. Returns its new size. */
static uint32_t extend_hull(const Step *steps, SortItem *hull, uint32_t size, SortItem point) {
    while (size > 0 && steps[hull[size - 1].second].time >= steps[point.second].time)
        size--;
    if (size > 0 && steps[hull[size - 1].first].time == steps[point.first].time)
        return size;
    while (size > 1 && is_inside(steps, hull[size - 2], hull[size - 1], point))
        size--;
    hull[size] = point;
    return size + 1;
}

static bool take_hulls(Clocks *clocks, size_t count, Error *error) {
    const Merger *merger = clocks->merger;
    SortItem *points = clocks->points;
    for (uint32_t i = 0, kept = 0; i < count;) {
        int64_t pair = points[i].key;
        Bound bound = {.first = kept};
        for (; i < count && points[i].key == pair; i++) {
            if (i + LOOK_AHEAD < count) {
                __builtin_prefetch(&merger->steps[points[i + LOOK_AHEAD].first]);
                __builtin_prefetch(&merger->steps[points[i + LOOK_AHEAD].second]);
            }
            bound.samples += merger->steps[points[i].first].kind == EVENT_SEND;
            bound.count = extend_hull(merger->steps, points + kept, bound.count, points[i]);
            if (!merger_tick(merger, CLOCK_STAGE, i, (uint32_t)count, error))
                return false;
        }
        kept += bound.count;
        if (!scratch_append(&clocks->bound_store, &bound, sizeof bound, error) ||
            !graph_add(&clocks->graph, (uint32_t)(pair & ((1 << LANE_BITS) - 1)),
                       (uint32_t)(pair >> LANE_BITS), error))
            return false;
    }
    clocks->bounds = clocks->bound_store.bytes;
    return true;
}

static bool build_graph(Clocks *clocks, size_t count, Error *error) {
    return take_hulls(clocks, count, error) &&
           graph_finish(&clocks->graph, clocks->merger->lane_count, error);
}

static uint32_t count_hull_points(const Clocks *clocks) {
    uint32_t arcs = clocks->graph.arc_count;
    return arcs > 0 ? clocks->bounds[arcs - 1].first + clocks->bounds[arcs - 1].count : 0;
}

/* Keeps those points of the lanes' hulls that lie between two clocks, by pair and then by time. */
static bool list_clock_points(Clocks *clocks, size_t *count, Error *error) {
    const Step *steps = clocks->merger->steps;
    size_t total = count_hull_points(clocks), kept = 0;
    if (!scratch_resize(&clocks->point_store, (2 * total + 1) * sizeof(SortItem), error))
        return false;
    SortItem *points = clocks->points = clocks->point_store.bytes;
    for (const SortItem *point = points; point < points + total; point++)
        if (clocks->clock_of[steps[point->first].lane] !=
            clocks->clock_of[steps[point->second].lane])
            points[kept++] = (SortItem){steps[point->first].time, point->first, point->second};
    sort_items(points, points + kept, kept);
    for (SortItem *point = points; point < points + kept; point++)
        point->key = pair_key(clocks->clock_of[steps[point->first].lane],
                              clocks->clock_of[steps[point->second].lane]);
    sort_items(points, points + kept, kept);
    *count = kept;
    return true;
}

/* The arc between the clocks of two lanes, or NOWHERE. */
static uint32_t arc_between(const Clocks *clocks, uint32_t from, uint32_t to) {
    return graph_find(&clocks->graph, clocks->clock_of[from], clocks->clock_of[to]);
}

/* Turns the graph of lanes into one of the clocks that they share. */
static bool join_lanes(Clocks *clocks, Error *error) {
    size_t count;
    if (!list_clock_points(clocks, &count, error))
        return false;
    Graph of_lanes = clocks->graph;
    Scratch lane_bounds = clocks->bound_store;
    clocks->graph = (Graph){0};
    clocks->bound_store = (Scratch){0};
    bool ok = build_graph(clocks, count, error);
    for (uint32_t i = 0; ok && i < clocks->graph.arc_count; i++)
        clocks->bounds[i].samples = 0;
    for (uint32_t i = 0; ok && i < of_lanes.arc_count; i++) {
        uint32_t arc = arc_between(clocks, of_lanes.arcs[i].from, of_lanes.arcs[i].to);
        if (arc != NOWHERE)
            clocks->bounds[arc].samples += ((const Bound *)lane_bounds.bytes)[i].samples;
    }
    graph_free(&of_lanes);
    scratch_free(&lane_bounds);
    return ok;
}

static Nanos find_proven_error(const Clocks *clocks) {
    const Merger *merger = clocks->merger;
    Nanos most = 0;
    for (uint32_t i = 0, count = count_hull_points(clocks); i < count; i++)
        most = GREATER(most, bounded_sum(merger->steps[clocks->points[i].first].time,
                                         -merger->steps[clocks->points[i].second].time));
    for (uint32_t i = 0; i < clocks->meeting_count; i++) {
        Nanos violation =
            clocks_meeting_violation(clocks, &clocks->meetings[i], input_times(merger));
        most = GREATER(most, violation);
    }
    return most;
}

/* For how long the receiver had been waiting for this sender alone. */
static Nanos time_awaited(const Merger *merger, SortItem point) {
    const Step *end = &merger->steps[point.second];
    if (end->kind != EVENT_RECV)
        return end->kind == EVENT_ARRIVE ? NANOS_LIMIT : 0;
    uint32_t reach = LESSER(point.second - merger->first_step[end->lane], WAIT_REACH);
    for (const Step *step = end; step > end - reach;) {
        if ((--step)->kind != EVENT_STATE)
            continue;
        Rank peer = step->has_envelope ? merger->envelopes[step->data].peer : (Rank)step->data;
        bool awaited = step->activity == ACTIVITY_WAIT &&
                       peer == merger_rank(merger, merger->steps[point.first].lane);
        return awaited ? bounded_sum(end->time, -step->time) : 0;
    }
    return 0;
}

static void note_point(const Merger *merger, SortItem point, Bound *bound) {
    Nanos awaited = time_awaited(merger, point);
    bound->awaited = GREATER(bound->awaited, awaited);
    if (merger->steps[point.second].kind != EVENT_ARRIVE)
        return;
    uint64_t size = saturated_sum(merger_envelope(merger, point.first)->bytes, 1);
    bound->least_arrived = bound->least_arrived == 0 ? size : LESSER(bound->least_arrived, size);
}

static void describe_bounds(const Clocks *clocks) {
    const Merger *merger = clocks->merger;
    const Graph *graph = &clocks->graph;
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        Bound *bound = &clocks->bounds[i];
        bound->reverse = graph_find(graph, graph->arcs[i].to, graph->arcs[i].from);
        for (uint32_t p = bound->first; p < bound->first + bound->count; p++)
            note_point(merger, clocks->points[p], bound);
    }
    for (uint32_t i = 0; i < merger->match_count; i++) {
        const Match *match = &merger->matches[i];
        uint32_t arc =
            match->suspect ? arc_between(clocks, match->source, match->destination) : NOWHERE;
        if (arc != NOWHERE)
            clocks->bounds[arc].suspect = true;
    }
}

bool clocks_find_bounds(Clocks *clocks, Error *error) {
    graph_free(&clocks->graph);
    scratch_free(&clocks->bound_store);
    size_t count;
    if (!list_points(clocks, &count, error) || !build_graph(clocks, count, error) ||
        !clocks_find_shared(clocks, error) ||
        (clocks->shares_clocks && !join_lanes(clocks, error)) ||
        !graph_components(&clocks->graph, clocks->component, clocks->by_component, error))
        return false;
    clocks->proven_error = find_proven_error(clocks);
    describe_bounds(clocks);
    return true;
}

/* It takes many messages, and either arrivals of the same size each way or two of three signs: the
 * round trip is quick; half of it is within the proven error; no receiver was late. */
bool clocks_pair_is_symmetric(const Clocks *clocks, uint32_t arc, Nanos gap) {
    const Bound *forward = &clocks->bounds[arc], *back = &clocks->bounds[forward->reverse];
    bool same_arrivals =
        forward->least_arrived > 0 && forward->least_arrived == back->least_arrived;
    bool quick = gap <= QUICK_ROUND_TRIP, small = gap / 2 <= clocks->proven_error;
    bool awaited = LESSER(forward->awaited, back->awaited) >= gap / 4 ||
                   (quick && clocks->merger->kind_counts[EVENT_STATE] == 0);
    return LESSER(forward->samples, back->samples) >= MANY_SAMPLES &&
           (same_arrivals || quick + small + awaited >= 2);
}
