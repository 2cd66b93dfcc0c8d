#include "merge/clocks/fit/offset.h"

#include "base/memory.h"
#include "merge/clocks/fit/exits.h"
#include "merge/clocks/fit/least_change.h"
#include "merge/clocks/fit/median.h"
#include "merge/clocks/fit/solve.h"

#include <stdlib.h>

/* The upper limit of `least_latency`, in nanoseconds. */
enum { MOST_LEAST_LATENCY = 1000 };

/* A range of values. Zeroed, it holds just 0. */
typedef struct {
    Nanos low, high;
} Spread;

/* A strongly connected component of several groups. */
typedef struct {
    bool broken;          /* something in it ran backwards */
    bool uneven;          /* there is no sign that its links are equally quick */
    Spread moves, shifts; /* the moves that would even them out, and the resulting shifts */
} RingFit;

/* Working room, by stream. */
typedef struct {
    Nanos *moves, *limits;
    uint32_t *groups, *rings;
    RingFit *components;
} OffsetRoom;

static void spread_add(Spread *spread, Nanos value) {
    *spread = (Spread){LESSER(spread->low, value), GREATER(spread->high, value)};
}

static Nanos spread_width(Spread spread) {
    return bounded_sum(spread.high, -spread.low);
}

static void measure_arcs(ClockBounds *bounds, const FittedClocks *fit) {
    for (uint32_t i = 0; i < bounds->graph.arc_count; i++) {
        Arc *arc = &bounds->graph.arcs[i];
        const ClockPoint *point = bounds->points + bounds->items[i].first;
        arc->length = NANOS_LIMIT;
        for (const ClockPoint *end = point + bounds->items[i].count; point < end; point++) {
            Nanos latency = bounded_sum(fit_time(fit, bounds, point->to, point->after),
                                        -fit_time(fit, bounds, point->from, point->before));
            arc->length = LESSER(arc->length, latency);
        }
    }
}

/* Moves each stream by the amount for its part. */
static void move_streams(ClockBounds *bounds, FittedClocks *fit, const Nanos *moves,
                         const uint32_t *part) {
    for (uint32_t stream = 0; stream < bounds->graph.node_count; stream++)
        fit->clocks[stream].shift =
            bounded_sum(fit->clocks[stream].shift, moves[part ? part[stream] : stream]);
    for (uint32_t i = 0; i < bounds->graph.arc_count; i++) {
        Arc *arc = &bounds->graph.arcs[i];
        arc->length = bounded_sum(arc->length, moves[part ? part[arc->to] : arc->to] -
                                                   moves[part ? part[arc->from] : arc->from]);
    }
}

/* Each pair that talks both ways is taken once, at the arc from its lower stream. */
static bool starts_pair(const ClockBounds *bounds, uint32_t arc) {
    return bounds->items[arc].reverse != NOWHERE &&
           bounds->graph.arcs[arc].from < bounds->graph.arcs[arc].to;
}

/* The least round trip, which no offset changes. It is negative where no offset fits. */
static Nanos gap_of(const ClockBounds *bounds, uint32_t arc) {
    return bounds->graph.arcs[arc].length + bounds->graph.arcs[bounds->items[arc].reverse].length;
}

static void measure_round_trips(const ClockBounds *bounds, FittedClocks *fit) {
    Median gaps = {0};
    fit->least_latency = MOST_LEAST_LATENCY;
    for (uint32_t i = 0; i < bounds->graph.arc_count; i++) {
        if (bounds->items[i].reverse == NOWHERE)
            continue;
        StreamClock *clock = &fit->clocks[bounds->graph.arcs[i].to];
        Nanos gap = gap_of(bounds, i);
        clock->links++;
        clock->broken_links += gap < 0;
        if (gap < 0)
            continue;
        median_offer(&gaps, (double)LESSER(gap, NANOS_LIMIT / 16));
        fit->least_latency = LESSER(fit->least_latency, gap / 2);
    }
    fit->typical_gap = (Nanos)median_value(&gaps);
}

/* Its weight is 0 if the bounds are so wide that their middle could be further off than the clocks
 * are. Least latencies are made equal if bounds_are_symmetric allows it. Otherwise the least round
 * trip must be within the proven error, and either be quick or be no more than the clocks must
 * move. */
