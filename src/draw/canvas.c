#include "draw/canvas.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CORNERS = 64 }; /* of a convex polygon */

static bool check_size(int width, int height, Error *error) {
    if (width < 1 || height < 1 || width > CANVAS_MOST_SIDE || height > CANVAS_MOST_SIDE)
        return FAIL(error, "a picture cannot be %d x %d pixels; each side is 1 to %d", width,
                    height, CANVAS_MOST_SIDE);
    return true;
}

bool canvas_create(Canvas *canvas, int width, int height, Error *error) {
    *canvas = (Canvas){0};
    if (!check_size(width, height, error))
        return false;
    Rgb *pixels = memory_new((size_t)width * (size_t)height, sizeof *pixels, error);
    if (!pixels)
        return false;
    *canvas = (Canvas){pixels, width, height, (size_t)width};
    return true;
}

bool canvas_create_vector(Canvas *canvas, int width, int height, Error *error) {
    *canvas = (Canvas){0};
    Drawing *drawing =
        check_size(width, height, error) ? memory_new(1, sizeof *drawing, error) : NULL;
    if (drawing)
        *canvas = (Canvas){.width = width, .height = height, .drawing = drawing};
    return drawing != NULL;
}

void canvas_destroy(Canvas *canvas) {
    if (canvas->drawing)
        drawing_free(canvas->drawing);
    free(canvas->drawing);
    free(canvas->pixels);
    *canvas = (Canvas){0};
}

bool canvas_match(Canvas *canvas, const Canvas *model, Error *error) {
    if (canvas->pixels && model->pixels && canvas->width == model->width &&
        canvas->height == model->height && canvas->doublings == model->doublings)
        return true;
    canvas_destroy(canvas);
    if (model->drawing)
        return canvas_create_vector(canvas, model->width, model->height, error);
    Canvas stored = canvas_stored(model);
    if (!canvas_create(canvas, stored.width, stored.height, error))
        return false;
    *canvas = canvas_magnified(canvas, model->doublings);
    return true;
}

static Point stored_point(const Canvas *canvas, Point point) {
    return (Point){point.x * canvas_magnification(canvas), point.y * canvas_magnification(canvas)};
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
    Canvas part = *canvas;
    part.width = box.width;
    part.height = box.height;
    if (canvas->drawing)
        part.corner = (PixelPoint){canvas->corner.x + box.x, canvas->corner.y + box.y};
    else if (box.width)
        part.pixels = canvas_row(canvas, box.y << canvas->doublings) + (box.x << canvas->doublings);
    return part;
}

static Canvas stored_part(const Canvas *canvas, Box box) {
    Canvas part = canvas_part(canvas, box);
    return canvas_stored(&part);
}

