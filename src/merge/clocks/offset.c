/* How far each clock is off, once its drift is out. Clocks that traffic ties closely are fitted by
 * least squares, and form groups. Groups are then moved no more than their bounds demand. */
#include "merge/clocks/clocks.h"
#include "merge/clocks/solve.h"

/* No message is given more than this for being quick. */
enum { MOST_LEAST_LATENCY = 1000 };

/* Zeroed, it holds just 0. */
typedef struct {
    Nanos low, high;
} Spread;

/* A strongly connected component of several groups. */
typedef struct {
    bool broken;          /* something in it ran backwards */
    bool uneven;          /* there is no sign that its links are equally quick */
    Spread moves, shifts; /* that would make them so, and that its clocks would then have */
} Ring;

/* Working room, by lane. */
typedef struct {
    Nanos *moves, *limits;
    uint32_t *groups, *rings;
    Ring *components;
} Room;

static void spread_add(Spread *spread, Nanos value) {
    *spread = (Spread){LESSER(spread->low, value), GREATER(spread->high, value)};
}

static Nanos spread_width(Spread spread) {
    return bounded_sum(spread.high, -spread.low);
}

static void measure_arcs(const Clocks *clocks) {
    for (uint32_t i = 0; i < clocks->graph.arc_count; i++) {
        Arc *arc = &clocks->graph.arcs[i];
        const SortItem *point = clocks->points + clocks->bounds[i].first;
        arc->length = NANOS_LIMIT;
        for (const SortItem *end = point + clocks->bounds[i].count; point < end; point++) {
            Nanos latency = bounded_sum(clocks_corrected(clocks, point->second),
                                        -clocks_corrected(clocks, point->first));
            arc->length = LESSER(arc->length, latency);
        }
    }
}

/* Moves each lane by the amount for its part. */
static void move_lanes(const Clocks *clocks, const Nanos *moves, const uint32_t *part) {
    for (uint32_t lane = 0; lane < clocks->graph.node_count; lane++)
        clocks->lanes[lane].shift =
            bounded_sum(clocks->lanes[lane].shift, moves[part ? part[lane] : lane]);
    for (uint32_t i = 0; i < clocks->graph.arc_count; i++) {
        Arc *arc = &clocks->graph.arcs[i];
        arc->length = bounded_sum(arc->length, moves[part ? part[arc->to] : arc->to] -
                                                   moves[part ? part[arc->from] : arc->from]);
    }
}

/* Each pair that talks both ways is taken once, at the arc from its lower lane. */
static bool starts_pair(const Clocks *clocks, uint32_t arc) {
    return clocks->bounds[arc].reverse != NOWHERE &&
           clocks->graph.arcs[arc].from < clocks->graph.arcs[arc].to;
}

/* The least round trip, which no offset changes. It is negative where no offset fits. */
static Nanos gap_of(const Clocks *clocks, uint32_t arc) {
    return clocks->graph.arcs[arc].length + clocks->graph.arcs[clocks->bounds[arc].reverse].length;
}

static void survey_pairs(Clocks *clocks) {
    Median gaps = {0};
    clocks->least_latency = MOST_LEAST_LATENCY;
    for (uint32_t i = 0; i < clocks->graph.arc_count; i++) {
        if (clocks->bounds[i].reverse == NOWHERE)
            continue;
        LaneClock *clock = &clocks->lanes[clocks->graph.arcs[i].to];
        Nanos gap = gap_of(clocks, i);
        clock->links++;
        clock->broken_links += gap < 0;
        if (gap < 0)
            continue;
        median_offer(&gaps, (double)LESSER(gap, NANOS_LIMIT / 16));
        clocks->least_latency = LESSER(clocks->least_latency, gap / 2);
    }
    clocks->typical_gap = (Nanos)median_value(&gaps);
}

/* Its weight is 0 if the bounds are so wide that their middle could be further off than the clocks
 * are. */
