/* Stamps: figures rasterised once, as lists of the pixels that they cover, to be painted in any
 * colour any number of times. Figures that differ only by a move of whole pixels share one, so a
 * grid of ten thousand arrows needs a few dozen. */
#ifndef SEECUBE_DRAW_STAMP_H
#define SEECUBE_DRAW_STAMP_H

#include "draw/raster.h"

typedef struct Stamps Stamps;

/* A stamp that is kept. 0 is none yet. */
typedef uint32_t StampId;

Stamps *stamps_new(Error *error);
void stamps_free(Stamps *stamps);

/* Forgets all stamps. From now on they are for canvases of this size. */
void stamps_reset(Stamps *stamps, int width, int height);

/* Paints a figure. If `kept` is not NULL, and while memory allows, it is given an id with which
 * stamps_paint does the same at once. */
bool stamps_draw(Stamps *stamps, Canvas *canvas, const Figure *figure, const Brush *brush,
                 StampId *kept, Error *error);

typedef struct {
    int x, y;
} Pixel;

/* Where a figure's stamps are put. */
Pixel stamp_origin(const Figure *figure);

void stamps_paint(const Stamps *stamps, Canvas *canvas, StampId id, Pixel origin, Rgb color);

/* Starts to fetch the pixels that a small stamp will cover. */
void stamps_prefetch(const Stamps *stamps, const Canvas *canvas, StampId id, Pixel origin);

/* Keeps what was drawn in white on a black canvas, with its top left corner as the origin. */
bool stamps_keep_mask(Stamps *stamps, const Canvas *mask, StampId *kept, Error *error);

#endif
