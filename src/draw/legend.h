/* Draws the legend of one palette: the parameter in plain words, over a ramp with values and
 * units or over a swatch for each category. */
#ifndef SEECUBE_DRAW_LEGEND_H
#define SEECUBE_DRAW_LEGEND_H

#include "color/palette.h"
#include "draw/typeface.h"

/* The pointers are borrowed. Heights and widths below are in pixels. */
typedef struct {
    const Palette *palette;
    const Theme *theme;
    Typeface *typeface;
    double scale; /* 1 gives text of 13 pixels */
    Nanos window; /* named in the caption of a windowed parameter */
    bool passed;  /* a value of this frame is past the end of the ramp */
} Legend;

/* The height of any legend at this scale. */
int legend_height(double scale);

/* The width at which it looks best. Given less, it shortens what it says. */
int legend_width(const Legend *legend);

void legend_draw(const Legend *legend, Canvas *canvas, Box box);

/* Draws the legend of the critical path, which has no palette. Returns its preferred width; with an
 * empty box it only measures. */
int legend_draw_path(const Legend *legend, Canvas *canvas, Box box);

#endif
