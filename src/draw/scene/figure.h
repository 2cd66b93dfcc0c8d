/* A figure: the geometry of one shape in a scene, in pixels. It is a box with round corners, or an
 * arrow, whose breadth grows with the weight that it is drawn in. */
#ifndef SEECUBE_DRAW_SCENE_FIGURE_H
#define SEECUBE_DRAW_SCENE_FIGURE_H

#include "draw/canvas.h"

enum { WEIGHT_IDLE = 0, WEIGHT_MIDDLING = 2, WEIGHT_HOTTEST = 4, WEIGHT_COUNT };

enum {
    FIGURE_ARROW = 1 << 0,    /* and otherwise a box */
    FIGURE_CURVED = 1 << 1,   /* a quadratic curve, drawn towards `bend` */
    FIGURE_BESIDE = 1 << 2,   /* it keeps to the right of its path, as traffic does */
    FIGURE_HEADLESS = 1 << 3, /* also any arrow that is too small for a head */
    FIGURE_DISTANT = 1 << 4,  /* when idle, it is fainter than the rest */
};

typedef struct {
    float x, y;
} Spot;

typedef struct {
    Spot from, to; /* for a box, the top left and the bottom right corner */
    Spot bend;
    float size; /* a box's corner radius; an arrow's breadth at WEIGHT_HOTTEST */
    uint32_t flags;
} Figure;

typedef struct {
    double left, top, right, bottom;
} Bounds;

static inline bool bounds_overlap(Bounds one, Bounds other) {
    return one.right > other.left && one.bottom > other.top && one.left < other.right &&
           one.top < other.bottom;
}

enum { FIGURE_MOST_CORNERS = 208, FIGURE_HEAD_CORNERS = 3 };

Figure figure_box(Point centre, double width, double height, double corner_radius);

/* These two add FIGURE_ARROW to `flags`. */
Figure figure_arrow(Point from, Point to, double breadth, uint32_t flags);
Figure figure_curve(Point from, Point bend, Point to, double breadth, uint32_t flags);

/* What it may cover at any weight. */
Bounds figure_bounds(const Figure *figure);

/* False only if it covers nothing in `bounds` at any weight. It is closer than figure_bounds for an
 * arrow that is far longer than they are wide. */
bool figure_may_touch(const Figure *figure, Bounds bounds);

/* The middle of a box, or the point half way along an arrow. */
Point figure_middle(const Figure *figure);

/* Of an arrow's shaft, in pixels. */
double figure_breadth(const Figure *figure, unsigned weight);

/* The polygon around it, `margin` pixels out. Returns the number of corners. */
size_t figure_outline(const Figure *figure, unsigned weight, double margin,
                      Point corners[FIGURE_MOST_CORNERS]);

/* An arrow at WEIGHT_IDLE, as the middle line of its shaft and the outline of its head. */
typedef struct {
    Point points[FIGURE_MOST_CORNERS / 2], head[FIGURE_HEAD_CORNERS];
    size_t count, head_count;
    double breadth;
} Spine;

/* The line strays from a curve by about `tolerance` pixels. */
void figure_spine(const Figure *figure, double tolerance, Spine *spine);

/* From a point to the edge of a box or of an arrow's shaft; 0 inside. */
double figure_distance(const Figure *figure, unsigned weight, Point point);

static inline Point point_between(Point from, Point to, double share) {
    return (Point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

double point_distance(Point from, Point to);

/* The point `distance` pixels from `from` on the way to `to`. */
Point point_towards(Point from, Point to, double distance);

#endif
