#include "draw/scene/raster.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void rasteriser_free(Rasteriser *rasteriser) {
    free(rasteriser->cells);
    free(rasteriser->rows);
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
        rasteriser->rows[y] = (CellRange){INT_MAX, -1};
    return true;
}

/* The part of an edge that is in one row: it runs from `left` to `right` and falls by `fall`, which
 * is `slope` for each pixel across. Returns the cells that it touched. */
static inline CellRange add_to_row(float *cells, int width, double left, double right, double fall,
                                   double slope) {
    if (right <= 0) {
        cells[0] += (float)fall;
        return (CellRange){0, 0};
    }
    if (left >= width)
        return (CellRange){width, width};
    int first = left > 0 ? (int)left : 0, x = first;
    if (left >= 0 && right <= x + 1) {
        double beyond = fall * ((left + right) / 2 - x);
        cells[x] += (float)(fall - beyond);
        cells[x + 1] += (float)beyond;
        return (CellRange){x, x + 1};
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
    return (CellRange){first, x};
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
        CellRange touched =
            add_to_row(rasteriser->cells + (size_t)y * cell_stride(rasteriser), window.width,
                       LESSER(one, other), GREATER(one, other), sign * (lower - upper), slope);
        CellRange *row = &rasteriser->rows[y];
        *row = (CellRange){LESSER(row->first, touched.first), GREATER(row->last, touched.last)};
        one = other;
        upper = lower;
    }
}

/* Turns one row's coverages into runs, from left to right. */
typedef struct {
    PixelRun *next;
    int y, from; /* where the current run began */
    unsigned coverage;
} RunEncoder;

static inline void encode_pixel(RunEncoder *encoder, int x, unsigned coverage) {
    if (coverage == encoder->coverage)
        return;
    if (encoder->coverage)
        *encoder->next++ = (PixelRun){(int16_t)encoder->from, (int16_t)encoder->y,
                                      (uint16_t)(x - encoder->from), (uint16_t)encoder->coverage};
    encoder->from = x;
    encoder->coverage = coverage;
}

static bool begin_row(PixelRuns *runs, int y, int width, RunEncoder *encoder, Error *error) {
    if (!ARRAY_RESERVE(runs->items, runs->capacity, runs->count + (size_t)width, error))
        return false;
    *encoder = (RunEncoder){runs->items + runs->count, y};
    return true;
}

static inline void end_row(PixelRuns *runs, RunEncoder *encoder, int x) {
    encode_pixel(encoder, x, 0);
    runs->count = (size_t)(encoder->next - runs->items);
}

/* Turns the cells into runs, and clears them even if that fails. */
static bool gather_runs(Rasteriser *rasteriser, const Brush *brush, PixelRuns *runs, Error *error) {
    Box window = rasteriser->window;
    float most = (float)(COVERAGE_FULL * brush->opacity);
    bool coarse = brush->coarse;
    for (int y = 0; y < window.height; y++) {
        RunEncoder encoder;
        if (!begin_row(runs, window.y + y, window.width, &encoder, error)) {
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
            encode_pixel(&encoder, window.x + x, (unsigned)(int)(LESSER(covered, 1) * most + 0.5f));
        }
        cells[end] = 0;
        end_row(runs, &encoder, window.x + end);
    }
    return true;
}

bool raster_figure(Rasteriser *rasteriser, const Figure *figure, const Brush *brush, int times,
                   Box *box, PixelRuns *runs, Error *error) {
    Box limit = *box;
    Point corners[FIGURE_MOST_CORNERS];
    size_t count = figure_outline(figure, brush->weight, brush->margin, corners);
    for (size_t i = 0; i < count; i++)
        corners[i] = (Point){corners[i].x * times, corners[i].y * times};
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
    return gather_runs(rasteriser, brush, runs, error);
}

bool raster_image(const Canvas *image, PixelRuns *runs, Error *error) {
    for (int y = 0; y < image->height; y++) {
        RunEncoder encoder;
        if (!begin_row(runs, y, image->width, &encoder, error))
            return false;
        for (int x = 0; x < image->width; x++)
            encode_pixel(&encoder, x, canvas_row(image, y)[x] & COVERAGE_FULL);
        end_row(runs, &encoder, image->width);
    }
    return true;
}
