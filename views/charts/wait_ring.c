#include "views/charts/wait_ring.h"

#include "base/minmax.h"
#include "views/charts/plot.h"

#include <math.h>
#include <string.h>

/* In pixels at scale 1. */
#define LARGEST_DISC 26
#define LEAST_PITCH 7
#define LEAST_TEXT 8.5
#define LARGEST_TEXT 20

#define DISC_REACH 1.6 /* radii of a disc that an arrow between neighbours bows out to */

enum {
    MOST_ARROWS = 1500,
    CURVE_PIECES = 16,
    MOST_SPACED = 32,   /* ranks on a ring that leaves room between them */
    MOST_ENLARGED = 12, /* ranks of a cycle that are drawn again inside the ring */
    MOST_NUMBERS = 16,
    MOST_HEADS_NAMED = 4,
    BYSTANDER_COVERAGE = 95, /* of 255 */
};

static int digits_of(uint32_t number) {
    int digits = 1;
    for (; number >= 10; number /= 10)
        digits++;
    return digits;
}

static double text_size_in(const ChartContext *context, double disc, uint32_t highest) {
    return fmin(fmin(disc * 2.75 / digits_of(highest), disc * 1.15), LARGEST_TEXT * context->scale);
}

WaitRing wait_ring_plan(const ChartContext *context, Box room, uint32_t ranks) {
    double scale = context->scale,
           outer = fmax(LESSER(room.width, room.height) / 2.0 - 6 * scale, 1);
    WaitRing ring = {{room.x + room.width / 2.0, room.y + room.height / 2.0},
                     .ranks = ranks,
                     .per_place = 1,
                     .places = ranks};
    /* The fewer the ranks, the more room is left for the arrows between neighbours. */
    double share = (ranks > MOST_SPACED ? 0.88 : 0.62) * sin(M_PI / GREATER(ranks, 6));
    ring.disc = fmin(outer * share / (1 + DISC_REACH * share), LARGEST_DISC * scale);
    ring.radius = outer - (ranks > 6 ? DISC_REACH : 1) * ring.disc;
    ring.reach = ring.disc;
    ring.text_size = text_size_in(context, ring.disc, ranks - 1);
    if (ring.text_size >= LEAST_TEXT * scale && ranks <= WAIT_RING_MOST_PLACES)
        return ring;
    ring.text_size = 0;
    ring.radius = fmax(outer - (7.5 * digits_of(ranks - 1) + 8) * scale, outer / 2);
    double most = CLAMPED(2 * M_PI * ring.radius / (LEAST_PITCH * scale), 8, WAIT_RING_MOST_PLACES);
    while (ranks > most * ring.per_place)
        ring.per_place *= 2;
    ring.places = (ranks - 1) / ring.per_place + 1;
    ring.disc = fmin(0.88 * ring.radius * sin(M_PI / GREATER(ring.places, 6)), 7 * scale);
    ring.reach = ring.disc;
    if (ring.per_place > 1) {
        double bar = 0.09 * ring.radius;
        ring.disc *= 1 - bar / ring.radius;
        ring.radius -= bar;
        ring.reach += bar;
    }
    return ring;
}

static Point around(Point centre, double radius, double turn) {
    return (Point){centre.x + radius * sin(2 * M_PI * turn),
                   centre.y - radius * cos(2 * M_PI * turn)};
}

static Point place_point(const WaitRing *ring, uint32_t place) {
    return around(ring->centre, ring->radius, (double)place / ring->places);
}

bool wait_ring_pick(const WaitRing *ring, const ChartContext *context, Point point,
                    uint32_t *rank) {
    if (ring->places == 0)
        return false;
    double turn = atan2(point.x - ring->centre.x, ring->centre.y - point.y) / (2 * M_PI) + 1;
    uint32_t place = (uint32_t)lround(turn * ring->places) % ring->places;
    *rank = place * ring->per_place;
    return point_distance(place_point(ring, place), point) <= ring->reach + 4 * context->scale;
}

