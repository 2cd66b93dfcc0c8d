#include "draw/canvas.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool canvas_create(Canvas *canvas, int width, int height, Error *error) {
    *canvas = (Canvas){0};
    if (width < 1 || height < 1 || width > CANVAS_MOST_SIDE || height > CANVAS_MOST_SIDE)
        return FAIL(error, "a picture cannot be %d x %d pixels; each side is 1 to %d", width,
                    height, CANVAS_MOST_SIDE);
    Rgb *pixels = memory_new((size_t)width * (size_t)height, sizeof *pixels, error);
    if (!pixels)
        return false;
    *canvas = (Canvas){pixels, width, height, (size_t)width};
    return true;
}

void canvas_destroy(Canvas *canvas) {
    free(canvas->pixels);
    *canvas = (Canvas){0};
}

bool canvas_resize(Canvas *canvas, int width, int height, Error *error) {
    if (canvas->pixels && canvas->width == width && canvas->height == height)
        return true;
    canvas_destroy(canvas);
    return canvas_create(canvas, width, height, error);
}

/* The part of the box on the canvas, or a box of all zeros. */
static Box clip(const Canvas *canvas, Box box) {
    int left = GREATER(box.x, 0), top = GREATER(box.y, 0);
    int64_t right = LESSER((int64_t)box.x + box.width, canvas->width);
    int64_t bottom = LESSER((int64_t)box.y + box.height, canvas->height);
    if (right <= left || bottom <= top)
        return (Box){0};
    return (Box){left, top, (int)right - left, (int)bottom - top};
}

/* The pixels that a rectangle touches. None if a coordinate is NAN. */
static Box touched(const Canvas *canvas, Point least, Point most) {
    if (!(least.x < most.x && least.y < most.y))
        return (Box){0};
    int left = (int)CLAMPED(least.x, 0, canvas->width);
    int top = (int)CLAMPED(least.y, 0, canvas->height);
    int right = (int)ceil(CLAMPED(most.x, 0, canvas->width));
    int bottom = (int)ceil(CLAMPED(most.y, 0, canvas->height));
    return clip(canvas, (Box){left, top, right - left, bottom - top});
}

Canvas canvas_part(const Canvas *canvas, Box box) {
    box = clip(canvas, box);
    Rgb *corner = box.width ? canvas_row(canvas, box.y) + box.x : canvas->pixels;
    return (Canvas){corner, box.width, box.height, canvas->stride};
}

void canvas_copy(Canvas *canvas, int x, int y, const Canvas *source) {
    Box box = clip(canvas, (Box){x, y, source->width, source->height});
    for (int row = box.y; row < box.y + box.height; row++)
        memcpy(canvas_row(canvas, row) + box.x, canvas_row(source, row - y) + (box.x - x),
               (size_t)box.width * sizeof(Rgb));
}

void canvas_slide(Canvas *canvas, int right, int down, Rgb fill) {
    Box kept = clip(canvas, (Box){right, down, canvas->width, canvas->height});
    for (int i = 0; i < kept.height && kept.width > 0; i++) {
        int y = kept.y + (down > 0 ? kept.height - 1 - i : i);
        memmove(canvas_row(canvas, y) + kept.x, canvas_row(canvas, y - down) + (kept.x - right),
                (size_t)kept.width * sizeof(Rgb));
    }
    int width = canvas->width, height = canvas->height;
    canvas_fill_box(canvas, (Box){right < 0 ? width + right : 0, 0, abs(right), height}, fill, 1);
    canvas_fill_box(canvas, (Box){0, down < 0 ? height + down : 0, width, abs(down)}, fill, 1);
}

void canvas_clear(Canvas *canvas, Rgb color) {
    canvas_fill_box(canvas, (Box){0, 0, canvas->width, canvas->height}, color, 1);
}

static uint32_t coverage_of(double share) {
    return share >= 1 ? 255 : share > 0 ? (uint32_t)(share * 255 + 0.5) : 0;
}

void canvas_fill_box(Canvas *canvas, Box box, Rgb color, double opacity) {
    box = clip(canvas, box);
    uint32_t coverage = coverage_of(opacity);
    bool copy_rows = coverage == 255 && box.width > 16;
    for (int y = 0; y < box.height && coverage > 0; y++) {
        Rgb *row = canvas_row(canvas, box.y + y) + box.x;
        if (copy_rows && y > 0)
            memcpy(row, row - canvas->stride, (size_t)box.width * sizeof *row);
        else
            blend_run(row, box.width, color, coverage);
    }
}

void canvas_outline_box(Canvas *canvas, Box box, int thickness, Rgb color, double opacity) {
    if (2 * thickness >= LESSER(box.width, box.height)) {
        canvas_fill_box(canvas, box, color, opacity);
        return;
    }
    int between = box.height - 2 * thickness;
    const Box sides[] = {
        {box.x, box.y, box.width, thickness},
        {box.x, box.y + box.height - thickness, box.width, thickness},
        {box.x, box.y + thickness, thickness, between},
        {box.x + box.width - thickness, box.y + thickness, thickness, between},
    };
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        canvas_fill_box(canvas, sides[i], color, opacity);
}

/* How much of pixel `at` lies between two edges. */
static double overlap(int at, double from, double to) {
    return LESSER(at + 1, to) - GREATER(at, from);
}

