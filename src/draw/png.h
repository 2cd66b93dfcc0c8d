/* PNG files, through libpng. The same pixels always give the same bytes. */
#ifndef SEECUBE_DRAW_PNG_H
#define SEECUBE_DRAW_PNG_H

#include "draw/canvas.h"

#include <stdio.h>

/* The file appears whole or not at all. */
bool canvas_save_png(const Canvas *canvas, const char *path, Error *error);

/* The caller closes the stream. `name` is used in error messages. */
bool canvas_write_png(const Canvas *canvas, FILE *stream, const char *name, Error *error);

#endif
