#include "draw/scene/mask.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

enum {
    MOST_CACHED_RUNS = 6 << 20, /* 48 MiB; figures past it are rasterised each time */
    LARGEST_SHARED = 400,       /* pixels across; a larger figure is cut to the canvas */
    MOST_PREFETCHED_ROWS = 32,
    SUBPIXELS = 16,
};

typedef struct Mask {
    bool solid;          /* it fills its box, as a small node does */
    size_t first, count; /* its runs, whose coordinates are relative to its origin */
    Box box;             /* holds all its runs */
} Mask;

void mask_cache_free(MaskCache *masks) {
    map_free(&masks->ids);
    free(masks->items);
    free(masks->runs.items);
    rasteriser_free(&masks->rasteriser);
}

void mask_cache_reset(MaskCache *masks, int width, int height) {
    masks->width = width;
    masks->height = height;
    masks->count = masks->runs.count = 0;
    map_clear(&masks->ids);
}

static inline void fill_solid(Rgb *row, ptrdiff_t stride, Box box, Rgb color) {
    for (int y = 0; y < box.height; y++, row += stride)
        for (int x = 0; x < box.width; x++)
            row[x] = color;
}

static void paint_mask(const MaskCache *masks, Canvas *canvas, const Mask *mask, PixelPoint origin,
                       Rgb color) {
    if (!mask->count)
        return;
    const PixelRun *run = masks->runs.items + mask->first, *end = run + mask->count;
    int times = canvas_magnification(canvas);
    int width = canvas->width * times, height = canvas->height * times;
    origin = (PixelPoint){origin.x * times, origin.y * times};
    int left = origin.x + mask->box.x, top = origin.y + mask->box.y;
    if (left >= 0 && top >= 0 && left + mask->box.width <= width &&
        top + mask->box.height <= height) {
        Rgb *pixels = canvas->pixels;
        ptrdiff_t stride = (ptrdiff_t)canvas->stride, start = origin.y * stride + origin.x;
        if (mask->solid) {
            fill_solid(canvas_row(canvas, top) + left, stride, mask->box, color);
            return;
        }
        for (; run < end; run++)
            blend_run(pixels + (start + run->y * stride + run->x), run->length, color,
                      run->coverage);
        return;
    }
    for (; run < end; run++) {
        int y = origin.y + run->y, from = GREATER(origin.x + run->x, 0);
        int to = LESSER(origin.x + run->x + run->length, width);
        if (y >= 0 && y < height && from < to)
            blend_run(canvas_row(canvas, y) + from, to - from, color, run->coverage);
    }
}

void mask_cache_paint(const MaskCache *masks, Canvas *canvas, MaskId id, PixelPoint origin,
                      Rgb color) {
    paint_mask(masks, canvas, &masks->items[id - 1], origin, color);
}

void mask_cache_prefetch(const MaskCache *masks, const Canvas *canvas, MaskId id,
                         PixelPoint origin) {
    Box box = masks->items[id - 1].box;
    int x = origin.x + box.x + box.width / 2, top = origin.y + box.y;
    if (canvas->doublings || box.height > MOST_PREFETCHED_ROWS || x < 0 || x >= canvas->width)
        return;
    for (int y = GREATER(top, 0); y < LESSER(top + box.height, canvas->height); y++)
        __builtin_prefetch(canvas_row(canvas, y) + x, 1);
}

static bool is_solid(const MaskCache *masks, const Mask *mask) {
    int64_t bare = (int64_t)mask->box.width * mask->box.height;
    for (size_t i = mask->first; i < mask->first + mask->count; i++)
        if (masks->runs.items[i].coverage == COVERAGE_FULL)
            bare -= masks->runs.items[i].length;
    return bare == 0;
}

static bool keep(MaskCache *masks, const Mask *mask, MaskId *id, Error *error) {
    if (!ARRAY_RESERVE(masks->items, masks->capacity, masks->count + 1, error))
        return false;
    masks->items[masks->count] = *mask;
    masks->items[masks->count++].solid = is_solid(masks, mask);
    *id = (MaskId)masks->count;
    return true;
}