static Relation relate_pair(const ClockBounds *bounds, const FittedClocks *fit, uint32_t number) {
    const Bound *forward = &bounds->items[number], *back = &bounds->items[forward->reverse];
    const Arc *arc = &bounds->graph.arcs[number];
    Nanos there = arc->length, home = bounds->graph.arcs[forward->reverse].length;
    Nanos gap = gap_of(bounds, number), difference = (home - there) / 2;
    double width = gap >= 0 ? (double)GREATER(gap, fit->typical_gap)
                            : (double)fit->typical_gap - 4 * (double)gap;
    if (gap >= 0 && !bounds_are_symmetric(bounds, number, gap)) {
        if (gap > bounds->proven_error)
            return (Relation){0};
        /* Slow messages are no reason to move clocks much further than they must go. */
        Nanos needed = there < 0 ? -there : LESSER(home, 0);
        if (needed == 0 || gap > GREATER(llabs(needed), QUICK_ROUND_TRIP))
            difference = needed;
    }
    if (forward->samples == 0 || back->samples == 0)
        width *= LOOSE_FACTOR;
    /* Where the directions contradict each other and one is suspect, the other is believed. */
    if (gap < 0 && forward->suspect != back->suspect)
        difference = forward->suspect ? LESSER(home, 0) : GREATER(-there, 0);
    if (forward->suspect || back->suspect)
        width *= 10;
    return (Relation){arc->from, arc->to, difference, 1 / ((width + 1) * (width + 1))};
}

/* Makes the least latencies of each pair equal, as nearly as all pairs together allow. */
static bool fit_pairs(ClockBounds *bounds, FittedClocks *fit, const OffsetRoom *room,
                      Error *error) {
    Scratch relations = {0};
    bool ok = true;
    for (uint32_t i = 0; i < bounds->graph.arc_count && ok; i++)
        if (starts_pair(bounds, i))
            ok = relations_add(&relations, relate_pair(bounds, fit, i), error);
    ok = ok && exits_relate_shifts(bounds, fit, &relations, error) &&
         solve_differences(&relations, bounds->graph.node_count, room->moves, room->groups,
                           bounds->runner->progress, error);
    if (ok)
        move_streams(bounds, fit, room->moves, NULL);
    scratch_free(&relations);
    return ok;
}

static bool is_in_ring(const ClockBounds *bounds, const OffsetRoom *room, const Arc *arc) {
    return bounds->component[arc->from] == bounds->component[arc->to] &&
           room->groups[arc->from] != room->groups[arc->to];
}

static RingFit *ring_of(const ClockBounds *bounds, const OffsetRoom *room, uint32_t stream) {
    return &room->components[bounds->component[stream]];
}

static void find_broken_rings(const ClockBounds *bounds, const OffsetRoom *room) {
    const Graph *graph = &bounds->graph;
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const Arc *arc = &graph->arcs[i];
        if (is_in_ring(bounds, room, arc) && arc->length < 0)
            ring_of(bounds, room, arc->to)->broken = true;
    }
}

/* One late receiver would look like latency on every link. So a ring keeps its moves only if they
 * leave its clocks near the proven error, or if its messages were quick and were waited for. */
static void drop_doubtful_moves(const ClockBounds *bounds, const FittedClocks *fit,
                                const OffsetRoom *room) {
    const Graph *graph = &bounds->graph;
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const Arc *arc = &graph->arcs[i];
        if (!is_in_ring(bounds, room, arc))
            continue;
        RingFit *ring = ring_of(bounds, room, arc->to);
        Nanos move = room->moves[room->groups[arc->to]];
        Nanos latency =
            bounded_sum(arc->length, bounded_sum(move, -room->moves[room->groups[arc->from]]));
        spread_add(&ring->moves, move);
        spread_add(&ring->shifts, bounded_sum(fit->clocks[arc->to].shift, move));
        ring->uneven |= bounds->items[i].samples < MANY_SAMPLES || latency > QUICK_ROUND_TRIP / 2 ||
                        bounds->items[i].awaited <= latency / 2;
    }
    for (uint32_t stream = 0; stream < graph->node_count; stream++) {
        const RingFit *ring = ring_of(bounds, room, stream);
        if (ring->uneven && spread_width(ring->moves) > bounds->proven_error / 2 &&
            spread_width(ring->shifts) / 2 > bounds->proven_error)
            room->moves[stream] = 0;
    }
}

