/* Each message is a point (time of send, time of receive) that the line between the two clocks must
 * pass under. So is each entry into a collective with an exit that must follow it. Only the lower
 * convex hull of the points in one direction matters. */
#include "merge/clocks.h"

enum { LANE_BITS = 21, LOOK_AHEAD = 16 };

static size_t add_point(const Clocks *clocks, size_t count, uint32_t before, uint32_t after) {
    const Step *steps = clocks->merger->steps;
    int64_t pair = (int64_t)steps[after].lane << LANE_BITS | steps[before].lane;
    clocks->points[count] = (SortItem){pair, before, after};
    return count + 1;
}

/* Every call is compared with its meeting's anchor; the logical clock sees to the other pairs. */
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
            clocks->points[messages++] =
                (SortItem){(int64_t)match->destination << LANE_BITS | match->source, match->send,
                           match_first_end(match)};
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

bool clocks_find_bounds(Clocks *clocks, Error *error) {
    const Merger *merger = clocks->merger;
    Graph *graph = &clocks->graph;
    graph_free(graph);
    scratch_free(&clocks->bound_store);
    size_t count;
    if (!list_points(clocks, &count, error) || !take_hulls(clocks, count, error) ||
        !graph_finish(graph, merger->lane_count, error) ||
        !graph_components(graph, clocks->component, clocks->by_component, error))
        return false;
    for (uint32_t i = 0; i < graph->arc_count; i++)
        clocks->bounds[i].reverse = graph_find(graph, graph->arcs[i].to, graph->arcs[i].from);
    for (uint32_t i = 0; i < merger->match_count; i++) {
        const Match *match = &merger->matches[i];
        uint32_t arc =
            match->suspect ? graph_find(graph, match->source, match->destination) : NOWHERE;
        if (arc != NOWHERE)
            clocks->bounds[arc].suspect = true;
    }
    return true;
}
