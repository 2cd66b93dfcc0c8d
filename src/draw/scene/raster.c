#include "draw/scene/raster.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int first, last;
} Extent;

struct Rasteriser {
    Box window;   /* what the cells lie over */
    float *cells; /* each the step in coverage from the pixel before; all 0 between figures */
    size_t cell_capacity;
    Extent *rows; /* the cells that were touched */
    size_t row_capacity;
};

Rasteriser *rasteriser_new(Error *error) {
    return memory_new(1, sizeof(Rasteriser), error);
}

void rasteriser_free(Rasteriser *rasteriser) {
    if (!rasteriser)
        return;
    free(rasteriser->cells);
    free(rasteriser->rows);
    free(rasteriser);
}

static size_t cell_stride(const Rasteriser *rasteriser) {
    return (size_t)rasteriser->window.width + 1;
}

static bool open_window(Rasteriser *rasteriser, Box window, Error *error) {
    rasteriser->window = window;
    size_t needed = cell_stride(rasteriser) * (size_t)window.height;
    if (needed > rasteriser->cell_capacity) {
        float *cells = memory_new(2 * needed, sizeof *cells, error);
        if (!cells)
            return false;
        free(rasteriser->cells);
        rasteriser->cells = cells;
        rasteriser->cell_capacity = 2 * needed;
    }
    if (!ARRAY_RESERVE(rasteriser->rows, rasteriser->row_capacity, (size_t)window.height, error))
        return false;
    for (int y = 0; y < window.height; y++)
        rasteriser->rows[y] = (Extent){INT_MAX, -1};
    return true;
}

/* The part of an edge that is in one row: it runs from `left` to `right` and falls by `fall`, which
 * is `slope` for each pixel across. Returns the cells that it touched. */
static inline Extent add_to_row(float *cells, int width, double left, double right, double fall,
                                double slope) {
    if (right <= 0) {
        cells[0] += (float)fall;
        return (Extent){0, 0};
    }
    if (left >= width)
        return (Extent){width, width};
    int first = left > 0 ? (int)left : 0, x = first;
    if (left >= 0 && right <= x + 1) {
        double beyond = fall * ((left + right) / 2 - x);
        cells[x] += (float)(fall - beyond);
        cells[x + 1] += (float)beyond;
        return (Extent){x, x + 1};
    }
    double carried = left < 0 ? slope * -left : 0, from = GREATER(left, 0);
    for (; x < width && x < right; x++) {
        double to = LESSER(right, x + 1), part = slope * (to - from);
        double beyond = part * ((from + to) / 2 - x);
        cells[x] += (float)(carried + part - beyond);
        carried = beyond;
        from = to;
    }
    cells[x] += (float)carried;
    return (Extent){first, x};
}

static void add_edge(Rasteriser *rasteriser, Point from, Point to) {
    Point top = from.y < to.y ? from : to, bottom = from.y < to.y ? to : from;
    Box window = rasteriser->window;
    double start = top.y - window.y, end = bottom.y - window.y;
    if (end - start < 1e-9 || end <= 0 || start >= window.height)
        return;
    double sign = from.y < to.y ? 1 : -1, run = (bottom.x - top.x) / (bottom.y - top.y);
    double slope = sign / GREATER(fabs(run), 1e-12), origin = top.x - window.x;
    double upper = GREATER(start, 0), one = origin + (upper - start) * run;
    end = LESSER(end, window.height);
    for (int y = (int)upper; y < end; y++) {
        double lower = LESSER(end, y + 1), other = origin + (lower - start) * run;
        Extent touched =
            add_to_row(rasteriser->cells + (size_t)y * cell_stride(rasteriser), window.width,
                       LESSER(one, other), GREATER(one, other), sign * (lower - upper), slope);
        Extent *row = &rasteriser->rows[y];
        *row = (Extent){LESSER(row->first, touched.first), GREATER(row->last, touched.last)};
        one = other;
        upper = lower;
    }
}

