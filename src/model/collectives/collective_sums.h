/* Stands in for a direct exchange among many members with far fewer messages, which put exactly the
 * same bytes on every channel. A sample of the rounds, scaled up, carries most of the bytes. The
 * other rounds then take what is left on the channels, those with the longest routes first. */
#ifndef SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_SUMS_H
#define SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_SUMS_H

#include "model/collectives/collective_patterns.h"

/* Does the work of pattern_exchange. On some clusters' own wiring, it saves little. */
void pattern_summed_exchange(Patterns *patterns, bool receivers_block, const Placement *placement);

#endif
