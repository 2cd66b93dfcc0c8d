/* PNG files, through libpng. The same pixels always give the same bytes. */
#ifndef SEECUBE_DRAW_PNG_H
#define SEECUBE_DRAW_PNG_H

#include "draw/canvas.h"

/* The file appears whole or not at all. */
bool canvas_save_png(const Canvas *canvas, const char *path, Error *error);

/* The caller destroys the canvas. */
bool canvas_load_png(Canvas *canvas, const char *path, Error *error);

#endif
