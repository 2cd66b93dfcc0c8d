/* The rasteriser turns a figure into runs of pixels. A pixel's coverage is the exact area of it
 * that lies inside the figure's outline. */
#ifndef SEECUBE_DRAW_SCENE_RASTER_H
#define SEECUBE_DRAW_SCENE_RASTER_H

#include "draw/canvas.h"
#include "draw/scene/figure.h"

/* How a figure is drawn. */
typedef struct {
    unsigned weight; /* WEIGHT_IDLE to WEIGHT_HOTTEST */
    double margin;   /* pixels by which the outline moves outwards */
    Rgb color;
    double opacity; /* above 0, up to 1 */
    bool coarse;    /* no antialiasing, which is several times quicker for a thin line */
} Brush;

enum { COVERAGE_FULL = 255 };

/* Pixels next to each other in one row that have the same coverage. */
typedef struct {
    int16_t x, y;
    uint16_t length, coverage;
} PixelRun;

/* A growing list, which starts zeroed. Its owner frees `items`. */
typedef struct {
    PixelRun *items;
    size_t count, capacity;
} PixelRuns;

typedef struct {
    int first, last;
} CellRange;

/* Working memory that is reused from figure to figure. It starts zeroed. */
typedef struct {
    Box window;      /* the pixels that the cells stand for */
    float *cells;    /* the change in coverage from the pixel to the left; all 0 between figures */
    CellRange *rows; /* by row, the cells that were touched */
    size_t cell_capacity, row_capacity;
} Rasteriser;

void rasteriser_free(Rasteriser *rasteriser);

/* Appends the runs of the part of the figure, enlarged so many `times`, that is in `*box`, and
 * shrinks the box to that part. */
bool raster_figure(Rasteriser *rasteriser, const Figure *figure, const Brush *brush, int times,
                   Box *box, PixelRuns *runs, Error *error);

/* Appends the runs of what was drawn in white on a black canvas. */
bool raster_image(const Canvas *image, PixelRuns *runs, Error *error);

#endif
