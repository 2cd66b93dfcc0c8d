#include "draw/scene/figure.h"

#include "base/minmax.h"

#include <math.h>

enum { MOST_STEPS = 96, MOST_CORNER_STEPS = 24 };
enum { PARTS_A_SIDE = 8, MOST_PARTS = 256 }; /* into which figure_may_touch cuts an arrow */

/* An arrow's measures at one weight, across its path and to the right of it. */
typedef struct {
    double middle;
    double shaft, head; /* half of each one's breadth */
    double head_length;
} ArrowProfile;

static FloatPoint float_point(Point point) {
    return (FloatPoint){(float)point.x, (float)point.y};
}

static Point point_of(FloatPoint point) {
    return (Point){point.x, point.y};
}

Figure figure_box(Point centre, double width, double height, double corner_radius) {
    FloatPoint corner = float_point((Point){centre.x - width / 2, centre.y - height / 2});
    return (Figure){
        .from = corner,
        .to = float_point((Point){centre.x + width / 2, centre.y + height / 2}),
        .bend = corner,
        .size = (float)LESSER(corner_radius, LESSER(width, height) / 2),
    };
}

Figure figure_arrow(Point from, Point to, double breadth, uint32_t flags) {
    return (Figure){float_point(from), float_point(to), float_point(point_between(from, to, 0.5)),
                    (float)breadth, flags | FIGURE_ARROW};
}

Figure figure_curve(Point from, Point bend, Point to, double breadth, uint32_t flags) {
    return (Figure){float_point(from), float_point(to), float_point(bend), (float)breadth,
                    flags | FIGURE_ARROW | FIGURE_CURVED};
}

Bounds figure_bounds(const Figure *figure) {
    double reach = figure->flags & FIGURE_ARROW ? 2 * figure->size + 2 : 0;
    FloatPoint from = figure->from, to = figure->to, bend = figure->bend;
    return (Bounds){
        .left = LESSER(LESSER(from.x, to.x), bend.x) - reach,
        .top = LESSER(LESSER(from.y, to.y), bend.y) - reach,
        .right = GREATER(GREATER(from.x, to.x), bend.x) + reach,
        .bottom = GREATER(GREATER(from.y, to.y), bend.y) + reach,
    };
}

/* The Bézier curve's blossom. With equal shares it is a point of the curve, and otherwise the
 * control point of the part between them. */
static FloatPoint blossom(const Figure *figure, double one, double other) {
    Point bend = point_of(figure->bend);
    return float_point(point_between(point_between(point_of(figure->from), bend, one),
                                     point_between(bend, point_of(figure->to), one), other));
}

bool figure_may_touch(const Figure *figure, Bounds bounds) {
    Bounds whole = figure_bounds(figure);
    if (!bounds_overlap(whole, bounds))
        return false;
    double length = GREATER(whole.right - whole.left, whole.bottom - whole.top);
    double side = GREATER(LESSER(bounds.right - bounds.left, bounds.bottom - bounds.top), 1);
    int parts = (int)LESSER(PARTS_A_SIDE * length / side, MOST_PARTS);
    if (!(figure->flags & FIGURE_ARROW) || parts < 2)
        return true;
    for (int i = 0; i < parts; i++) {
        double start = (double)i / parts, end = (double)(i + 1) / parts;
        Figure part = {blossom(figure, start, start), blossom(figure, end, end),
                       blossom(figure, start, end), figure->size, figure->flags};
        if (bounds_overlap(figure_bounds(&part), bounds))
            return true;
    }
    return false;
}

/* The point at `share` of the path, and `offset` pixels to the right of it. */
static inline Point path_point(const Figure *figure, double share, double offset) {
    Point behind = point_between(point_of(figure->from), point_of(figure->bend), share);
    Point ahead = point_between(point_of(figure->bend), point_of(figure->to), share);
    Point on = point_between(behind, ahead, share);
    double length = point_distance(behind, ahead);
    if (length <= 0)
        return on;
    return (Point){on.x - (ahead.y - behind.y) * offset / length,
                   on.y + (ahead.x - behind.x) * offset / length};
}

Point figure_middle(const Figure *figure) {
    if (figure->flags & FIGURE_ARROW)
        return path_point(figure, 0.5, 0);
    return point_between(point_of(figure->from), point_of(figure->to), 0.5);
}

static double path_length(const Figure *figure) {
    Point middle = path_point(figure, 0.5, 0);
    return point_distance(point_of(figure->from), middle) +
           point_distance(middle, point_of(figure->to));
}

static size_t path_steps(const Figure *figure) {
    if (!(figure->flags & FIGURE_CURVED))
        return 1;
    double density = figure->flags & FIGURE_SMOOTH ? 1.8 : 0.7;
    return (size_t)fmin(2 + density * sqrt(path_length(figure)), MOST_STEPS);
}

double figure_breadth(const Figure *figure, unsigned weight) {
    static const double shares[WEIGHT_COUNT] = {0.13, 0.4, 0.55, 0.76, 1};
    double breadth = GREATER(figure->size * shares[weight], 1);
    return figure->size >= 4 ? (double)(int64_t)(breadth + 0.5) : breadth;
}

/* Breadths are whole pixels and the gap between opposite arrows is an odd number of them, so that
 * an arrow along a row of pixel centres has sharp edges. */
