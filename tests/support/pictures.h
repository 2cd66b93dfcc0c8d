/* Reads the pictures that the program wrote. */
#ifndef SEECUBE_TESTS_PICTURES_H
#define SEECUBE_TESTS_PICTURES_H

#include "draw/canvas.h"

/* The caller destroys the canvas. */
Canvas test_read_png(const char *path);

#endif
