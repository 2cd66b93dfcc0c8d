/* Estimates how far each clock is off, once its drift is removed. Clocks that traffic ties closely
 * are fitted by least squares, and form groups. Groups are then moved no more than their bounds
 * demand. */
#ifndef SEECUBE_MERGE_CLOCKS_FIT_OFFSET_H
#define SEECUBE_MERGE_CLOCKS_FIT_OFFSET_H

#include "merge/clocks/fit/fit.h"

/* Follows drift_fit, and completes `fit`. In `bounds` it sets only the lengths
 * of the arcs. */
bool offset_fit(ClockBounds *bounds, FittedClocks *fit, Error *error);

#endif
