/* Estimates how fast each clock runs. For two clocks with traffic both ways, the line between them
 * is the one with the widest gap between the two hulls. Least squares then joins all pairs.
 */
#ifndef SEECUBE_MERGE_CLOCKS_FIT_DRIFT_H
#define SEECUBE_MERGE_CLOCKS_FIT_DRIFT_H

#include "merge/clocks/fit/fit.h"

/* Resets the clocks of `fit`, and sets their `base` and `excess`, and `drift_margin`. */
bool drift_fit(const ClockBounds *bounds, FittedClocks *fit, Error *error);

#endif