/* Turns one row's coverages into marks, from left to right. */
typedef struct {
    Mark *next;
    int y, from; /* where the run in hand began */
    unsigned coverage;
} Marker;

static inline void mark_pixel(Marker *marker, int x, unsigned coverage) {
    if (coverage == marker->coverage)
        return;
    if (marker->coverage)
        *marker->next++ = (Mark){(int16_t)marker->from, (int16_t)marker->y,
                                 (uint16_t)(x - marker->from), (uint16_t)marker->coverage};
    marker->from = x;
    marker->coverage = coverage;
}

static bool begin_row(Marks *marks, int y, int width, Marker *marker, Error *error) {
    if (!ARRAY_RESERVE(marks->items, marks->capacity, marks->count + (size_t)width, error))
        return false;
    *marker = (Marker){marks->items + marks->count, y};
    return true;
}

static inline void end_row(Marks *marks, Marker *marker, int x) {
    mark_pixel(marker, x, 0);
    marks->count = (size_t)(marker->next - marks->items);
}

/* Turns the cells into marks, and clears them even if that fails. */
static bool gather_marks(Rasteriser *rasteriser, const Brush *brush, Marks *marks, Error *error) {
    Box window = rasteriser->window;
    float most = (float)(MARK_OPAQUE * brush->opacity);
    bool coarse = brush->coarse;
    for (int y = 0; y < window.height; y++) {
        Marker marker;
        if (!begin_row(marks, window.y + y, window.width, &marker, error)) {
            memset(rasteriser->cells, 0, rasteriser->cell_capacity * sizeof *rasteriser->cells);
            return false;
        }
        float *cells = rasteriser->cells + (size_t)y * cell_stride(rasteriser), sum = 0;
        int end = LESSER(rasteriser->rows[y].last + 1, window.width);
        for (int x = rasteriser->rows[y].first; x < end; x++) {
            if (cells[x] == 0)
                continue;
            sum += cells[x];
            cells[x] = 0;
            float covered = coarse ? (float)(fabsf(sum) > 0.45f) : fabsf(sum);
            mark_pixel(&marker, window.x + x, (unsigned)(int)(LESSER(covered, 1) * most + 0.5f));
        }
        cells[end] = 0;
        end_row(marks, &marker, window.x + end);
    }
    return true;
}

bool raster_figure(Rasteriser *rasteriser, const Figure *figure, const Brush *brush, Box *box,
                   Marks *marks, Error *error) {
    Box limit = *box;
    Point corners[FIGURE_MOST_CORNERS];
    size_t count = figure_outline(figure, brush->weight, brush->margin, corners);
    Bounds bounds = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++)
        bounds =
            (Bounds){LESSER(bounds.left, corners[i].x), LESSER(bounds.top, corners[i].y),
                     GREATER(bounds.right, corners[i].x), GREATER(bounds.bottom, corners[i].y)};
    double left = fmax(floor(bounds.left), limit.x), top = fmax(floor(bounds.top), limit.y);
    double right = fmin(ceil(bounds.right), limit.x + limit.width);
    double bottom = fmin(ceil(bounds.bottom), limit.y + limit.height);
    *box = (Box){0};
    if (left >= right || top >= bottom)
        return true;
    *box = (Box){(int)left, (int)top, (int)(right - left), (int)(bottom - top)};
    if (!open_window(rasteriser, *box, error))
        return false;
    for (size_t i = 0; i < count; i++)
        add_edge(rasteriser, corners[i], corners[i + 1 < count ? i + 1 : 0]);
    return gather_marks(rasteriser, brush, marks, error);
}

bool raster_mask(const Canvas *mask, Marks *marks, Error *error) {
    for (int y = 0; y < mask->height; y++) {
        Marker marker;
        if (!begin_row(marks, y, mask->width, &marker, error))
            return false;
        for (int x = 0; x < mask->width; x++)
            mark_pixel(&marker, x, canvas_row(mask, y)[x] & MARK_OPAQUE);
        end_row(marks, &marker, mask->width);
    }
    return true;
}
