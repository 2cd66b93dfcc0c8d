/* Reads, writes and compares pictures. */
#ifndef SEECUBE_TESTS_PICTURES_H
#define SEECUBE_TESTS_PICTURES_H

#include "draw/canvas.h"

/* The caller destroys the canvas. */
Canvas test_read_png(const char *path);

void test_write_png(const Canvas *canvas, const char *path);

/* The share of the cells of a grid, `across` wide, whose mean colours in two pictures differ by
 * more than `tolerance` in R, G or B. The pictures may be of different sizes. */
double test_share_differing(const char *one, const char *other, int across, int tolerance);

#endif
