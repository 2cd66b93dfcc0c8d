/* A figure: the geometry of one shape in a scene, in pixels. It is a box with round corners, or an
 * arrow, whose breadth depends on a weight. The painter gives hotter channels a greater weight. */
#ifndef SEECUBE_DRAW_SCENE_FIGURE_H
#define SEECUBE_DRAW_SCENE_FIGURE_H

#include "draw/geometry.h"

#include <stddef.h>
#include <stdint.h>

enum { WEIGHT_IDLE = 0, WEIGHT_MEDIUM = 2, WEIGHT_HOTTEST = 4, WEIGHT_COUNT };

enum {
    FIGURE_ARROW = 1 << 0,  /* and otherwise a box */
    FIGURE_CURVED = 1 << 1, /* a quadratic curve, drawn towards `bend` */
    FIGURE_KEEP_RIGHT =
        1 << 2,               /* shifted to the right, so that two opposite arrows do not overlap */
    FIGURE_HEADLESS = 1 << 3, /* no arrowhead; very small arrows never have one */
    FIGURE_FAINT = 1 << 4,    /* when idle, it is fainter than the rest */
    FIGURE_SOLID = 1 << 5,    /* a guide that is a thing, such as a switch, and not a panel */
    FIGURE_SMOOTH = 1 << 6,   /* a sharply bent curve, which needs more segments */
};

typedef struct {
    float x, y;
} FloatPoint;

typedef struct {
    FloatPoint from, to; /* for a box, the top left and the bottom right corner */
    FloatPoint bend;
    float size; /* a box's corner radius; an arrow's breadth at WEIGHT_HOTTEST */
    uint32_t flags;
} Figure;

enum { FIGURE_MOST_CORNERS = 208, FIGURE_HEAD_CORNERS = 3 };

Figure figure_box(Point centre, double width, double height, double corner_radius);

/* These two add FIGURE_ARROW to `flags`. */
Figure figure_arrow(Point from, Point to, double breadth, uint32_t flags);
Figure figure_curve(Point from, Point bend, Point to, double breadth, uint32_t flags);

/* Bounds that hold the figure at any weight. */
Bounds figure_bounds(const Figure *figure);

/* False only if it covers nothing in `bounds` at any weight. For a long arrow this is a tighter
 * test than figure_bounds. */
bool figure_may_touch(const Figure *figure, Bounds bounds);

/* The middle of a box, or the point half way along an arrow. */
Point figure_middle(const Figure *figure);

/* The breadth of an arrow's shaft, in pixels. */
double figure_breadth(const Figure *figure, unsigned weight);

/* The figure's outline as a polygon, moved outwards by `margin` pixels. Returns the number of
 * corners. */
size_t figure_outline(const Figure *figure, unsigned weight, double margin,
                      Point corners[FIGURE_MOST_CORNERS]);

/* An arrow at WEIGHT_IDLE, as the middle line of its shaft and the outline of its head. */
typedef struct {
    Point points[FIGURE_MOST_CORNERS / 2], head[FIGURE_HEAD_CORNERS];
    size_t count, head_count;
    double breadth;
} Centreline;

/* The line deviates from the true curve by about `tolerance` pixels. */
void figure_centreline(const Figure *figure, double tolerance, Centreline *line);

/* The distance from a point to the edge of a box or of an arrow's shaft; 0 inside. */
double figure_distance(const Figure *figure, unsigned weight, Point point);

#endif
