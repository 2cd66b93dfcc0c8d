/* Finds the least moves of groups of clocks after which no message or collective between two groups
 * runs backwards. */
#ifndef SEECUBE_MERGE_CLOCKS_FIT_LEAST_CHANGE_H
#define SEECUBE_MERGE_CLOCKS_FIT_LEAST_CHANGE_H

#include "merge/clocks/fit/fit.h"

/* Fills `moves`, by group. `groups` is by clock, and group 0 does not move. Bounds that contradict
 * each other are loosened by up to `most_slack`; if that is not enough, all moves are 0. */
bool least_change_find(const ClockBounds *bounds, const FittedClocks *fit, const uint32_t *groups,
                       Nanos most_slack, Nanos *moves, Error *error);

#endif
