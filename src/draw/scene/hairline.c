#include "draw/scene/hairline.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <math.h>

enum { LEAST_LENGTH = 48, MOST_BREADTH = 2 }; /* pixels */
enum { FRACTION_BITS = 16, ONE = 1 << FRACTION_BITS };

/* A canvas, transposed for a steep line, so that every line is nearer to its x axis. */
typedef struct {
    Rgb *pixels;
    int length, breadth;
    ptrdiff_t along, across; /* from one pixel to the next */
} OrientedCanvas;

typedef struct {
    double breadth;
    Rgb color;
    uint32_t coverage; /* of a pixel that lies wholly within the line */
    bool coarse;
} LinePen;

/* The part of each column that a line covers, in fixed point with ONE to a pixel. */
typedef struct {
    int first, end;
    int64_t top, rise; /* in the first column, and from each to the next */
    int64_t height;
} ColumnSpans;

static inline uint32_t coverage_of(LinePen pen, int64_t share) {
    return (uint32_t)((pen.coverage * share + ONE / 2) >> FRACTION_BITS);
}

static void fill_smooth(OrientedCanvas target, ColumnSpans spans, LinePen pen) {
    int64_t limit = (int64_t)target.breadth * ONE;
    for (int x = spans.first; x < spans.end; x++, spans.top += spans.rise) {
        int64_t top = GREATER(spans.top, 0), left = LESSER(spans.top + spans.height, limit) - top;
        if (left <= 0)
            continue;
        Rgb *pixel = target.pixels + x * target.along + (top >> FRACTION_BITS) * target.across;
        for (int64_t share = ONE - top % ONE; left > share;
             left -= share, share = ONE, pixel += target.across)
            *pixel = rgb_blend(*pixel, pen.color, coverage_of(pen, share));
        *pixel = rgb_blend(*pixel, pen.color, coverage_of(pen, left));
    }
}

/* The middle pixel of each span gets all of its coverage. */
static void fill_coarse(OrientedCanvas target, ColumnSpans spans, LinePen pen) {
    uint32_t coverage = LESSER(coverage_of(pen, spans.height), 255);
    int64_t middle = spans.top + spans.height / 2, limit = (int64_t)target.breadth * ONE;
    for (int x = spans.first; x < spans.end; x++, middle += spans.rise) {
        if ((uint64_t)middle >= (uint64_t)limit)
            continue;
        Rgb *pixel = target.pixels + x * target.along + (middle >> FRACTION_BITS) * target.across;
        *pixel = rgb_blend(*pixel, pen.color, coverage);
    }
}

/* It takes the columns whose middles are between the ends, so segments that follow one another
 * neither overlap nor leave a gap. */
static void draw_along(OrientedCanvas target, Point from, Point to, LinePen pen) {
    double slope = (to.y - from.y) / (to.x - from.x);
    double height = pen.breadth * sqrt(1 + slope * slope);
    if (GREATER(from.y, to.y) + height < 0 || LESSER(from.y, to.y) - height > target.breadth)
        return;
    ColumnSpans spans = {.first = (int)CLAMPED(LESSER(from.x, to.x) + 0.5, 0, target.length),
                         .end = (int)CLAMPED(GREATER(from.x, to.x) + 0.5, 0, target.length),
                         .rise = (int64_t)(slope * ONE),
                         .height = (int64_t)(height * ONE)};
    spans.top = (int64_t)((from.y + (spans.first + 0.5 - from.x) * slope - height / 2) * ONE);
    if (pen.coarse)
        fill_coarse(target, spans, pen);
    else
        fill_smooth(target, spans, pen);
}

/* It takes stored pixels. */
static void draw_segment(const Canvas *canvas, Point from, Point to, LinePen pen) {
    ptrdiff_t stride = (ptrdiff_t)canvas->stride;
    if (fabs(to.x - from.x) > fabs(to.y - from.y))
        draw_along((OrientedCanvas){canvas->pixels, canvas->width, canvas->height, 1, stride}, from,
                   to, pen);
    else if (to.y != from.y)
        draw_along((OrientedCanvas){canvas->pixels, canvas->height, canvas->width, stride, 1},
                   (Point){from.y, from.x}, (Point){to.y, to.x}, pen);
}

/* Out along one side of the line, and back along the other. */
static void record_line(Canvas *canvas, const Centreline *line, const Brush *brush) {
    Point corners[2 * COUNT_OF(line->points)];
    size_t last = line->count - 1;
    for (size_t i = 0; i <= last; i++) {
        Point at = line->points[i];
        Point from = line->points[i > 0 ? i - 1 : 0], to = line->points[LESSER(i + 1, last)];
        double share = line->breadth / 2 / point_distance(from, to);
        Point side = {(from.y - to.y) * share, (to.x - from.x) * share};
        corners[i] = (Point){at.x + side.x, at.y + side.y};
        corners[2 * last + 1 - i] = (Point){at.x - side.x, at.y - side.y};
    }
    drawing_add_polygon(canvas_area(canvas), corners, 2 * line->count, brush->color,
                        brush->opacity);
}

static void draw_line(const Canvas *canvas, const Centreline *line, const Brush *brush) {
    Canvas stored = canvas_stored(canvas);
    double times = canvas_magnification(canvas);
    LinePen pen = {line->breadth * times, brush->color, (uint32_t)(255 * brush->opacity + 0.5),
                   brush->coarse && times == 1};
    for (const Point *to = line->points + 1; to < line->points + line->count; to++)
        draw_segment(&stored, (Point){to[-1].x * times, to[-1].y * times},
                     (Point){to->x * times, to->y * times}, pen);
}

bool hairline_can_draw(const Figure *figure) {
    float across = figure->to.x - figure->from.x, down = figure->to.y - figure->from.y;
    return figure->flags & FIGURE_ARROW && figure_breadth(figure, WEIGHT_IDLE) <= MOST_BREADTH &&
           across * across + down * down >= LEAST_LENGTH * LEAST_LENGTH;
}

void hairline_draw(Canvas *canvas, const Figure *figure, const Brush *brush) {
    Figure arrow = *figure;
    Centreline line;
    if (brush->coarse)
        arrow.flags |= FIGURE_HEADLESS;
    figure_centreline(&arrow, brush->coarse && !canvas->drawing ? 0.6 : 0.15, &line);
    if (canvas->drawing)
        record_line(canvas, &line, brush);
    else
        draw_line(canvas, &line, brush);
    if (line.head_count)
        canvas_fill_convex(canvas, line.head, line.head_count, brush->color, brush->opacity);
}
