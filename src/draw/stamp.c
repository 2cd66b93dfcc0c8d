#include "draw/stamp.h"

#include "base/bounds.h"
#include "base/map.h"
#include "base/memory.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    MOST_KEPT_MARKS = 6 << 20, /* 48 MiB; figures past it are rasterised each time */
    LARGEST_SHARED = 400,      /* pixels across; a larger figure is cut to the canvas */
    MOST_PREFETCHED_ROWS = 32,
    SUBPIXELS = 16,
    OPAQUE = 255,
};

/* Pixels of one coverage in a row, from the stamp's origin. */
typedef struct {
    int16_t x, y;
    uint16_t length, coverage;
} Mark;

typedef struct {
    size_t first, count; /* among the marks */
    Box box;             /* holds them all */
} Stamp;

typedef struct {
    int first, last;
} Extent;

struct Stamps {
    int width, height;
    Stamp *stamps; /* by id - 1 */
    size_t count, capacity;
    Mark *marks;
    size_t mark_count, mark_capacity;
    Map ids; /* by the hash of a figure seen from its origin */

    /* The rasteriser's work, over `window`. A cell holds the step in coverage from the pixel before
     * it. All are 0 between figures. */
    Box window;
    float *cells;
    size_t cell_capacity;
    Extent *rows; /* the cells that were touched */
    size_t row_capacity;
};

Stamps *stamps_new(Error *error) {
    return memory_new(1, sizeof(Stamps), error);
}

void stamps_free(Stamps *stamps) {
    if (!stamps)
        return;
    map_free(&stamps->ids);
    free(stamps->stamps);
    free(stamps->marks);
    free(stamps->cells);
    free(stamps->rows);
    free(stamps);
}

void stamps_reset(Stamps *stamps, int width, int height) {
    stamps->width = width;
    stamps->height = height;
    stamps->count = stamps->mark_count = 0;
    map_clear(&stamps->ids);
}

static size_t cell_stride(const Stamps *stamps) {
    return (size_t)stamps->window.width + 1;
}

static bool open_window(Stamps *stamps, Box window, Error *error) {
    stamps->window = window;
    size_t needed = cell_stride(stamps) * (size_t)window.height;
    if (needed > stamps->cell_capacity) {
        float *cells = memory_new(2 * needed, sizeof *cells, error);
        if (!cells)
            return false;
        free(stamps->cells);
        stamps->cells = cells;
        stamps->cell_capacity = 2 * needed;
    }
    if (!ARRAY_RESERVE(stamps->rows, stamps->row_capacity, (size_t)window.height, error))
        return false;
    for (int y = 0; y < window.height; y++)
        stamps->rows[y] = (Extent){INT_MAX, -1};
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

static void add_edge(Stamps *stamps, Point from, Point to) {
    Point top = from.y < to.y ? from : to, bottom = from.y < to.y ? to : from;
    Box window = stamps->window;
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
            add_to_row(stamps->cells + (size_t)y * cell_stride(stamps), window.width,
                       LESSER(one, other), GREATER(one, other), sign * (lower - upper), slope);
        Extent *row = &stamps->rows[y];
        *row = (Extent){LESSER(row->first, touched.first), GREATER(row->last, touched.last)};
        one = other;
        upper = lower;
    }
}

/* Turns one row's coverages into marks, from left to right. There must be room for one a pixel. */
typedef struct {
    Mark *next;
    int y, from; /* where the run in hand began */
    unsigned coverage;
} Marker;

/* End each row with a coverage of 0. */
static inline void mark_pixel(Marker *marker, int x, unsigned coverage) {
    if (coverage == marker->coverage)
        return;
    if (marker->coverage)
        *marker->next++ = (Mark){(int16_t)marker->from, (int16_t)marker->y,
                                 (uint16_t)(x - marker->from), (uint16_t)marker->coverage};
    marker->from = x;
    marker->coverage = coverage;
}

static Marker marker_after(const Stamps *stamps, const Stamp *stamp, int y) {
    return (Marker){stamps->marks + stamp->first + stamp->count, y};
}

static inline void end_row(const Stamps *stamps, Stamp *stamp, Marker *marker, int x) {
    mark_pixel(marker, x, 0);
    stamp->count = (size_t)(marker->next - stamps->marks) - stamp->first;
}

