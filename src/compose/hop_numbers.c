#include "compose/hop_numbers.h"

#include "base/map.h"
#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

#define BADGE_RADIUS 8.5 /* pixels at scale 1 */

enum { MOST_BADGES = 256, DIRECTIONS = 8, RINGS = 2 };

typedef struct {
    const Figure *figure;
    uint32_t first, last; /* of the hops that the figure stands for */
    Point anchor, at;     /* on the figure, and where the badge is */
    Point along;          /* the direction of an arrow at the anchor, one pixel long */
    bool is_long;         /* the figure still reads with a badge on it */
    bool is_placed;
    double half_width;
    ShortText text;
} HopBadge;

typedef struct {
    const PaintContext *context;
    const Canvas *canvas;
    double radius;
    HopBadge *badges;
    size_t count, capacity;
    Point ends[2 * 8]; /* where the route's two nodes are drawn */
    size_t end_count;
} BadgeLayout;

static bool is_in_sight(const Canvas *canvas, Point point, double margin) {
    return point.x >= margin && point.y >= margin && point.x <= canvas->width - margin &&
           point.y <= canvas->height - margin;
}

/* The middle of an arrow or, if a zoom hides that, the nearest point of it that is in sight. */
static void anchor_on_arrow(const BadgeLayout *layout, HopBadge *badge) {
    enum { TRIES = 200 };
    Centreline line;
    figure_centreline(badge->figure, 0.5, &line);
    double length = 0;
    for (size_t i = 1; i < line.count; i++)
        length += point_distance(line.points[i - 1], line.points[i]);
    badge->is_long = length > 5 * layout->radius;
    for (int i = 0; length > 0 && i < TRIES; i++) {
        double left = length * (0.5 + (i % 2 ? 0.5 : -0.5) * i / TRIES);
        const Point *from = line.points;
        for (; from + 2 < line.points + line.count && left > point_distance(from[0], from[1]);
             from++)
            left -= point_distance(from[0], from[1]);
        Point at = point_towards(from[0], from[1], left), step = point_towards(from[0], from[1], 1);
        if (i == 0 || is_in_sight(layout->canvas, at, layout->radius)) {
            badge->anchor = at;
            badge->along = (Point){step.x - from->x, step.y - from->y};
        }
        if (is_in_sight(layout->canvas, at, layout->radius))
            return;
    }
}

static TextStyle badge_style(const BadgeLayout *layout) {
    return (TextStyle){1.4 * layout->radius, rgb_ink_on(layout->context->theme->accent),
                       ALIGN_CENTRE, true};
}

static void prepare_badge(const BadgeLayout *layout, HopBadge *badge, uint32_t hop_count) {
    const Figure *figure = badge->figure;
    if (hop_count == 1)
        snprintf(badge->text.text, sizeof badge->text.text, "%u", badge->first);
    else
        snprintf(badge->text.text, sizeof badge->text.text, "%u%s%u", badge->first,
                 hop_count == 2 ? ", " : "–", badge->last);
    TextStyle style = badge_style(layout);
    double width = typeface_width(layout->context->typeface, &style, badge->text.text);
    badge->half_width = fmax(layout->radius, (width + 0.7 * layout->radius) / 2);
    badge->anchor = figure_middle(figure);
    badge->along = (Point){1, 0};
    if (figure->flags & FIGURE_ARROW)
        anchor_on_arrow(layout, badge);
    else
        badge->is_long =
            fmax(figure->to.x - figure->from.x, figure->to.y - figure->from.y) > 3 * layout->radius;
}

static int compare_badges(const void *one, const void *other) {
    const HopBadge *a = one, *b = other;
    return a->first != b->first ? COMPARED(a->first, b->first) : COMPARED(a->figure, b->figure);
}

static bool list_badges(BadgeLayout *layout, const Highlight *highlight, Error *error) {
    const Layer *layer = &layout->context->scene->layers[LAYER_CHANNELS];
    Map hops = {0};
    bool ok = true;
    size_t stride = highlight->hop_count / MOST_BADGES + 1;
    for (size_t hop = 0; ok && hop < highlight->hop_count; hop += stride)
        ok = map_put(&hops, highlight->hops[hop], hop + 1, error);
    for (size_t shape = 0; ok && shape < layer->count; shape++) {
        HopBadge badge;
        uint32_t count = 0, first = UINT32_MAX, last = 0;
        for (uint32_t i = layer->first[shape]; i < layer->first[shape + 1]; i++) {
            const uint64_t *hop = map_find(&hops, layer->members[i]);
            count += hop != NULL;
            first = hop ? LESSER(first, (uint32_t)*hop) : first;
            last = hop ? GREATER(last, (uint32_t)*hop) : last;
        }
        if (count == 0)
            continue;
        badge = (HopBadge){&layer->figures[shape], first, last};
        prepare_badge(layout, &badge, count);
        if ((ok = ARRAY_RESERVE(layout->badges, layout->capacity, layout->count + 1, error)))
            layout->badges[layout->count++] = badge;
    }
    map_free(&hops);
    if (ok && layout->count > 1)
        qsort(layout->badges, layout->count, sizeof *layout->badges, compare_badges);
    return ok;
}