static ArrowProfile profile_at(const Figure *figure, unsigned weight, double length) {
    double breadth = figure_breadth(figure, weight);
    double barb = fmin(1 + 0.24 * breadth + 0.06 * figure->size, 0.45 * figure->size);
    double gap = floor(0.17 * figure->size) + 0.5;
    ArrowProfile profile = {.shaft = breadth / 2, .head = breadth / 2};
    if (figure->flags & FIGURE_KEEP_RIGHT)
        profile.middle = gap + breadth / 2;
    if (!(figure->flags & FIGURE_HEADLESS) && length >= 6 && figure->size >= 2.5) {
        profile.head += barb;
        profile.head_length = fmin(1.5 * profile.head + 1, 0.55 * length);
    }
    return profile;
}

/* An arrow at one weight and margin: its measures, and where its parts are as shares of its
 * path. */
typedef struct {
    ArrowProfile profile;
    double start, neck, tip;
} ArrowPlan;

static inline ArrowPlan plan_arrow(const Figure *figure, unsigned weight, double margin,
                                   double length) {
    ArrowProfile profile = profile_at(figure, weight, length);
    double to_neck = profile.head_length > 0 ? -profile.head_length - margin : margin;
    profile.shaft += margin;
    profile.head += 2 * margin;

    /* A curve's parameter does not advance evenly, so each end has its own rate in pixels. */
    double start_pace = 2 * point_distance(point_of(figure->from), point_of(figure->bend));
    double end_pace = 2 * point_distance(point_of(figure->bend), point_of(figure->to));
    end_pace = GREATER(end_pace, 1);
    return (ArrowPlan){profile, -margin / GREATER(start_pace, 1),
                       GREATER(1 + to_neck / end_pace, 0.3), 1 + 1.6 * margin / end_pace};
}

static inline Point shaft_point(const Figure *figure, const ArrowPlan *plan, size_t step,
                                size_t steps, double offset) {
    double share = plan->start + (plan->neck - plan->start) * (double)step / (double)steps;
    return path_point(figure, share, plan->profile.middle + offset);
}

static size_t head_outline(const Figure *figure, const ArrowPlan *plan, Point *corners) {
    ArrowProfile profile = plan->profile;
    if (profile.head_length <= 0)
        return 0;
    corners[0] = path_point(figure, plan->neck, profile.middle - profile.head);
    corners[1] = path_point(figure, plan->tip, profile.middle);
    corners[2] = path_point(figure, plan->neck, profile.middle + profile.head);
    return FIGURE_HEAD_CORNERS;
}

static size_t arrow_outline(const Figure *figure, unsigned weight, double margin, Point *corners) {
    double length = path_length(figure);
    if (length <= 0)
        return 0;
    ArrowPlan plan = plan_arrow(figure, weight, margin, length);
    size_t steps = path_steps(figure);
    size_t count = 2 * (steps + 1) + head_outline(figure, &plan, corners + steps + 1);
    for (size_t step = 0; step <= steps; step++) {
        corners[step] = shaft_point(figure, &plan, step, steps, -plan.profile.shaft);
        corners[count - 1 - step] = shaft_point(figure, &plan, step, steps, plan.profile.shaft);
    }
    return count;
}

void figure_centreline(const Figure *figure, double tolerance, Centreline *line) {
    Point from = point_of(figure->from), to = point_of(figure->to);
    ArrowPlan plan = plan_arrow(figure, WEIGHT_IDLE, 0, point_distance(from, to));
    double bow = point_distance(point_of(figure->bend), point_between(from, to, 0.5)) / 2;
    size_t steps = (size_t)LESSER(1 + sqrt(bow / tolerance), MOST_STEPS);
    for (size_t step = 0; step <= steps; step++)
        line->points[step] = shaft_point(figure, &plan, step, steps, 0);
    line->count = steps + 1;
    line->breadth = 2 * plan.profile.shaft;
    line->head_count = head_outline(figure, &plan, line->head);
}

static size_t box_outline(const Figure *figure, double margin, Point *corners) {
    double radius = fmax(0, figure->size + margin), inset = radius - margin;
    double left = figure->from.x + inset, right = figure->to.x - inset;
    double top = figure->from.y + inset, bottom = figure->to.y - inset;
    const Point centres[] = {{right, bottom}, {left, bottom}, {left, top}, {right, top}};
    size_t steps = (size_t)fmin(2 + 2 * sqrt(radius), MOST_CORNER_STEPS), count = 0;
    for (size_t quarter = 0; quarter < 4; quarter++)
        for (size_t step = 0; step <= steps; step++) {
            double angle = ((double)quarter + (double)step / (double)steps) * M_PI_2;
            corners[count++] = (Point){centres[quarter].x + radius * cos(angle),
                                       centres[quarter].y + radius * sin(angle)};
        }
    return count;
}

size_t figure_outline(const Figure *figure, unsigned weight, double margin,
                      Point corners[FIGURE_MOST_CORNERS]) {
    return figure->flags & FIGURE_ARROW ? arrow_outline(figure, weight, margin, corners)
                                        : box_outline(figure, margin, corners);
}

double figure_distance(const Figure *figure, unsigned weight, Point point) {
    if (!(figure->flags & FIGURE_ARROW)) {
        double radius = figure->size;
        Point inner = {CLAMPED(point.x, figure->from.x + radius, figure->to.x - radius),
                       CLAMPED(point.y, figure->from.y + radius, figure->to.y - radius)};
        return fmax(0, point_distance(inner, point) - radius);
    }
    ArrowProfile profile = profile_at(figure, weight, 0);
    double offset = profile.middle, nearest = INFINITY;
    size_t steps = path_steps(figure);
    Point last = path_point(figure, 0, offset);
    for (size_t step = 1; step <= steps; step++) {
        Point next = path_point(figure, (double)step / (double)steps, offset);
        nearest = fmin(nearest, segment_distance(last, next, point));
        last = next;
    }
    return fmax(0, nearest - profile.shaft);
}