/* The latencies round a ring have a fixed sum, so asking for all to be 0 shares it out evenly.
 * Rings in which nothing ran backwards are left alone. */
static bool fit_rings(ClockBounds *bounds, FittedClocks *fit, const OffsetRoom *room,
                      Error *error) {
    const Graph *graph = &bounds->graph;
    Scratch relations = {0};
    bool ok = true;
    for (uint32_t i = 0; i < graph->arc_count && ok; i++) {
        const Arc *arc = &graph->arcs[i];
        Relation relation = {room->groups[arc->from], room->groups[arc->to], -arc->length, 1};
        if (is_in_ring(bounds, room, arc) && ring_of(bounds, room, arc->to)->broken)
            ok = relations_add(&relations, relation, error);
    }
    ok = ok && solve_differences(&relations, graph->node_count, room->moves, room->rings,
                                 bounds->runner->progress, error);
    if (ok) {
        drop_doubtful_moves(bounds, fit, room);
        move_streams(bounds, fit, room->moves, room->groups);
    }
    scratch_free(&relations);
    return ok;
}

static bool fit_least(ClockBounds *bounds, FittedClocks *fit, const OffsetRoom *room,
                      const uint32_t *groups, Nanos most_slack, Error *error) {
    if (!least_change_find(bounds, fit, groups, most_slack, room->moves, error))
        return false;
    move_streams(bounds, fit, room->moves, groups);
    return true;
}

/* Evening out a ring may upset traffic that leaves it, so the groups are moved once more. Last,
 * single clocks may give way. Large contradictions are left: they are jumps or wrong matches. */
static bool fit_groups(ClockBounds *bounds, FittedClocks *fit, const OffsetRoom *room,
                       Error *error) {
    find_broken_rings(bounds, room);
    return fit_least(bounds, fit, room, room->groups, NANOS_LIMIT, error) &&
           fit_rings(bounds, fit, room, error) &&
           fit_least(bounds, fit, room, room->groups, NANOS_LIMIT, error) &&
           fit_least(bounds, fit, room, bounds->clock_of, fit->typical_gap / 4, error);
}

/* A clock could be moved until every path to it, or from it, held a message that took no time. */
static bool find_uncertainties(const ClockBounds *bounds, FittedClocks *fit, const OffsetRoom *room,
                               Error *error) {
    if (!graph_distances(&bounds->graph, GRAPH_FORWARD, room->moves, error) ||
        !graph_distances(&bounds->graph, GRAPH_BACKWARD, room->limits, error))
        return false;
    for (uint32_t stream = 0; stream < bounds->graph.node_count; stream++)
        fit->clocks[stream].uncertainty = GREATER(room->moves[stream], room->limits[stream]);
    return true;
}

bool offset_fit(ClockBounds *bounds, FittedClocks *fit, Error *error) {
    uint32_t count = bounds->graph.node_count;
    OffsetRoom room = {
        memory_new(count, sizeof(Nanos), error), memory_new(count, sizeof(Nanos), error),
        memory_new(count, sizeof(uint32_t), error), memory_new(count, sizeof(uint32_t), error),
        memory_new(count, sizeof(RingFit), error)};
    measure_arcs(bounds, fit);
    measure_round_trips(bounds, fit);
    bool ok = room.moves && room.limits && room.groups && room.rings && room.components &&
              fit_pairs(bounds, fit, &room, error) && fit_groups(bounds, fit, &room, error) &&
              find_uncertainties(bounds, fit, &room, error);
    for (uint32_t stream = 0; stream < count; stream++)
        fit->clocks[stream] = fit->clocks[bounds->clock_of[stream]];
    free(room.components);
    free(room.moves);
    free(room.limits);
    free(room.groups);
    free(room.rings);
    return ok;
}
