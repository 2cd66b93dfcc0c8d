/* The members of a barrier or an allreduce leave it at about the same time, however unevenly they
 * enter. That locates a clock between bounds that load imbalance has made wide. It is not a bound
 * itself, since a rank may be kept from leaving, so it only refines a repair that is needed.
 */
#ifndef SEECUBE_MERGE_CLOCKS_FIT_EXITS_H
#define SEECUBE_MERGE_CLOCKS_FIT_EXITS_H

#include "merge/clocks/fit/fit.h"

/* These append Relations between the clocks' rates, or their shifts, that make members leave
 * together. */
bool exits_relate_rates(const ClockBounds *bounds, const FittedClocks *fit, Scratch *relations,
                        Error *error);
bool exits_relate_shifts(const ClockBounds *bounds, const FittedClocks *fit, Scratch *relations,
                         Error *error);

#endif
