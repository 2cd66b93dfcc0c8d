#include "draw/scene/mask.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"

#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

enum {
    MOST_KEPT_MARKS = 6 << 20, /* 48 MiB; figures past it are rasterised each time */
    LARGEST_SHARED = 400,      /* pixels across; a larger figure is cut to the canvas */
    MOST_PREFETCHED_ROWS = 32,
    SUBPIXELS = 16,
};

typedef struct {
    bool solid;          /* it fills its box, as a small node does */
    size_t first, count; /* among the marks, which are seen from its origin */
    Box box;             /* holds them all */
} Stamp;

struct MaskCache {
    int width, height;
    Stamp *stamps; /* by id - 1 */
    size_t count, capacity;
    Marks marks;
    Map ids; /* by the hash of a figure seen from its origin */
    Rasteriser *rasteriser;
};

MaskCache *mask_cache_new(Error *error) {
    MaskCache *stamps = memory_new(1, sizeof *stamps, error);
    if (stamps && (stamps->rasteriser = rasteriser_new(error)))
        return stamps;
    free(stamps);
    return NULL;
}

void mask_cache_free(MaskCache *stamps) {
    if (!stamps)
        return;
    map_free(&stamps->ids);
    free(stamps->stamps);
    free(stamps->marks.items);
    rasteriser_free(stamps->rasteriser);
    free(stamps);
}

void mask_cache_reset(MaskCache *stamps, int width, int height) {
    stamps->width = width;
    stamps->height = height;
    stamps->count = stamps->marks.count = 0;
    map_clear(&stamps->ids);
}

static inline void paint_pixels(Rgb *pixel, int length, Rgb color, unsigned coverage) {
    if (length == 1)
        *pixel = rgb_blend(*pixel, color, coverage);
    else if (coverage == MARK_OPAQUE)
        for (int i = 0; i < length; i++)
            pixel[i] = color;
    else
        for (int i = 0; i < length; i++)
            pixel[i] = rgb_blend(pixel[i], color, coverage);
}

static inline void fill_solid(Rgb *row, ptrdiff_t stride, Box box, Rgb color) {
    for (int y = 0; y < box.height; y++, row += stride)
        for (int x = 0; x < box.width; x++)
            row[x] = color;
}

static void paint_stamp(const MaskCache *stamps, Canvas *canvas, const Stamp *stamp, Pixel origin,
                        Rgb color) {
    if (!stamp->count)
        return;
    const Mark *mark = stamps->marks.items + stamp->first, *end = mark + stamp->count;
    int left = origin.x + stamp->box.x, top = origin.y + stamp->box.y;
    if (left >= 0 && top >= 0 && left + stamp->box.width <= canvas->width &&
        top + stamp->box.height <= canvas->height) {
        Rgb *pixels = canvas->pixels;
        ptrdiff_t stride = (ptrdiff_t)canvas->stride, start = origin.y * stride + origin.x;
        if (stamp->solid) {
            fill_solid(canvas_row(canvas, top) + left, stride, stamp->box, color);
            return;
        }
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

void mask_cache_paint(const MaskCache *stamps, Canvas *canvas, MaskId id, Pixel origin, Rgb color) {
    paint_stamp(stamps, canvas, &stamps->stamps[id - 1], origin, color);
}

void mask_cache_prefetch(const MaskCache *stamps, const Canvas *canvas, MaskId id, Pixel origin) {
    Box box = stamps->stamps[id - 1].box;
    int x = origin.x + box.x + box.width / 2, top = origin.y + box.y;
    if (box.height > MOST_PREFETCHED_ROWS || x < 0 || x >= canvas->width)
        return;
    for (int y = GREATER(top, 0); y < LESSER(top + box.height, canvas->height); y++)
        __builtin_prefetch(canvas_row(canvas, y) + x, 1);
}

static bool is_solid(const MaskCache *stamps, const Stamp *stamp) {
    int64_t bare = (int64_t)stamp->box.width * stamp->box.height;
    for (size_t i = stamp->first; i < stamp->first + stamp->count; i++)
        if (stamps->marks.items[i].coverage == MARK_OPAQUE)
            bare -= stamps->marks.items[i].length;
    return bare == 0;
}

static bool keep(MaskCache *stamps, const Stamp *stamp, MaskId *id, Error *error) {
    if (!ARRAY_RESERVE(stamps->stamps, stamps->capacity, stamps->count + 1, error))
        return false;
    stamps->stamps[stamps->count] = *stamp;
    stamps->stamps[stamps->count++].solid = is_solid(stamps, stamp);
    *id = (MaskId)stamps->count;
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

bool mask_cache_draw(MaskCache *stamps, Canvas *canvas, const Figure *figure, const Brush *brush,
                     MaskId *kept, Error *error) {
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
    MaskId id = known ? (MaskId)*known : 0;
    if (!id) {
        Stamp stamp = {.first = stamps->marks.count, .box = {0, 0, stamps->width, stamps->height}};
        if (shared)
            stamp.box = (Box){-2 * LARGEST_SHARED, -2 * LARGEST_SHARED, 4 * LARGEST_SHARED,
                              4 * LARGEST_SHARED};
        if (!raster_figure(stamps->rasteriser, &key.figure, brush, &stamp.box, &stamps->marks,
                           error))
            return false;
        stamp.count = stamps->marks.count - stamp.first;

        /* A figure on whole or half pixels is likely to come again, even if nobody asks for it. */
        bool regular = shared && fmodf(2 * (key.figure.from.x + key.figure.to.y), 1) == 0;
        if (!(kept || regular) || stamps->marks.count > MOST_KEPT_MARKS) {
            paint_stamp(stamps, canvas, &stamp, origin, brush->color);
            stamps->marks.count = stamp.first;
            return true;
        }
        if (!keep(stamps, &stamp, &id, error) || !map_put(&stamps->ids, hash, id, error))
            return false;
    }
    if (kept)
        *kept = id;
    mask_cache_paint(stamps, canvas, id, origin, brush->color);
    return true;
}

bool mask_cache_keep_mask(MaskCache *stamps, const Canvas *mask, MaskId *kept, Error *error) {
    Stamp stamp = {.first = stamps->marks.count, .box = {0, 0, mask->width, mask->height}};
    if (!raster_mask(mask, &stamps->marks, error))
        return false;
    stamp.count = stamps->marks.count - stamp.first;
    return keep(stamps, &stamp, kept, error);
}
