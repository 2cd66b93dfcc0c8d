/* The controlled logical clock. It moves single records later, to remove what still runs backwards
 * after the linear fit. */
#ifndef SEECUBE_MERGE_CLOCKS_LOGICAL_H
#define SEECUBE_MERGE_CLOCKS_LOGICAL_H

#include "merge/clocks/fit.h"
#include "merge/clocks/undo.h"

/* The forward pass, over all ranks together. It fills `logical`, by record. Each stream runs until
 * it needs a send or an entry that has not happened yet. Where it would receive too early it is
 * delayed, and the delay wears off slowly. A match or an instance that closes a causal cycle is
 * undone. */
bool logical_run(const PassRunner *runner, const FittedClocks *fit, Instances *instances,
                 Undo *undo, Nanos *logical, Error *error);

/* The backward pass, which gives the records their final times. A delay would stretch one interval
 * by all its size, so it is spread as a ramp over the time before it, never taking a send past its
 * receive. Each clock's uncertainty grows by the most that its records moved. */
bool logical_smooth(const PassRunner *runner, const Matches *matches, const Instances *instances,
                    const Nanos *logical, Streams *streams, FittedClocks *fit, Error *error);

#endif
