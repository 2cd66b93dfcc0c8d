/* Draws long, thin arrows straight onto a canvas, without the rasteriser. Some views have thousands
 * of them, no two alike, so their masks could not be shared. On a 10-cube in the circle view, this
 * draws the idle picture in 46 ms of CPU time, against over 200 ms with masks. */
#ifndef SEECUBE_DRAW_SCENE_HAIRLINE_H
#define SEECUBE_DRAW_SCENE_HAIRLINE_H

#include "draw/scene/raster.h"

/* Whether the figure is a long, thin arrow at WEIGHT_IDLE. */
bool hairline_can_draw(const Figure *figure);

/* Ignores the brush's weight and margin. A coarse arrow gets no head. */
void hairline_draw(Canvas *canvas, const Figure *figure, const Brush *brush);

#endif