void canvas_copy(Canvas *canvas, int x, int y, const Canvas *source) {
    if (canvas->drawing) {
        drawing_copy(canvas_area(canvas), (PixelPoint){x, y}, canvas_area(source));
        return;
    }
    Box box = clip(canvas, (Box){x, y, source->width, source->height});
    if (!box.width)
        return;
    Canvas to = stored_part(canvas, box);
    Canvas from = stored_part(source, (Box){box.x - x, box.y - y, box.width, box.height});
    for (int row = 0; row < to.height; row++)
        memcpy(canvas_row(&to, row), canvas_row(&from, row), (size_t)to.width * sizeof(Rgb));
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
    if (canvas->drawing) {
        Bounds bounds = {box.x, box.y, box.x + box.width, box.y + box.height};
        drawing_add(canvas_area(canvas), (DrawingItem){ITEM_RECTANGLE, color, opacity, bounds});
        return;
    }
    int shift = canvas->doublings;
    box = (Box){box.x << shift, box.y << shift, box.width << shift, box.height << shift};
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

static void fill_rounded(Canvas *canvas, Point least, Point most, double radius, Rgb color,
                         double opacity) {
    Box box = touched(canvas, least, most);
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

void canvas_fill_rounded(Canvas *canvas, Point corner, Point opposite, double radius, Rgb color,
                         double opacity) {
    Point least = {LESSER(corner.x, opposite.x), LESSER(corner.y, opposite.y)};
    Point most = {GREATER(corner.x, opposite.x), GREATER(corner.y, opposite.y)};
    radius = fmax(0, fmin(radius, LESSER(most.x - least.x, most.y - least.y) / 2));
    if (canvas->drawing) {
        Bounds bounds = {least.x, least.y, most.x, most.y};
        drawing_add(canvas_area(canvas),
                    (DrawingItem){ITEM_RECTANGLE, color, opacity, bounds, radius});
        return;
    }
    Canvas stored = canvas_stored(canvas);
    fill_rounded(&stored, stored_point(canvas, least), stored_point(canvas, most),
                 radius * canvas_magnification(canvas), color, opacity);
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
    RowEdge edges[MOST_CORNERS];
    size_t used = 0;
    double left = INFINITY, right = -INFINITY;
    for (size_t i = 0; i < count; i++) {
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
    if (canvas->drawing) {
        drawing_add_polygon(canvas_area(canvas), corners, count, color, opacity);
        return;
    }
    Point least = {INFINITY, INFINITY}, most = {-INFINITY, -INFINITY}, points[MOST_CORNERS];
    count = LESSER(count, MOST_CORNERS);
    for (size_t i = 0; i < count; i++) {
        Point point = points[i] = stored_point(canvas, corners[i]);
        if (!isfinite(point.x) || !isfinite(point.y))
            return;
        least = (Point){LESSER(least.x, point.x), LESSER(least.y, point.y)};
        most = (Point){GREATER(most.x, point.x), GREATER(most.y, point.y)};
    }
    Canvas stored = canvas_stored(canvas);
    Box box = touched(&stored, least, most);
    for (int y = box.y; y < box.y + box.height; y++)
        fill_convex_row(&stored, points, count, y, color, opacity);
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

static Bounds bounds_about(Point centre, double reach) {
    return (Bounds){centre.x - reach, centre.y - reach, centre.x + reach, centre.y + reach};
}

static Box touched_about(const Canvas *canvas, Point centre, double reach) {
    return touched(canvas, (Point){centre.x - reach, centre.y - reach},
                   (Point){centre.x + reach, centre.y + reach});
}

void canvas_ring(Canvas *canvas, Point centre, double radius, double thickness, Rgb color,
                 double opacity) {
    if (canvas->drawing) {
        drawing_add(canvas_area(canvas),
                    (DrawingItem){ITEM_RING, color, opacity,
                                  bounds_about(centre, radius + thickness / 2), thickness});
        return;
    }
    Canvas stored = canvas_stored(canvas);
    centre = stored_point(canvas, centre);
    radius *= canvas_magnification(canvas);
    thickness *= canvas_magnification(canvas);
    Box box = touched_about(&stored, centre, radius + thickness + 1);
    for (int y = box.y; y < box.y + box.height; y++) {
        Rgb *row = canvas_row(&stored, y);
        for (int x = box.x; x < box.x + box.width; x++) {
            double off = fabs(point_distance(centre, (Point){x + 0.5, y + 0.5}) - radius);
            double covered = thickness / 2 + 0.5 - off;
            if (covered > 0)
                row[x] = rgb_blend(row[x], color, coverage_of(opacity * LESSER(covered, 1)));
        }
    }
}

void canvas_glow(Canvas *canvas, Point centre, double radius, Rgb color, double opacity) {
    if (canvas->drawing) {
        drawing_add(canvas_area(canvas),
                    (DrawingItem){ITEM_GLOW, color, opacity, bounds_about(centre, radius)});
        return;
    }
    Canvas stored = canvas_stored(canvas);
    centre = stored_point(canvas, centre);
    radius *= canvas_magnification(canvas);
    /* Beyond nine tenths of its radius it is too faint to change a pixel. */
    double reach = 0.9 * radius, fade = 1 / (radius * radius), most = coverage_of(opacity);
    Box box = touched_about(&stored, centre, reach);
    for (int y = box.y; y < box.y + box.height; y++) {
        Rgb *row = canvas_row(&stored, y);
        double dy = y + 0.5 - centre.y, half = sqrt(GREATER(reach * reach - dy * dy, 0));
        int left = (int)GREATER(centre.x - half + 0.5, box.x);
        int right = (int)LESSER(centre.x + half + 0.5, box.x + box.width);
        for (int x = left; x < right; x++) {
            double dx = x + 0.5 - centre.x, strength = glow_strength((dx * dx + dy * dy) * fade);
            row[x] = rgb_blend(row[x], color, (uint32_t)(int)(most * strength));
        }
    }
}

/* Each stripe reaches under the next, so that no seam shows between them. */
static void record_stripes(Canvas *canvas, Box box, const Rgb *colors) {
    for (int from = 0, to = 0; from < box.width; from = to) {
        while (to < box.width && colors[to] == colors[from])
            to++;
        int width = LESSER(to + 1, box.width) - from;
        canvas_fill_box(canvas, (Box){box.x + from, box.y, width, box.height}, colors[from], 1);
    }
}

void canvas_fill_stripes(Canvas *canvas, Box box, const Rgb *colors) {
    if (canvas->drawing) {
        record_stripes(canvas, box, colors);
        return;
    }
    Canvas band = stored_part(canvas, box);
    int hidden = GREATER(-box.x, 0);
    for (int x = 0; x < band.width; x++)
        band.pixels[x] = colors[hidden + (x >> canvas->doublings)];
    for (int y = 1; y < band.height; y++)
        memcpy(canvas_row(&band, y), band.pixels, (size_t)band.width * sizeof(Rgb));
}

/* One outline, with a step wherever the height changes. */
static void record_levels(Canvas *canvas, Box box, const float *heights, Rgb color) {
    Error ignored;
    Point *corners = memory_new(2 * (size_t)box.width + 2, sizeof *corners, &ignored);
    canvas->drawing->failed |= !corners;
    double foot = box.y + box.height, level = foot;
    size_t count = 0;
    for (int x = 0; corners && x <= box.width; x++) {
        double next = x < box.width ? foot - round(heights[x] * 20.0) / 20 : foot;
        if (next != level) {
            corners[count++] = (Point){box.x + x, level};
            corners[count++] = (Point){box.x + x, next};
        }
        level = next;
    }
    drawing_add_polygon(canvas_area(canvas), corners, count, color, 1);
    free(corners);
}

void canvas_fill_levels(Canvas *canvas, Box box, const float *heights, Rgb color) {
    if (canvas->drawing && box.width > 0)
        record_levels(canvas, box, heights, color);
    if (canvas->drawing)
        return;
    Canvas band = stored_part(canvas, box);
    int hidden = GREATER(-box.x, 0), shift = canvas->doublings;
    float times = (float)canvas_magnification(canvas), highest = 0;
    for (int x = 0; x < box.width; x++)
        highest = GREATER(highest, heights[x] * times);
    float foot = (float)(box.height + LESSER(box.y, 0)) * times;
    for (int y = (int)GREATER(foot - highest, 0); y < band.height; y++) {
        Rgb *row = canvas_row(&band, y);
        float under = foot - (float)y - 1;
        for (int x = 0; x < band.width; x++) {
            float share = heights[hidden + (x >> shift)] * times - under;
            if (share > 0)
                row[x] = share >= 1 ? color : rgb_blend(row[x], color, coverage_of(share));
        }
    }
}
