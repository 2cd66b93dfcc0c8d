#include "draw/scene/hairline.h"

#include "base/minmax.h"

#include <math.h>

enum { LEAST_LENGTH = 48, MOST_BREADTH = 2 }; /* pixels */
enum { FRACTION_BITS = 16, ONE = 1 << FRACTION_BITS };

/* A canvas, mirrored in its diagonal if need be, so that a line runs more along it than across. */
typedef struct {
    Rgb *pixels;
    int length, breadth;
    ptrdiff_t along, across; /* from one pixel to the next */
} Lane;

typedef struct {
    double breadth;
    Rgb color;
    uint32_t coverage; /* of a pixel that lies wholly within the line */
    bool coarse;
} Pen;

/* Where a line cuts some columns of a lane, in fractions of a pixel. */
typedef struct {
    int first, end;
    int64_t top, rise; /* in the first column, and from each to the next */
    int64_t height;
} Cuts;

static inline uint32_t coverage_of(Pen pen, int64_t share) {
    return (uint32_t)((pen.coverage * share + ONE / 2) >> FRACTION_BITS);
}

static void fill_smooth(Lane lane, Cuts cuts, Pen pen) {
    int64_t limit = (int64_t)lane.breadth * ONE;
    for (int x = cuts.first; x < cuts.end; x++, cuts.top += cuts.rise) {
        int64_t top = GREATER(cuts.top, 0), left = LESSER(cuts.top + cuts.height, limit) - top;
        if (left <= 0)
            continue;
        Rgb *pixel = lane.pixels + x * lane.along + (top >> FRACTION_BITS) * lane.across;
        for (int64_t share = ONE - top % ONE; left > share;
             left -= share, share = ONE, pixel += lane.across)
            *pixel = rgb_blend(*pixel, pen.color, coverage_of(pen, share));
        *pixel = rgb_blend(*pixel, pen.color, coverage_of(pen, left));
    }
}

/* The middle pixel of each cut gets all of its ink. */
static void fill_coarse(Lane lane, Cuts cuts, Pen pen) {
    uint32_t coverage = LESSER(coverage_of(pen, cuts.height), 255);
    int64_t middle = cuts.top + cuts.height / 2, limit = (int64_t)lane.breadth * ONE;
    for (int x = cuts.first; x < cuts.end; x++, middle += cuts.rise) {
        if ((uint64_t)middle >= (uint64_t)limit)
            continue;
        Rgb *pixel = lane.pixels + x * lane.along + (middle >> FRACTION_BITS) * lane.across;
        *pixel = rgb_blend(*pixel, pen.color, coverage);
    }
}

/* It takes the columns whose middles are between the ends, so segments that follow one another
 * neither overlap nor leave a gap. */
static void draw_along(Lane lane, Point from, Point to, Pen pen) {
    double slope = (to.y - from.y) / (to.x - from.x);
    double height = pen.breadth * sqrt(1 + slope * slope);
    if (GREATER(from.y, to.y) + height < 0 || LESSER(from.y, to.y) - height > lane.breadth)
        return;
    Cuts cuts = {.first = (int)CLAMPED(LESSER(from.x, to.x) + 0.5, 0, lane.length),
                 .end = (int)CLAMPED(GREATER(from.x, to.x) + 0.5, 0, lane.length),
                 .rise = (int64_t)(slope * ONE),
                 .height = (int64_t)(height * ONE)};
    cuts.top = (int64_t)((from.y + (cuts.first + 0.5 - from.x) * slope - height / 2) * ONE);
    if (pen.coarse)
        fill_coarse(lane, cuts, pen);
    else
        fill_smooth(lane, cuts, pen);
}

static void draw_segment(Canvas *canvas, Point from, Point to, Pen pen) {
    ptrdiff_t stride = (ptrdiff_t)canvas->stride;
    if (fabs(to.x - from.x) > fabs(to.y - from.y))
        draw_along((Lane){canvas->pixels, canvas->width, canvas->height, 1, stride}, from, to, pen);
    else if (to.y != from.y)
        draw_along((Lane){canvas->pixels, canvas->height, canvas->width, stride, 1},
                   (Point){from.y, from.x}, (Point){to.y, to.x}, pen);
}

bool hairline_suits(const Figure *figure) {
    float across = figure->to.x - figure->from.x, down = figure->to.y - figure->from.y;
    return figure->flags & FIGURE_ARROW && figure_breadth(figure, WEIGHT_IDLE) <= MOST_BREADTH &&
           across * across + down * down >= LEAST_LENGTH * LEAST_LENGTH;
}

void hairline_draw(Canvas *canvas, const Figure *figure, const Brush *brush) {
    Figure arrow = *figure;
    Spine spine;
    if (brush->coarse)
        arrow.flags |= FIGURE_HEADLESS;
    figure_spine(&arrow, brush->coarse ? 0.6 : 0.15, &spine);
    Pen pen = {spine.breadth, brush->color, (uint32_t)(255 * brush->opacity + 0.5), brush->coarse};
    for (size_t i = 1; i < spine.count; i++)
        draw_segment(canvas, spine.points[i - 1], spine.points[i], pen);
    if (spine.head_count)
        canvas_fill_convex(canvas, spine.head, spine.head_count, brush->color, brush->opacity);
}
