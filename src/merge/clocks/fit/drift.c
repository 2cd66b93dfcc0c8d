#include "merge/clocks/fit/drift.h"

#include "base/memory.h"
#include "merge/clocks/fit/exits.h"
#include "merge/clocks/fit/median.h"
#include "merge/clocks/fit/solve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_DRIFT 0.02 /* more is taken for a jump */

enum { HALVINGS = 32 };

/* x is the time on one clock, and y how far the other is ahead, both from a common origin. */
typedef struct {
    double x, y;
} HullPoint;

/* One hull seen in that plane. */
typedef struct {
    const ClockPoint *points;
    uint32_t count;
    const ClockPoint *origin;
    bool reversed; /* it is for traffic towards the clock of x */
} Hull;

static Hull hull_of(const ClockBounds *bounds, const Bound *bound, const Bound *forward) {
    return (Hull){bounds->points + bound->first, bound->count, &bounds->points[forward->first],
                  bound != forward};
}

static HullPoint point_at(const Hull *hull, uint32_t i) {
    const ClockPoint *point = &hull->points[i];
    double x = (double)((hull->reversed ? point->after : point->before) - hull->origin->before);
    double other = (double)((hull->reversed ? point->before : point->after) - hull->origin->after);
    return (HullPoint){x, other - x};
}

/* Of the edge from point i to the next; infinite if there is none. */
static double slope_at(const Hull *hull, uint32_t i) {
    if (i >= hull->count - 1)
        return INFINITY;
    HullPoint left = point_at(hull, i), right = point_at(hull, i + 1);
    return right.x > left.x ? (right.y - left.y) / (right.x - left.x) : INFINITY;
}

/* How much room there is between the hulls for a line of this slope; negative if they overlap. */
static double gap_at(const Hull *above, const Hull *below, double slope) {
    double ceiling = INFINITY, floor = -INFINITY;
    for (uint32_t i = 0; i < above->count; i++) {
        HullPoint point = point_at(above, i);
        ceiling = fmin(ceiling, point.y - slope * point.x);
    }
    for (uint32_t i = 0; i < below->count; i++) {
        HullPoint point = point_at(below, i);
        floor = fmax(floor, point.y - slope * point.x);
    }
    return ceiling - floor;
}

/* As the slope rises, the line touches the upper hull ever further right and the lower ever
 * further left. The gap is widest where they pass. Infinite if they never do. */
static double widest_slope(const Hull *above, const Hull *below) {
    double slope = INFINITY;
    for (uint32_t i = 0, j = below->count - 1; point_at(above, i).x < point_at(below, j).x;) {
        double upper = slope_at(above, i), lower = slope_at(below, j - 1);
        slope = fmin(upper, lower);
        if (isinf(slope))
            break;
        if (upper <= lower)
            i++;
        else
            j--;
    }
    return slope;
}

/* The slope nearest to 0 that leaves a gap. There is none at 0, and there is one at `widest`. */
static double least_slope(const Hull *above, const Hull *below, double widest) {
    double fails = 0, fits = widest;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (fails + fits) / 2;
        *(gap_at(above, below, middle) < 0 ? &fails : &fits) = middle;
    }
    return fits;
}

static double stream_span(const Streams *streams, uint32_t stream) {
    return (double)(streams->extents[stream].last - streams->extents[stream].first);
}

/* A drift that is not needed is believed if it was seen well, over a good part of the run. */
static bool is_believable(const Streams *streams, const Arc *arc, uint32_t samples, double span,
                          double slope) {
    double run = fmin(stream_span(streams, arc->from), stream_span(streams, arc->to));
    return samples >= MANY_SAMPLES && span >= run / 4 && fabs(slope) <= CRYSTAL_DRIFT;
}

static Relation relation_of(const Arc *arc, double slope, double weight) {
    return (Relation){arc->from, arc->to, llround(log1p(slope) * RATE_STEPS), weight};
}

