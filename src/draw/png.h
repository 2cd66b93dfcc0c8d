/* PNG files, through libpng. The same pixels always give the same bytes. */
#ifndef SEECUBE_DRAW_PNG_H
#define SEECUBE_DRAW_PNG_H

#include "draw/canvas.h"

#include <stdio.h>

/* The file appears whole or not at all. */
bool canvas_save_png(const Canvas *canvas, const char *path, Error *error);

/* To a stream that stays the caller's. `name` stands for it in errors. */
bool canvas_write_png(const Canvas *canvas, FILE *stream, const char *name, Error *error);

#endif