static bool is_shared(const Figure *figure) {
    Bounds bounds = figure_bounds(figure);
    return bounds.right - bounds.left <= LARGEST_SHARED &&
           bounds.bottom - bounds.top <= LARGEST_SHARED;
}

PixelPoint mask_origin(const Figure *figure) {
    if (!is_shared(figure))
        return (PixelPoint){0, 0};
    return (PixelPoint){(int)floorf(figure->from.x), (int)floorf(figure->from.y)};
}

static FloatPoint relative_to(FloatPoint point, PixelPoint origin) {
    return (FloatPoint){floorf((point.x - (float)origin.x) * SUBPIXELS + 0.5f) / SUBPIXELS,
                        floorf((point.y - (float)origin.y) * SUBPIXELS + 0.5f) / SUBPIXELS};
}

static void record_figure(Canvas *canvas, const Figure *figure, const Brush *brush) {
    double margin = brush->margin;
    if (!(figure->flags & FIGURE_ARROW)) {
        canvas_fill_rounded(canvas, (Point){figure->from.x - margin, figure->from.y - margin},
                            (Point){figure->to.x + margin, figure->to.y + margin},
                            figure->size + margin, brush->color, brush->opacity);
        return;
    }
    /* It may be enlarged without limit, so its curves need more segments than on a screen. */
    Figure smooth = *figure;
    smooth.flags |= FIGURE_SMOOTH;
    Point corners[FIGURE_MOST_CORNERS];
    size_t count = figure_outline(&smooth, brush->weight, margin, corners);
    drawing_add_polygon(canvas_area(canvas), corners, count, brush->color, brush->opacity);
}

bool mask_cache_draw(MaskCache *masks, Canvas *canvas, const Figure *figure, const Brush *brush,
                     MaskId *kept, Error *error) {
    if (canvas->drawing) {
        record_figure(canvas, figure, brush);
        return true;
    }
    bool shared = is_shared(figure);
    PixelPoint origin = mask_origin(figure);
    struct {
        Figure figure;
        float weight, margin, opacity, coarse, shared;
    } key = {{relative_to(figure->from, origin), relative_to(figure->to, origin),
              relative_to(figure->bend, origin), figure->size, figure->flags},
             (float)brush->weight,
             (float)brush->margin,
             (float)brush->opacity,
             brush->coarse,
             shared};
    uint64_t hash = XXH3_64bits(&key, sizeof key);
    const uint64_t *known = map_find(&masks->ids, hash);
    MaskId id = known ? (MaskId)*known : 0;
    if (!id) {
        Mask mask = {.first = masks->runs.count, .box = {0, 0, masks->width, masks->height}};
        int times = canvas_magnification(canvas), reach = 2 * LARGEST_SHARED * times;
        if (shared)
            mask.box = (Box){-reach, -reach, 2 * reach, 2 * reach};
        if (!raster_figure(&masks->rasteriser, &key.figure, brush, times, &mask.box, &masks->runs,
                           error))
            return false;
        mask.count = masks->runs.count - mask.first;

        /* A figure on whole or half pixels is likely to come again, so it is cached even if `kept`
         * is NULL. */
        bool regular = shared && fmodf(2 * (key.figure.from.x + key.figure.to.y), 1) == 0;
        if (!(kept || regular) || masks->runs.count > MOST_CACHED_RUNS) {
            paint_mask(masks, canvas, &mask, origin, brush->color);
            masks->runs.count = mask.first;
            return true;
        }
        if (!keep(masks, &mask, &id, error) || !map_put(&masks->ids, hash, id, error))
            return false;
    }
    if (kept)
        *kept = id;
    mask_cache_paint(masks, canvas, id, origin, brush->color);
    return true;
}

bool mask_cache_add_image(MaskCache *masks, const Canvas *image, MaskId *kept, Error *error) {
    Mask mask = {.first = masks->runs.count, .box = {0, 0, image->width, image->height}};
    if (!raster_image(image, &masks->runs, error))
        return false;
    mask.count = masks->runs.count - mask.first;
    return keep(masks, &mask, kept, error);
}