static Relation relate_pair(const Clocks *clocks, uint32_t number) {
    const Bound *forward = &clocks->bounds[number], *back = &clocks->bounds[forward->reverse];
    const Arc *arc = &clocks->graph.arcs[number];
    Nanos there = arc->length, home = clocks->graph.arcs[forward->reverse].length;
    Nanos gap = gap_of(clocks, number), difference = (home - there) / 2;
    double width = gap >= 0 ? (double)GREATER(gap, clocks->typical_gap)
                            : (double)clocks->typical_gap - 4 * (double)gap;
    if (gap >= 0 && !clocks_pair_is_symmetric(clocks, number, gap)) {
        if (gap > clocks->proven_error)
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
static bool fit_pairs(const Clocks *clocks, const Room *room, Error *error) {
    Scratch relations = {0};
    bool ok = true;
    for (uint32_t i = 0; i < clocks->graph.arc_count && ok; i++) {
        if (!starts_pair(clocks, i))
            continue;
        Relation relation = relate_pair(clocks, i);
        ok = relation.weight == 0 || scratch_append(&relations, &relation, sizeof relation, error);
    }
    ok = ok && clocks_relate_exit_shifts(clocks, &relations, error) &&
         solve_differences(&relations, clocks->graph.node_count, room->moves, room->groups,
                           clocks->merger->progress, error);
    if (ok)
        move_lanes(clocks, room->moves, NULL);
    scratch_free(&relations);
    return ok;
}

static bool is_in_ring(const Clocks *clocks, const Room *room, const Arc *arc) {
    return clocks->component[arc->from] == clocks->component[arc->to] &&
           room->groups[arc->from] != room->groups[arc->to];
}

static Ring *ring_of(const Clocks *clocks, const Room *room, uint32_t lane) {
    return &room->components[clocks->component[lane]];
}

static void find_broken_rings(const Clocks *clocks, const Room *room) {
    const Graph *graph = &clocks->graph;
    for (const Arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++)
        if (is_in_ring(clocks, room, arc) && arc->length < 0)
            ring_of(clocks, room, arc->to)->broken = true;
}

/* One late receiver would pass for latency on every link. So a ring keeps its moves only if they
 * leave its clocks near the proven error, or if its messages were quick and were waited for. */
static void drop_doubtful_moves(const Clocks *clocks, const Room *room) {
    const Graph *graph = &clocks->graph;
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const Arc *arc = &graph->arcs[i];
        if (!is_in_ring(clocks, room, arc))
            continue;
        Ring *ring = ring_of(clocks, room, arc->to);
        Nanos move = room->moves[room->groups[arc->to]];
        Nanos latency =
            bounded_sum(arc->length, bounded_sum(move, -room->moves[room->groups[arc->from]]));
        spread_add(&ring->moves, move);
        spread_add(&ring->shifts, bounded_sum(clocks->lanes[arc->to].shift, move));
        ring->uneven |= clocks->bounds[i].samples < MANY_SAMPLES ||
                        latency > QUICK_ROUND_TRIP / 2 || clocks->bounds[i].awaited <= latency / 2;
    }
    for (uint32_t lane = 0; lane < graph->node_count; lane++) {
        const Ring *ring = ring_of(clocks, room, lane);
        if (ring->uneven && spread_width(ring->moves) > clocks->proven_error / 2 &&
            spread_width(ring->shifts) / 2 > clocks->proven_error)
            room->moves[lane] = 0;
    }
}

/* The latencies round a ring have a fixed sum, so asking for all to be 0 shares it out evenly.
 * Rings in which nothing ran backwards are left alone. */
static bool fit_rings(const Clocks *clocks, const Room *room, Error *error) {
    const Graph *graph = &clocks->graph;
    Scratch relations = {0};
    bool ok = true;
    for (uint32_t i = 0; i < graph->arc_count && ok; i++) {
        const Arc *arc = &graph->arcs[i];
        Relation relation = {room->groups[arc->from], room->groups[arc->to], -arc->length, 1};
        if (is_in_ring(clocks, room, arc) && ring_of(clocks, room, arc->to)->broken)
            ok = scratch_append(&relations, &relation, sizeof relation, error);
    }
    ok = ok && solve_differences(&relations, graph->node_count, room->moves, room->rings,
                                 clocks->merger->progress, error);
    if (ok) {
        drop_doubtful_moves(clocks, room);
        move_lanes(clocks, room->moves, room->groups);
    }
    scratch_free(&relations);
    return ok;
}

static bool fit_least(const Clocks *clocks, const Room *room, const uint32_t *groups,
                      Nanos most_slack, Error *error) {
    if (!clocks_find_least_change(clocks, groups, most_slack, room->moves, error))
        return false;
    move_lanes(clocks, room->moves, groups);
    return true;
}

/* Evening out a ring may upset traffic that leaves it, so the groups are moved once more. Last,
 * single clocks may give way. Large contradictions are left: they are jumps or wrong matches. */
static bool fit_groups(const Clocks *clocks, const Room *room, Error *error) {
    find_broken_rings(clocks, room);
    return fit_least(clocks, room, room->groups, NANOS_LIMIT, error) &&
           fit_rings(clocks, room, error) &&
           fit_least(clocks, room, room->groups, NANOS_LIMIT, error) &&
           fit_least(clocks, room, clocks->clock_of, clocks->typical_gap / 4, error);
}

/* A clock could be moved until every path to it, or from it, held a message that took no time. */
static bool find_uncertainties(const Clocks *clocks, const Room *room, Error *error) {
    if (!graph_distances(&clocks->graph, GRAPH_FORWARD, room->moves, error) ||
        !graph_distances(&clocks->graph, GRAPH_BACKWARD, room->limits, error))
        return false;
    for (uint32_t lane = 0; lane < clocks->graph.node_count; lane++)
        clocks->lanes[lane].uncertainty = GREATER(room->moves[lane], room->limits[lane]);
    return true;
}

bool clocks_fit_offsets(Clocks *clocks, Error *error) {
    uint32_t count = clocks->graph.node_count;
    Room room = {memory_new(count, sizeof(Nanos), error), memory_new(count, sizeof(Nanos), error),
                 memory_new(count, sizeof(uint32_t), error),
                 memory_new(count, sizeof(uint32_t), error),
                 memory_new(count, sizeof(Ring), error)};
    measure_arcs(clocks);
    survey_pairs(clocks);
    bool ok = room.moves && room.limits && room.groups && room.rings && room.components &&
              fit_pairs(clocks, &room, error) && fit_groups(clocks, &room, error) &&
              find_uncertainties(clocks, &room, error);
    for (uint32_t lane = 0; lane < count; lane++)
        clocks->lanes[lane] = clocks->lanes[clocks->clock_of[lane]];
    free(room.components);
    free(room.moves);
    free(room.limits);
    free(room.groups);
    free(room.rings);
    return ok;
}