Rgb wait_ring_alarm(const Theme *theme) {
    if (theme->accent >> 8 == (theme->accent & 0xffff))
        return theme->text;
    return rgb_ink_on(theme->background) > 0x808080 ? 0xff4d4d : 0xd01818;
}

typedef struct {
    Rgb color;
    double width, head, opacity;
    bool dashed;
} EdgeStyle;

/* `crowding` is 1 among few arrows, and falls as they get many. */
static EdgeStyle style_of(const ChartContext *context, WaitEdgeKind kind, double crowding) {
    const Theme *theme = chart_theme(context);
    double scale = context->scale, thinning = 0.5 + 0.5 * crowding;
    if (kind == EDGE_DEADLOCK)
        return (EdgeStyle){wait_ring_alarm(theme), 3.6 * scale * thinning, 14 * scale * thinning,
                           1};
    if (kind == EDGE_TRANSFER)
        return (EdgeStyle){theme->faint_text, scale, 7 * scale * thinning, 0.8 * crowding, true};
    return (EdgeStyle){theme->text, 1.6 * scale * thinning, 10 * scale * thinning, crowding};
}

static Point on_curve(Point from, Point bend, Point to, double share) {
    return point_between(point_between(from, bend, share), point_between(bend, to, share), share);
}

static void draw_curve(Canvas *canvas, Point from, Point bend, Point to, const EdgeStyle *style) {
    double head = fmin(style->head, 0.6 * (point_distance(from, bend) + point_distance(bend, to)));
    Point base = point_towards(to, bend, head), neck = point_towards(to, bend, head * 0.85);
    Point across = {(to.y - base.y) * 0.42, (base.x - to.x) * 0.42}, last = from;
    int pieces = (int)CLAMPED(point_distance(from, to) / (6 * style->width), 5,
                              style->dashed ? 2 * CURVE_PIECES : CURVE_PIECES) |
                 1;
    Rgb color = style->color;
    for (int i = 1; i <= pieces; i++) {
        Point next = on_curve(from, bend, neck, (double)i / pieces);
        /* Opaque pieces overlap, so that no seam shows between them. */
        Point start = style->opacity == 1 && i > 1 ? point_towards(last, next, -0.6) : last;
        if (!style->dashed || i % 2)
            canvas_line(canvas, start, next, style->width, color, style->opacity);
        last = next;
    }
    const Point corners[] = {
        to, {base.x + across.x, base.y + across.y}, {base.x - across.x, base.y - across.y}};
    canvas_fill_convex(canvas, corners, 3, color, style->opacity);
}

void wait_ring_sample(const ChartContext *context, WaitEdgeKind kind, Point from, Point to,
                      Canvas *canvas) {
    EdgeStyle style = style_of(context, kind, 1);
    style.head = fmin(style.head, 11 * context->scale);
    draw_curve(canvas, from, point_between(from, to, 0.4), to, &style);
}

/* An arrow between two discs of a ring. It bows towards the centre, and to its right so that it
 * keeps clear of one that comes back. One between close neighbours bows far enough to show, and
 * outwards if it `may_leave` the ring, where no other arrow is. */
static void draw_edge(Canvas *canvas, Point centre, Point from, Point to, double disc,
                      bool may_leave, const EdgeStyle *style) {
    double length = point_distance(from, to), gap = disc + style->width;
    if (length == 0) { /* a rank that waits for itself */
        Point inward = point_towards(from, centre, 1.6 * disc);
        canvas_ring(canvas, inward, disc * 0.9, style->width, style->color, style->opacity);
        return;
    }
    Point middle = point_between(from, to, 0.5);
    bool is_close = length < 2 * gap + 1.6 * style->head;
    double pull = is_close ? 1.7 * gap + 0.6 * style->head : may_leave ? 0 : 0.16 * length;
    Point bend = point_towards(middle, centre,
                               may_leave ? -pull : fmin(pull, point_distance(middle, centre)));
    if (!may_leave && !is_close)
        bend = (Point){bend.x - (to.y - from.y) * 0.08, bend.y + (to.x - from.x) * 0.08};
    draw_curve(canvas, point_towards(from, bend, gap), bend, point_towards(to, bend, gap), style);
}

