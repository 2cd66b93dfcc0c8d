/* Warns of offsets that one-way traffic may hide. There a receiver's clock can be ahead by any
 * amount and nothing runs backwards. The sign is that the receiver's stream starts late, and that
 * all its messages seem to take at least that long. That may also be true, so no clock is moved. */
#ifndef SEECUBE_MERGE_CLOCKS_FIT_ONE_WAY_H
#define SEECUBE_MERGE_CLOCKS_FIT_ONE_WAY_H

#include "merge/clocks/fit/bounds.h"

/* The least offset that is worth a warning, or NANOS_NEVER if no streams start that far apart. */
Nanos one_way_least_visible(const Streams *streams);

bool one_way_warn(const ClockBounds *bounds, Nanos least_visible, Health *health, Error *error);

#endif
