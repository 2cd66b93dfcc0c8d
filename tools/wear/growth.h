/* A run that is still being written, for the window to follow: a thread appends to the tables of
 * an exchange on a 3-cube. There is one at a time. */
#ifndef SEECUBE_WEAR_GROWTH_H
#define SEECUBE_WEAR_GROWTH_H

#include "base/random.h"

/* Stops the run before, and returns the new one's folder. After some seconds the run ends properly
 * or, as a killed job does, just falls silent. */
const char *growth_start(Random *random);

void growth_stop(void);

#endif