/* Of two neighbours that wait for each other, the arrow that goes clockwise runs outside. */
static bool runs_outside(uint32_t places, uint32_t from, uint32_t to, bool comes_back) {
    return places > 2 && ((from + 1) % places == to || (!comes_back && (to + 1) % places == from));
}

static bool has_deadlock(const WaitSnapshot *snapshot) {
    return snapshot->group_count > 0 && snapshot->groups->cycle_length > 0;
}

/* Places that hold several ranks get one arrow between each two. */
static void draw_edges(const WaitRing *ring, const ChartContext *context,
                       const WaitSnapshot *snapshot, Canvas *canvas) {
    uint8_t kinds[WAIT_RING_MOST_PLACES][WAIT_RING_MOST_PLACES];
    memset(kinds, EDGE_NONE, ring->places * sizeof kinds[0]);
    size_t count = 0;
    for (uint32_t rank = 0; rank < ring->ranks; rank++) {
        const WaitEdge *edge = &snapshot->edges[rank];
        if (edge->kind == EDGE_NONE || edge->awaited >= ring->ranks)
            continue;
        uint8_t *kind = &kinds[rank / ring->per_place][edge->awaited / ring->per_place];
        count += *kind == EDGE_NONE;
        *kind = (uint8_t)GREATER(*kind, edge->kind);
    }
    double crowding = CLAMPED(sqrt(24.0 / (double)GREATER(count, 1)), 0.15, 1);
    size_t stride = count / MOST_ARROWS + 1, seen = 0;
    for (WaitEdgeKind kind = EDGE_TRANSFER; kind <= EDGE_DEADLOCK; kind++) {
        EdgeStyle style = style_of(context, kind, crowding);
        style.head = fmin(style.head, fmax(0.8 * ring->disc, 7 * context->scale));
        style.width = fmin(style.width, 0.3 * style.head);
        style.opacity *= has_deadlock(snapshot) && kind != EDGE_DEADLOCK ? 0.6 : 1;
        for (uint32_t from = 0; from < ring->places; from++)
            for (uint32_t to = 0; to < ring->places; to++)
                if (kinds[from][to] == kind && (from != to || ring->per_place == 1) &&
                    seen++ % stride == 0)
                    draw_edge(canvas, ring->centre, place_point(ring, from), place_point(ring, to),
                              ring->disc,
                              ring->text_size > 0 &&
                                  runs_outside(ring->places, from, to, kinds[to][from]),
                              &style);
    }
}

static Rgb rank_color(const ChartContext *context, const WaitSnapshot *snapshot, uint32_t number,
                      const Rgb colors[ACTIVITY_COUNT]) {
    Rank rank = rank_of_number(number, snapshot->rank_count);
    return colors[sampler_rank_activity(context->sampler, rank)];
}

static void draw_numbered(const ChartContext *context, Point at, double disc, double size,
                          Rgb color, const char *text, Canvas *canvas) {
    TextStyle style = {size, rgb_ink_on(color), ALIGN_CENTRE, true};
    style.size *= fmin(1, 1.8 * disc / fmax(typeface_width(context->typeface, &style, text), 1));
    canvas_fill_disc(canvas, at, disc, color, 1);
    typeface_draw(context->typeface, canvas, at, &style, text);
}

static bool is_selected(const ChartContext *context, Rank rank) {
    const Target *target = context->selection;
    if (target && target->kind == TARGET_MESSAGE)
        return rank == target->flight.message.source || rank == target->flight.message.destination;
    return target && target->kind == TARGET_NODE &&
           placement_node(chart_placement(context), rank) == target->node;
}

