/* A mask is a figure that was rasterised once, and can then be painted in any colour any number of
 * times. Figures that differ only by a shift of whole pixels share a mask, so a grid of ten
 * thousand arrows needs a few dozen. This reuse is why Seecube does not draw with a general
 * library; tools/bench/draw.c compares it with cairo. */
#ifndef SEECUBE_DRAW_SCENE_MASK_H
#define SEECUBE_DRAW_SCENE_MASK_H

#include "base/map.h"
#include "draw/scene/raster.h"

/* It starts zeroed, and needs mask_cache_reset before use. Its fields are private. */
typedef struct {
    int width, height;
    struct Mask *items; /* by id - 1 */
    size_t count, capacity;
    PixelRuns runs;
    Map ids; /* by the hash of a figure relative to its origin */
    Rasteriser rasteriser;
} MaskCache;

/* A mask in the cache, valid until the next reset. 0 means no mask. */
typedef uint32_t MaskId;

void mask_cache_free(MaskCache *masks);

/* Drops all masks, and sets the size in stored pixels of the canvases that will be painted. */
void mask_cache_reset(MaskCache *masks, int width, int height);

/* Paints a figure. If `kept` is not NULL, it receives the id of the figure's mask, unless the cache
 * is full. A vector canvas gets the figure itself, and no mask is made. */
bool mask_cache_draw(MaskCache *masks, Canvas *canvas, const Figure *figure, const Brush *brush,
                     MaskId *kept, Error *error);

/* The `origin` at which a figure's mask must be painted. */
PixelPoint mask_origin(const Figure *figure);

void mask_cache_paint(const MaskCache *masks, Canvas *canvas, MaskId id, PixelPoint origin,
                      Rgb color);

/* Starts to load the pixels under a small mask into the processor's cache. */
void mask_cache_prefetch(const MaskCache *masks, const Canvas *canvas, MaskId id,
                         PixelPoint origin);

/* Makes a mask of what was drawn in white on a black canvas. Its origin is the top left corner. */
bool mask_cache_add_image(MaskCache *masks, const Canvas *image, MaskId *kept, Error *error);

#endif
