/* Points and rectangles on a picture. The unit is the pixel, and y goes down. */
#ifndef SEECUBE_DRAW_GEOMETRY_H
#define SEECUBE_DRAW_GEOMETRY_H

#include "base/minmax.h"

#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, y;
} Point;

typedef struct {
    int x, y;
} PixelPoint;

/* A rectangle of whole pixels. */
typedef struct {
    int x, y, width, height;
} Box;

typedef struct {
    double left, top, right, bottom;
} Bounds;

static inline bool box_holds(Box box, int x, int y) {
    return x >= box.x && y >= box.y && x - box.x < box.width && y - box.y < box.height;
}

static inline bool bounds_overlap(Bounds one, Bounds other) {
    return one.right > other.left && one.bottom > other.top && one.left < other.right &&
           one.top < other.bottom;
}

/* A `share` of 0 gives `from`, and 1 gives `to`. */
static inline Point point_between(Point from, Point to, double share) {
    return (Point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

static inline double point_distance(Point from, Point to) {
    return sqrt((to.x - from.x) * (to.x - from.x) + (to.y - from.y) * (to.y - from.y));
}

/* The point `distance` pixels from `from` on the way to `to`. */
static inline Point point_towards(Point from, Point to, double distance) {
    double whole = point_distance(from, to);
    return whole > 0 ? point_between(from, to, distance / whole) : from;
}

/* The distance from `point` to the nearest point of a line segment. */
static inline double segment_distance(Point from, Point to, Point point) {
    double dx = to.x - from.x, dy = to.y - from.y, square = dx * dx + dy * dy;
    double share = square > 0 ? ((point.x - from.x) * dx + (point.y - from.y) * dy) / square : 0;
    return point_distance(point_between(from, to, CLAMPED(share, 0, 1)), point);
}

#endif