/* A place of several ranks is a bar from the ring outwards, which stacks their activities. */
static void draw_shares(const WaitRing *ring, uint32_t place, const uint32_t counts[ACTIVITY_COUNT],
                        uint32_t total, const Rgb colors[ACTIVITY_COUNT], Canvas *canvas) {
    static const Activity order[ACTIVITY_COUNT] = {
        ACTIVITY_WAIT,    ACTIVITY_COLLECTIVE, ACTIVITY_SEND, ACTIVITY_IO,
        ACTIVITY_COMPUTE, ACTIVITY_IDLE,       ACTIVITY_NONE};
    double turn = (double)place / ring->places, from = ring->radius - ring->disc;
    for (size_t i = 0; i < ACTIVITY_COUNT; i++) {
        double to = from + (ring->disc + ring->reach) * counts[order[i]] / total;
        if (to > from)
            canvas_line(canvas, around(ring->centre, from, turn), around(ring->centre, to, turn),
                        2 * ring->disc, colors[order[i]], 1);
        from = to;
    }
}

static void draw_place(const WaitRing *ring, const ChartContext *context,
                       const WaitSnapshot *snapshot, const Rgb usual[ACTIVITY_COUNT],
                       uint32_t place, Canvas *canvas) {
    const Theme *theme = chart_theme(context);
    uint32_t first = place * ring->per_place, end = LESSER(first + ring->per_place, ring->ranks);
    uint32_t counts[ACTIVITY_COUNT] = {0};
    bool in_deadlock = false, selected = false;
    for (uint32_t number = first; number < end; number++) {
        Rank rank = rank_of_number(number, snapshot->rank_count);
        counts[sampler_rank_activity(context->sampler, rank)]++;
        in_deadlock |= snapshot->edges[number].kind == EDGE_DEADLOCK;
        selected |= is_selected(context, rank);
    }
    Rgb colors[ACTIVITY_COUNT];
    bool dimmed = has_deadlock(snapshot) && !in_deadlock; /* so that the cycle stands out */
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        colors[i] = rgb_blend(theme->background, usual[i],
                              dimmed && i != ACTIVITY_NONE ? BYSTANDER_COVERAGE : 255);
    Point at = place_point(ring, place);
    double rim = fmin(3.2 * context->scale, ring->disc * 0.5);
    Rgb color = rank_color(context, snapshot, first, colors);
    if (ring->per_place > 1)
        draw_shares(ring, place, counts, end - first, colors, canvas);
    if (selected)
        canvas_ring(canvas, at, ring->disc + 2 * rim, rim * 0.8, theme->accent, 1);
    if (in_deadlock)
        canvas_fill_disc(canvas, at, ring->disc + rim, wait_ring_alarm(theme), 1);
    if (in_deadlock && ring->text_size > 0)
        canvas_fill_disc(canvas, at, ring->disc + rim * 0.35, theme->background, 1);
    if (ring->text_size > 0)
        draw_numbered(context, at, ring->disc, ring->text_size, color,
                      wait_rank_text(snapshot, first).text, canvas);
    else if (!in_deadlock && ring->per_place == 1)
        canvas_fill_disc(canvas, at, ring->disc, color, 1);
}

/* Where a number stands outside the ring. */
static Point tick_point(const WaitRing *ring, const ChartContext *context, uint32_t rank) {
    uint32_t place = rank / ring->per_place;
    double turn = (double)place / ring->places;
    double gap = 9 + 3.6 * fabs(sin(2 * M_PI * turn)) * (digits_of(rank) - 1);
    return around(ring->centre, ring->radius + ring->reach + gap * context->scale, turn);
}