/* Its weight is 0 if the pair says nothing. */
static Relation relate_both_ways(const ClockBounds *bounds, uint32_t number, Median *margins) {
    const Arc *arc = &bounds->graph.arcs[number];
    const Bound *forward = &bounds->items[number], *back = &bounds->items[forward->reverse];
    if (forward->count + back->count < 3)
        return (Relation){0};
    Hull above = hull_of(bounds, forward, forward), below = hull_of(bounds, back, forward);
    double span = fmin(point_at(&above, above.count - 1).x, point_at(&below, below.count - 1).x) -
                  fmax(0, point_at(&below, 0).x);
    double widest = widest_slope(&above, &below);
    double slope = CLAMPED(widest, -MOST_DRIFT, MOST_DRIFT), gap = gap_at(&above, &below, slope);
    double level_gap = gap_at(&above, &below, 0);
    /* If both hulls follow the line all along, a level line has a gap that is smaller by its rise.
     */
    bool well_seen = gap - level_gap >= fabs(slope) * span / 2 &&
                     bounds_are_symmetric(bounds, number, (Nanos)CLAMPED(gap, -4e18, 4e18));
    if (level_gap >= 0) {
        if (!well_seen || !is_believable(bounds->streams, arc,
                                         LESSER(forward->samples, back->samples), span, widest)) {
            slope = 0;
            gap = fmax(gap, level_gap);
        }
    } else if (isinf(widest)) {
        return (Relation){0};
    } else if (gap > 0 && (!well_seen || fabs(slope) > CRYSTAL_DRIFT)) {
        /* Between wide bounds the middle means nothing, so little more is taken than is needed. */
        double most = 1.5 * fabs(least_slope(&above, &below, slope));
        slope = CLAMPED(slope, -most, most);
    }
    /* Wandering clocks fit no line exactly, but the best one still removes most of the drift. */
    if (gap < 0 && (fabs(slope) > CRYSTAL_DRIFT || -gap > fabs(slope) * span / 8))
        return (Relation){0};
    double margin = (fabs(gap) + 100) / fmax(span, 1);
    median_offer(margins, margin);
    if (!well_seen && slope != widest)
        margin *= LOOSE_FACTOR;
    return relation_of(arc, slope,
                       (forward->suspect || back->suspect ? 1e-4 : 1) / (margin * margin));
}

/* In a ring, traffic comes back by another way, so the least latencies over time show the drift. */
static Relation relate_one_way(const ClockBounds *bounds, uint32_t number) {
    const Arc *arc = &bounds->graph.arcs[number];
    const Bound *bound = &bounds->items[number];
    Hull hull = hull_of(bounds, bound, bound);
    double span = point_at(&hull, hull.count - 1).x;
    uint32_t middle = 0;
    while (middle + 2 < hull.count && point_at(&hull, middle + 1).x < span / 2)
        middle++;
    double slope = slope_at(&hull, middle);
    /* A receiver that falls further and further behind tilts the hull too, except one of arrivals.
     */
    bool harmless = fabs(slope) * span <= (double)bounds->proven_error || bound->least_arrived > 0;
    return harmless && is_believable(bounds->streams, arc, bound->samples, span, slope)
               ? relation_of(arc, slope, 1)
               : (Relation){0};
}

static bool relate_all(const ClockBounds *bounds, FittedClocks *fit, Scratch *relations,
                       Error *error) {
    const uint32_t *component = bounds->component;
    const Graph *graph = &bounds->graph;
    Median margins = {0};
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const Arc *arc = &graph->arcs[i];
        Relation relation = {0};
        if (bounds->items[i].reverse != NOWHERE && arc->from < arc->to)
            relation = relate_both_ways(bounds, i, &margins);
        else if (bounds->items[i].reverse == NOWHERE && component[arc->from] == component[arc->to])
            relation = relate_one_way(bounds, i);
        if (!relations_add(relations, relation, error) ||
            !runner_tick(bounds->runner, CLOCK_STAGE, i, graph->arc_count, error))
            return false;
    }
    fit->drift_margin = median_value(&margins);
    return true;
}

bool drift_fit(const ClockBounds *bounds, FittedClocks *fit, Error *error) {
    const Streams *streams = bounds->streams;
    uint32_t count = streams->count;
    int64_t *rates = memory_new(count, sizeof *rates, error);
    uint32_t *groups = memory_new(count, sizeof *groups, error);
    Scratch relations = {0};
    memset(fit->clocks, 0, count * sizeof *fit->clocks);
    bool ok = rates && groups && relate_all(bounds, fit, &relations, error) &&
              exits_relate_rates(bounds, fit, &relations, error) &&
              solve_differences(&relations, count, rates, groups, bounds->runner->progress, error);
    for (uint32_t stream = 0; stream < count && ok; stream++) {
        double rate = CLAMPED((double)rates[stream] / RATE_STEPS, -2 * MOST_DRIFT, 2 * MOST_DRIFT);
        fit->clocks[stream] =
            (StreamClock){.base = streams->extents[stream].first, .excess = -expm1(-rate)};
    }
    scratch_free(&relations);
    free(groups);
    free(rates);
    return ok;
}
