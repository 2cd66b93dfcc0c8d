/* Spreads the traffic of a mapping over the channels, by swaps that cool the hottest ones. */
#ifndef SEECUBE_PLACE_BALANCE_H
#define SEECUBE_PLACE_BALANCE_H

#include "place/problem.h"

/* It follows about `work` hops of routes. `*peak` gets the greatest load over capacity on any
 * channel. `progress` is only asked whether to go on. */
bool balance_channels(MappingProblem problem, uint64_t work, const Progress *progress,
                      uint32_t *mapping, double *peak, Error *error);

#endif
