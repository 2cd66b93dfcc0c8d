/* Writes a drawing as SVG, in which each text is a <text> element. It does not go through cairo,
 * whose SVG holds only the outlines of glyphs. The same drawing always gives the same bytes. */
#ifndef SEECUBE_DRAW_VECTOR_SVG_H
#define SEECUBE_DRAW_VECTOR_SVG_H

#include "draw/vector/drawing.h"

#include <stdio.h>

/* The drawing must be finished. The caller checks the stream for a failed write. */
bool svg_write(const Drawing *drawing, const Page *page, FILE *stream, Error *error);

#endif
