/* PNG files, through libpng. The same pixels always give the same bytes. */
#ifndef SEECUBE_DRAW_PNG_H
#define SEECUBE_DRAW_PNG_H

#include "draw/canvas.h"

#include <stdio.h>

/* `dpi` is the pixels an inch on paper, or 0 for none. The caller closes the stream. `name` is used
 * in error messages. */
bool canvas_write_png(const Canvas *canvas, double dpi, FILE *stream, const char *name,
                      Error *error);

#endif
