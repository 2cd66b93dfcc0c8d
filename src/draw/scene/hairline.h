/* Draws long, thin arrows straight onto a canvas. Thousands of them cross in some views, each
 * unlike the rest, so a stamp would save nothing and take several times as long to make. */
#ifndef SEECUBE_DRAW_SCENE_HAIRLINE_H
#define SEECUBE_DRAW_SCENE_HAIRLINE_H

#include "draw/scene/raster.h"

/* Whether the figure is such an arrow at WEIGHT_IDLE. */
bool hairline_suits(const Figure *figure);

/* It heeds neither the brush's weight nor its margin. A coarse arrow has no head. */
void hairline_draw(Canvas *canvas, const Figure *figure, const Brush *brush);

#endif
