/* Round values to mark along an axis or a ramp. */
#ifndef SEECUBE_DRAW_TICKS_H
#define SEECUBE_DRAW_TICKS_H

#include "color/colormap.h"

enum { MOST_TICKS = 32 };

typedef struct {
    double values[MOST_TICKS]; /* rising */
    size_t count;
} Ticks;

/* The least of 1, 2 and 5 times a power of ten that is at least `rough`, which is above 0. */
double ticks_round_step(double rough);

/* About `most` values within the scale, or fewer. Bytes and rates fall on powers of two. With
 * `whole`, none has a fraction. */
Ticks ticks_for(const Scale *scale, ValueType type, bool whole, double most);

#endif