/* The ranks that hold up the most are named in bold, and round numbers where there is room. */
static void draw_ticks(const WaitRing *ring, const ChartContext *context,
                       const WaitSnapshot *snapshot, Canvas *canvas) {
    Point taken[MOST_HEADS_NAMED + MOST_NUMBERS];
    size_t count = 0, heads = LESSER(snapshot->group_count, MOST_HEADS_NAMED);
    uint32_t step = ring->per_place;
    while (step * MOST_NUMBERS < ring->ranks)
        step *= 2;
    for (size_t i = 0; i < heads || (i - heads) * step < ring->ranks; i++) {
        uint32_t rank = i < heads ? snapshot->groups[i].head : (uint32_t)(i - heads) * step;
        Point at = tick_point(ring, context, rank);
        bool is_clear = true;
        for (size_t k = 0; k < count; k++)
            is_clear &= fabs(taken[k].y - at.y) > 13 * context->scale ||
                        fabs(taken[k].x - at.x) > (8 * digits_of(ring->ranks) + 4) * context->scale;
        if (!is_clear)
            continue;
        taken[count++] = at;
        TextStyle style = plot_style(context, ALIGN_CENTRE);
        style.bold = i < heads;
        if (i < heads)
            style.color = snapshot->groups[i].cycle_length ? wait_ring_alarm(chart_theme(context))
                                                           : chart_theme(context)->text;
        typeface_draw(context->typeface, canvas, at, &style, wait_rank_text(snapshot, rank).text);
    }
}

/* Where the ring's places are small, a cycle is drawn again inside it. */
static void draw_enlarged(const WaitRing *ring, const ChartContext *context,
                          const WaitSnapshot *snapshot, const Rgb colors[ACTIVITY_COUNT],
                          Canvas *canvas) {
    const Theme *theme = chart_theme(context);
    const WaitGroup *group = snapshot->groups;
    double scale = context->scale, outer = ring->radius * 0.72;
    uint32_t fitting = (uint32_t)CLAMPED(outer / (16 * scale), 5, MOST_ENLARGED);
    uint32_t count = LESSER(group->cycle_length, fitting), rank = group->head;
    double disc = fmin(outer * 0.42 * sin(M_PI / GREATER(count, 6)), 22 * scale);
    double radius = outer - disc - 7 * scale;
    if (disc < 7 * scale)
        return;
    canvas_fill_disc(canvas, ring->centre, outer, theme->background, 0.92);
    EdgeStyle style = style_of(context, EDGE_DEADLOCK, disc > 20 * scale ? 0.8 : 0.3);
    for (uint32_t i = 0; i < count; i++) {
        Point at = around(ring->centre, radius, (double)i / count);
        draw_edge(canvas, ring->centre, at,
                  around(ring->centre, radius, (i + 1) % count / (double)count), disc + 2 * scale,
                  count > 2, &style);
        bool is_gap = i + 2 == count && group->cycle_length > count;
        if (!is_gap)
            canvas_ring(canvas, at, disc + 2.2 * scale, 2 * scale, style.color, 1);
        draw_numbered(context, at, disc, text_size_in(context, disc, GREATER(rank, 10)),
                      is_gap ? theme->background : rank_color(context, snapshot, rank, colors),
                      is_gap ? "…" : wait_rank_text(snapshot, rank).text, canvas);
        for (uint32_t k = is_gap ? group->cycle_length - count + 1 : 1; k > 0; k--)
            rank = snapshot->edges[rank].awaited;
    }
}

void wait_ring_draw(const WaitRing *ring, const ChartContext *context, const WaitSnapshot *snapshot,
                    const Rgb colors[ACTIVITY_COUNT], Canvas *canvas) {
    draw_edges(ring, context, snapshot, canvas);
    for (uint32_t place = 0; place < ring->places; place++)
        draw_place(ring, context, snapshot, colors, place, canvas);
    if (ring->text_size == 0)
        draw_ticks(ring, context, snapshot, canvas);
    if (has_deadlock(snapshot) && (ring->text_size == 0 || ring->ranks > MOST_SPACED))
        draw_enlarged(ring, context, snapshot, colors, canvas);
}
