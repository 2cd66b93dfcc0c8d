/* How far each clock is off, once its drift is out. What traffic can tell comes in three grades:
 * pairs that talk both ways, rings of one-way traffic, and one-way traffic that never comes back.
 */
#include "merge/clocks.h"
#include "merge/solve.h"

/* No message is given more than this for being quick. */
enum { MOST_LEAST_LATENCY = 1000 };

/* Working room, by lane. */
typedef struct {
    Nanos *moves, *limits;
    uint32_t *groups, *rings;
} Room;

static void measure_arcs(const Clocks *clocks) {
    const Step *steps = clocks->merger->steps;
    for (uint32_t i = 0; i < clocks->graph.arc_count; i++) {
        Arc *arc = &clocks->graph.arcs[i];
        const SortItem *point = clocks->points + clocks->bounds[i].first;
        arc->length = NANOS_LIMIT;
        for (const SortItem *end = point + clocks->bounds[i].count; point < end; point++) {
            Nanos latency = bounded_sum(
                lane_clock_correct(&clocks->lanes[arc->to], steps[point->second].time),
                -lane_clock_correct(&clocks->lanes[arc->from], steps[point->first].time));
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

static Relation relate_pair(const Clocks *clocks, uint32_t number) {
    const Bound *forward = &clocks->bounds[number], *back = &clocks->bounds[forward->reverse];
    const Arc *arc = &clocks->graph.arcs[number];
    Nanos there = arc->length, home = clocks->graph.arcs[forward->reverse].length;
    Nanos gap = gap_of(clocks, number), difference = (home - there) / 2;
    double width = gap >= 0 ? (double)GREATER(gap, clocks->typical_gap)
                            : (double)clocks->typical_gap - 4 * (double)gap;
    /* A few slow messages are no reason to move clocks that may well agree. */
    if (there >= 0 && home >= 0 && LESSER(forward->samples, back->samples) < MANY_SAMPLES)
        difference = 0;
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
        ok = scratch_append(&relations, &relation, sizeof relation, error);
    }
    ok = ok && solve_differences(&relations, clocks->graph.node_count, room->moves, room->groups,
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

/* The latencies round a ring have a fixed sum, so asking for all to be 0 shares it out evenly.
 * Rings in which nothing runs backwards are left alone. */
static bool fit_rings(const Clocks *clocks, const Room *room, Error *error) {
    const Graph *graph = &clocks->graph;
    uint32_t *is_broken = room->rings;
    for (uint32_t i = 0; i < graph->arc_count; i++)
        if (is_in_ring(clocks, room, &graph->arcs[i]) && graph->arcs[i].length < 0)
            is_broken[clocks->component[graph->arcs[i].to]] = true;
    Scratch relations = {0};
    bool ok = true;
    for (uint32_t i = 0; i < graph->arc_count && ok; i++) {
        const Arc *arc = &graph->arcs[i];
        Relation relation = {room->groups[arc->from], room->groups[arc->to], -arc->length, 1};
        if (is_in_ring(clocks, room, arc) && is_broken[clocks->component[arc->to]])
            ok = scratch_append(&relations, &relation, sizeof relation, error);
    }
    ok = ok && solve_differences(&relations, graph->node_count, room->moves, room->rings,
                                 clocks->merger->progress, error);
    if (ok)
        move_lanes(clocks, room->moves, room->groups);
    scratch_free(&relations);
    return ok;
}

/* How far an arc's sender may move later against its receiver. */
static Nanos play_of(const Clocks *clocks, const Arc *arc) {
    return arc->length < 0 ? bounded_sum(arc->length, -clocks->least_latency) : arc->length;
}

/* Moves whole components as little as will do. Node 0 stays: those that send towards it are
 * first pulled back, and then receivers are pushed on. */
static void fit_one_way(const Clocks *clocks, const Room *room) {
    const Graph *graph = &clocks->graph;
    const uint32_t *component = clocks->component, *first = graph->first_arc[GRAPH_BACKWARD];
    Nanos *latest = room->limits, *moves = room->moves;
    for (uint32_t i = 0; i < graph->node_count; i++)
        latest[i] = i == component[0] ? 0 : NANOS_NEVER;
    for (uint32_t i = graph->node_count; i-- > 0;) {
        uint32_t lane = clocks->by_component[i], own = component[lane];
        moves[own] = LESSER(latest[own], 0);
        for (uint32_t a = first[lane]; a < first[lane + 1] && latest[own] != NANOS_NEVER; a++) {
            uint32_t sender = component[graph->arcs[a].from];
            Nanos limit = bounded_sum(latest[own], play_of(clocks, &graph->arcs[a]));
            if (sender != own)
                latest[sender] = LESSER(latest[sender], limit);
        }
    }
    for (uint32_t i = 0; i < graph->node_count; i++) {
        uint32_t lane = clocks->by_component[i], own = component[lane];
        for (uint32_t a = first[lane]; a < first[lane + 1]; a++) {
            uint32_t sender = component[graph->arcs[a].from];
            Nanos needed = bounded_sum(moves[sender], -play_of(clocks, &graph->arcs[a]));
            if (sender != own)
                moves[own] = GREATER(moves[own], needed);
        }
    }
    move_lanes(clocks, moves, component);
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
                 memory_new(count, sizeof(uint32_t), error)};
    measure_arcs(clocks);
    survey_pairs(clocks);
    bool ok = room.moves && room.limits && room.groups && room.rings &&
              fit_pairs(clocks, &room, error) && fit_rings(clocks, &room, error);
    if (ok)
        fit_one_way(clocks, &room);
    ok = ok && find_uncertainties(clocks, &room, error);
    free(room.moves);
    free(room.limits);
    free(room.groups);
    free(room.rings);
    return ok;
}