static bool reserve_marks(Stamps *stamps, const Stamp *stamp, int more, Error *error) {
    return ARRAY_RESERVE(stamps->marks, stamps->mark_capacity,
                         stamp->first + stamp->count + (size_t)more, error);
}

/* Turns the cells into marks after those that are kept, and clears them even if that fails. */
static bool gather_marks(Stamps *stamps, const Brush *brush, Stamp *stamp, Error *error) {
    Box window = stamps->window;
    float most = (float)(OPAQUE * brush->opacity);
    bool coarse = brush->coarse;
    *stamp = (Stamp){.first = stamps->mark_count, .box = window};
    for (int y = 0; y < window.height; y++) {
        if (!reserve_marks(stamps, stamp, window.width, error)) {
            memset(stamps->cells, 0, stamps->cell_capacity * sizeof *stamps->cells);
            return false;
        }
        float *cells = stamps->cells + (size_t)y * cell_stride(stamps), sum = 0;
        int end = LESSER(stamps->rows[y].last + 1, window.width);
        Marker marker = marker_after(stamps, stamp, window.y + y);
        for (int x = stamps->rows[y].first; x < end; x++) {
            if (cells[x] == 0)
                continue;
            sum += cells[x];
            cells[x] = 0;
            float covered = coarse ? (float)(fabsf(sum) > 0.45f) : fabsf(sum);
            mark_pixel(&marker, window.x + x, (unsigned)(int)(LESSER(covered, 1) * most + 0.5f));
        }
        cells[end] = 0;
        end_row(stamps, stamp, &marker, window.x + end);
    }
    return true;
}

/* Only what lies in `limit` is rasterised. */
static bool rasterise(Stamps *stamps, const Figure *figure, const Brush *brush, Box limit,
                      Stamp *stamp, Error *error) {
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
    *stamp = (Stamp){.first = stamps->mark_count};
    if (left >= right || top >= bottom)
        return true;
    Box window = {(int)left, (int)top, (int)(right - left), (int)(bottom - top)};
    if (!open_window(stamps, window, error))
        return false;
    for (size_t i = 0; i < count; i++)
        add_edge(stamps, corners[i], corners[i + 1 < count ? i + 1 : 0]);
    return gather_marks(stamps, brush, stamp, error);
}

static inline void paint_pixels(Rgb *pixel, int length, Rgb color, unsigned coverage) {
    if (length == 1)
        *pixel = rgb_blend(*pixel, color, coverage);
    else if (coverage == OPAQUE)
        for (int i = 0; i < length; i++)
            pixel[i] = color;
    else
        for (int i = 0; i < length; i++)
            pixel[i] = rgb_blend(pixel[i], color, coverage);
}

static void paint_stamp(const Stamps *stamps, Canvas *canvas, const Stamp *stamp, Pixel origin,
                        Rgb color) {
    if (!stamp->count)
        return;
    const Mark *mark = stamps->marks + stamp->first, *end = mark + stamp->count;
    int left = origin.x + stamp->box.x, top = origin.y + stamp->box.y;
    if (left >= 0 && top >= 0 && left + stamp->box.width <= canvas->width &&
        top + stamp->box.height <= canvas->height) {
        Rgb *pixels = canvas->pixels;
        ptrdiff_t stride = (ptrdiff_t)canvas->stride, start = origin.y * stride + origin.x;
        for (; mark < end; mark++)
            paint_pixels(pixels + (start + mark->y * stride + mark->x), mark->length, color,
                         mark->coverage);
        return;
    }
    for (; mark < end; mark++) {
        int y = origin.y + mark->y, from = GREATER(origin.x + mark->x, 0);
        int to = LESSER(origin.x + mark->x + mark->length, canvas->width);
        if (y >= 0 && y < canvas->height && from < to)
            paint_pixels(canvas_row(canvas, y) + from, to - from, color, mark->coverage);
    }
}

void stamps_paint(const Stamps *stamps, Canvas *canvas, StampId id, Pixel origin, Rgb color) {
    paint_stamp(stamps, canvas, &stamps->stamps[id - 1], origin, color);
}

