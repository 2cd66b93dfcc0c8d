/* Makes a small copy of a picture. */
#ifndef SEECUBE_DRAW_SHRINK_H
#define SEECUBE_DRAW_SHRINK_H

#include "draw/canvas.h"

/* Each pixel gets the mean of those under it in `source`, which is at least as large. Both are
 * plain buffers. */
void canvas_shrink(Canvas *canvas, const Canvas *source);

#endif