static void list_ends(BadgeLayout *layout, const Highlight *highlight) {
    const Layer *layer = &layout->context->scene->layers[LAYER_NODES];
    for (size_t shape = 0; shape < layer->count && layout->end_count < COUNT_OF(layout->ends);
         shape++) {
        NodeId node = layer->members[layer->first[shape]];
        if (node == highlight->nodes[0] || node == highlight->nodes[1])
            layout->ends[layout->end_count++] = figure_middle(&layer->figures[shape]);
    }
}

/* How much of the route a badge would hide there. INFINITY if it would cover another badge. */
static double cost_at(const BadgeLayout *layout, const HopBadge *badge, Point at) {
    double cost = 0, radius = layout->radius;
    if (!is_in_sight(layout->canvas, at, radius))
        return INFINITY;
    for (const HopBadge *other = layout->badges; other < layout->badges + layout->count; other++) {
        if (other->is_placed && fabs(other->at.y - at.y) < 2 * radius &&
            fabs(other->at.x - at.x) < other->half_width + badge->half_width)
            return INFINITY;
        /* It must be plain which figure a number belongs to. */
        if (other != badge)
            cost += fmax(0, 2.4 - point_distance(other->anchor, at) / radius);
    }
    for (size_t i = 0; i < layout->end_count; i++)
        cost += 2 * fmax(0, 2 - point_distance(layout->ends[i], at) / radius);
    return cost;
}

/* It tries the figure's middle, and then around it from its right side, where its arrow runs. */
static void place_badge(const BadgeLayout *layout, HopBadge *badge) {
    static const int turns[DIRECTIONS] = {2, 6, 1, 3, 5, 7, 0, 4}; /* eighths from its direction */
    double best = badge->is_long ? cost_at(layout, badge, badge->anchor) : INFINITY;
    badge->at = badge->anchor;
    for (int ring = 0; ring < RINGS; ring++)
        for (int i = 0; i < DIRECTIONS; i++) {
            double angle = atan2(badge->along.y, badge->along.x) + turns[i] * 2 * M_PI / DIRECTIONS;
            double reach = (1.2 + 1.5 * ring) * layout->radius;
            Point at = {badge->anchor.x + (reach + badge->half_width) * cos(angle),
                        badge->anchor.y + (reach + layout->radius) * sin(angle)};
            double cost = cost_at(layout, badge, at) + 0.6 + 0.08 * i + ring;
            if (cost < best) {
                best = cost;
                badge->at = at;
            }
        }
    badge->is_placed = best < INFINITY && is_in_sight(layout->canvas, badge->anchor, 0);
}

static void draw_badge(const BadgeLayout *layout, const HopBadge *badge, Canvas *canvas) {
    const Theme *theme = layout->context->theme;
    const double rims[] = {0.18 * layout->radius, 0};
    for (size_t i = 0; i < COUNT_OF(rims); i++) {
        double across = badge->half_width + rims[i], down = layout->radius + rims[i];
        Rgb color = i ? theme->accent : theme->background;
        if (point_distance(badge->anchor, badge->at) > 0)
            canvas_line(canvas, point_towards(badge->anchor, badge->at, 0.3 * layout->radius),
                        badge->at, 0.2 * layout->radius + rims[i], color, 1);
        canvas_fill_rounded(canvas, (Point){badge->at.x - across, badge->at.y - down},
                            (Point){badge->at.x + across, badge->at.y + down}, down, color, 1);
    }
    TextStyle style = badge_style(layout);
    typeface_draw(layout->context->typeface, canvas, badge->at, &style, badge->text.text);
}

bool hop_numbers_draw(const Highlight *highlight, const PaintContext *context, Canvas *canvas,
                      Error *error) {
    if (highlight->hop_count == 0)
        return true;
    BadgeLayout layout = {context, canvas, BADGE_RADIUS * context->scene->request.scale};
    bool ok = list_badges(&layout, highlight, error);
    list_ends(&layout, highlight);
    for (size_t i = 0; ok && i < layout.count; i++)
        place_badge(&layout, &layout.badges[i]);
    for (size_t i = 0; ok && i < layout.count; i++)
        if (layout.badges[i].is_placed)
            draw_badge(&layout, &layout.badges[i], canvas);
    free(layout.badges);
    return ok;
}
