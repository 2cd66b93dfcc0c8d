/* Stamps: figures rasterised once, as lists of the pixels that they cover, to be painted in any
 * colour any number of times. Figures that differ only by a move of whole pixels share one, so a
 * grid of ten thousand arrows needs a few dozen. */
#ifndef SEECUBE_DRAW_SCENE_MASK_H
#define SEECUBE_DRAW_SCENE_MASK_H

#include "draw/scene/raster.h"

typedef struct MaskCache MaskCache;

/* A stamp that is kept. 0 is none yet. */
typedef uint32_t MaskId;

MaskCache *mask_cache_new(Error *error);
void mask_cache_free(MaskCache *stamps);

/* Forgets all stamps. From now on they are for canvases of this size. */
void mask_cache_reset(MaskCache *stamps, int width, int height);

/* Paints a figure. If `kept` is not NULL, and while memory allows, it is given an id with which
 * mask_cache_paint does the same at once. */
bool mask_cache_draw(MaskCache *stamps, Canvas *canvas, const Figure *figure, const Brush *brush,
                     MaskId *kept, Error *error);

typedef struct {
    int x, y;
} Pixel;

/* Where a figure's stamps are put. */
Pixel stamp_origin(const Figure *figure);

void mask_cache_paint(const MaskCache *stamps, Canvas *canvas, MaskId id, Pixel origin, Rgb color);

/* Starts to fetch the pixels that a small stamp will cover. */
void mask_cache_prefetch(const MaskCache *stamps, const Canvas *canvas, MaskId id, Pixel origin);

/* Keeps what was drawn in white on a black canvas, with its top left corner as the origin. */
bool mask_cache_keep_mask(MaskCache *stamps, const Canvas *mask, MaskId *kept, Error *error);

#endif