void stamps_prefetch(const Stamps *stamps, const Canvas *canvas, StampId id, Pixel origin) {
    Box box = stamps->stamps[id - 1].box;
    int x = origin.x + box.x + box.width / 2, top = origin.y + box.y;
    if (box.height > MOST_PREFETCHED_ROWS || x < 0 || x >= canvas->width)
        return;
    for (int y = GREATER(top, 0); y < LESSER(top + box.height, canvas->height); y++)
        __builtin_prefetch(canvas_row(canvas, y) + x, 1);
}

static bool keep(Stamps *stamps, const Stamp *stamp, StampId *id, Error *error) {
    if (!ARRAY_RESERVE(stamps->stamps, stamps->capacity, stamps->count + 1, error))
        return false;
    stamps->stamps[stamps->count++] = *stamp;
    stamps->mark_count += stamp->count;
    *id = (StampId)stamps->count;
    return true;
}

static bool is_shared(const Figure *figure) {
    Bounds bounds = figure_bounds(figure);
    return bounds.right - bounds.left <= LARGEST_SHARED &&
           bounds.bottom - bounds.top <= LARGEST_SHARED;
}

Pixel stamp_origin(const Figure *figure) {
    if (!is_shared(figure))
        return (Pixel){0, 0};
    return (Pixel){(int)floorf(figure->from.x), (int)floorf(figure->from.y)};
}

static Spot seen_from(Spot spot, Pixel origin) {
    return (Spot){floorf((spot.x - (float)origin.x) * SUBPIXELS + 0.5f) / SUBPIXELS,
                  floorf((spot.y - (float)origin.y) * SUBPIXELS + 0.5f) / SUBPIXELS};
}

bool stamps_draw(Stamps *stamps, Canvas *canvas, const Figure *figure, const Brush *brush,
                 StampId *kept, Error *error) {
    bool shared = is_shared(figure);
    Pixel origin = stamp_origin(figure);
    struct {
        Figure figure;
        float weight, margin, opacity, coarse, shared;
    } key = {{seen_from(figure->from, origin), seen_from(figure->to, origin),
              seen_from(figure->bend, origin), figure->size, figure->flags},
             (float)brush->weight,
             (float)brush->margin,
             (float)brush->opacity,
             brush->coarse,
             shared};
    uint64_t hash = XXH3_64bits(&key, sizeof key);
    const uint64_t *known = map_find(&stamps->ids, hash);
    StampId id = known ? (StampId)*known : 0;
    if (!id) {
        Box limit = shared ? (Box){-2 * LARGEST_SHARED, -2 * LARGEST_SHARED, 4 * LARGEST_SHARED,
                                   4 * LARGEST_SHARED}
                           : (Box){0, 0, stamps->width, stamps->height};
        Stamp stamp;
        if (!rasterise(stamps, &key.figure, brush, limit, &stamp, error))
            return false;

        /* A figure on whole or half pixels is likely to come again, even if nobody asks for it. */
        bool regular = shared && fmodf(2 * (key.figure.from.x + key.figure.to.y), 1) == 0;
        if (!(kept || regular) || stamps->mark_count + stamp.count > MOST_KEPT_MARKS) {
            paint_stamp(stamps, canvas, &stamp, origin, brush->color);
            return true;
        }
        if (!keep(stamps, &stamp, &id, error) || !map_put(&stamps->ids, hash, id, error))
            return false;
    }
    if (kept)
        *kept = id;
    stamps_paint(stamps, canvas, id, origin, brush->color);
    return true;
}

bool stamps_keep_mask(Stamps *stamps, const Canvas *mask, StampId *kept, Error *error) {
    Stamp stamp = {.first = stamps->mark_count, .box = {0, 0, mask->width, mask->height}};
    for (int y = 0; y < mask->height; y++) {
        if (!reserve_marks(stamps, &stamp, mask->width, error))
            return false;
        Marker marker = marker_after(stamps, &stamp, y);
        for (int x = 0; x < mask->width; x++)
            mark_pixel(&marker, x, canvas_row(mask, y)[x] & OPAQUE);
        end_row(stamps, &stamp, &marker, mask->width);
    }
    return keep(stamps, &stamp, kept, error);
}