void canvas_fill_rounded(Canvas *canvas, Point corner, Point opposite, double radius, Rgb color,
                         double opacity) {
    Point least = {LESSER(corner.x, opposite.x), LESSER(corner.y, opposite.y)};
    Point most = {GREATER(corner.x, opposite.x), GREATER(corner.y, opposite.y)};
    Box box = touched(canvas, least, most);
    radius = fmax(0, fmin(radius, LESSER(most.x - least.x, most.y - least.y) / 2));
    int margin = (int)fmin(ceil(radius) + 1, CANVAS_MOST_SIDE);
    for (int y = box.y; y < box.y + box.height; y++) {
        Rgb *row = canvas_row(canvas, y);
        double height = overlap(y, least.y, most.y);
        double dy = GREATER(least.y + radius - (y + 0.5), y + 0.5 - (most.y - radius));
        for (int x = box.x; x < box.x + box.width; x++) {
            if (x == box.x + margin && box.width > 2 * margin) {
                blend_run(row + x, box.width - 2 * margin, color, coverage_of(height * opacity));
                x += box.width - 2 * margin;
            }
            double dx = GREATER(least.x + radius - (x + 0.5), x + 0.5 - (most.x - radius));
            double share = height * overlap(x, least.x, most.x);
            if (dx > 0 && dy > 0 && radius > 0) {
                double inside = radius + 0.5 - sqrt(dx * dx + dy * dy);
                share = LESSER(share, inside);
            }
            row[x] = rgb_blend(row[x], color, coverage_of(share * opacity));
        }
    }
}

void canvas_fill_disc(Canvas *canvas, Point centre, double radius, Rgb color, double opacity) {
    if (radius > 0)
        canvas_fill_rounded(canvas, (Point){centre.x - radius, centre.y - radius},
                            (Point){centre.x + radius, centre.y + radius}, radius, color, opacity);
}

/* The part of a polygon's side within one row of pixels. `height` is negative going up. */
typedef struct {
    double left, right, height;
} RowEdge;

static bool clip_side(Point from, Point to, int y, RowEdge *edge) {
    double start = CLAMPED(from.y, y, y + 1), end = CLAMPED(to.y, y, y + 1);
    if (start == end)
        return false;
    double slope = (to.x - from.x) / (to.y - from.y);
    double first = from.x + (start - from.y) * slope, last = from.x + (end - from.y) * slope;
    *edge = (RowEdge){LESSER(first, last), GREATER(first, last), end - start};
    return true;
}

/* The signed area between the edge and the vertical line at `x`, where that line is to its
 * right. */
static double area_before(const RowEdge *edge, double x) {
    if (x <= edge->left)
        return 0;
    if (x >= edge->right)
        return edge->height * (x - (edge->left + edge->right) / 2);
    return edge->height * (x - edge->left) * (x - edge->left) / (2 * (edge->right - edge->left));
}

/* A pixel's coverage is its exact area, summed over the sides that cross its row. Unlike
 * scene/raster.c, this needs no memory and so cannot fail; it is for lines and arrowheads. */
static void fill_convex_row(Canvas *canvas, const Point *corners, size_t count, int y, Rgb color,
                            double opacity) {
    enum { MOST_EDGES = 64 };
    RowEdge edges[MOST_EDGES];
    size_t used = 0;
    double left = INFINITY, right = -INFINITY;
    for (size_t i = 0; i < count && used < MOST_EDGES; i++) {
        if (clip_side(corners[i], corners[i + 1 < count ? i + 1 : 0], y, &edges[used])) {
            left = LESSER(left, edges[used].left);
            right = GREATER(right, edges[used].right);
            used++;
        }
    }
    Box run = touched(canvas, (Point){left, y}, (Point){right, y + 1});
    Rgb *row = canvas_row(canvas, y);
    double before = 0;
    for (int x = run.x; x <= run.x + run.width; x++) {
        double area = 0;
        for (size_t i = 0; i < used; i++)
            area += area_before(&edges[i], x);
        if (x > run.x)
            row[x - 1] = rgb_blend(row[x - 1], color, coverage_of(fabs(area - before) * opacity));
        before = area;
    }
}

void canvas_fill_convex(Canvas *canvas, const Point *corners, size_t count, Rgb color,
                        double opacity) {
    Point least = {INFINITY, INFINITY}, most = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(corners[i].x) || !isfinite(corners[i].y))
            return;
        least = (Point){LESSER(least.x, corners[i].x), LESSER(least.y, corners[i].y)};
        most = (Point){GREATER(most.x, corners[i].x), GREATER(most.y, corners[i].y)};
    }
    Box box = touched(canvas, least, most);
    for (int y = box.y; y < box.y + box.height; y++)
        fill_convex_row(canvas, corners, count, y, color, opacity);
}

void canvas_line(Canvas *canvas, Point from, Point to, double width, Rgb color, double opacity) {
    double length = hypot(to.x - from.x, to.y - from.y);
    if (!(length > 0))
        return;
    Point side = {(from.y - to.y) / length * width / 2, (to.x - from.x) / length * width / 2};
    const Point corners[] = {{from.x + side.x, from.y + side.y},
                             {to.x + side.x, to.y + side.y},
                             {to.x - side.x, to.y - side.y},
                             {from.x - side.x, from.y - side.y}};
    canvas_fill_convex(canvas, corners, COUNT_OF(corners), color, opacity);
}
