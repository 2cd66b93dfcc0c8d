/* Writes a drawing as a PDF of one page, through cairo. Pango sets the text, and the fonts are
 * embedded. The same drawing always gives the same bytes. */
#ifndef SEECUBE_DRAW_VECTOR_PDF_H
#define SEECUBE_DRAW_VECTOR_PDF_H

#include "draw/vector/drawing.h"

#include <stdio.h>

/* The drawing must be finished. The caller checks the stream for a failed write. */
bool pdf_write(const Drawing *drawing, const Page *page, FILE *stream, Error *error);

#endif
