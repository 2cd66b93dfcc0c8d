/* The rasteriser: turns a figure into the pixels that it covers, by their exact areas. */
#ifndef SEECUBE_DRAW_SCENE_RASTER_H
#define SEECUBE_DRAW_SCENE_RASTER_H

#include "draw/scene/figure.h"

typedef struct {
    unsigned weight;
    double margin; /* as figure_outline takes them */
    Rgb color;
    double opacity; /* above 0, up to 1 */
    bool coarse;    /* not antialiased, which is several times quicker for a thin line */
} Brush;

enum { MARK_OPAQUE = 255 };

/* Pixels of one coverage in a row. */
typedef struct {
    int16_t x, y;
    uint16_t length, coverage;
} Mark;

/* Zeroed, it is empty. Release `items` with free(). */
typedef struct {
    Mark *items;
    size_t count, capacity;
} Marks;

/* It holds only room to work in. */
typedef struct Rasteriser Rasteriser;

Rasteriser *rasteriser_new(Error *error);
void rasteriser_free(Rasteriser *rasteriser);

/* Appends the marks of what lies in `*box`, and shrinks that to hold just them. */
bool raster_figure(Rasteriser *rasteriser, const Figure *figure, const Brush *brush, Box *box,
                   Marks *marks, Error *error);

/* Appends the marks of what was drawn in white on a black canvas. */
bool raster_mask(const Canvas *mask, Marks *marks, Error *error);

#endif
