/* The controlled logical clock. It moves single records later, to remove what still runs backwards
 * after the linear fit. This is its forward pass; smooth.h has the backward one. */
#ifndef SEECUBE_MERGE_CLOCKS_LOGICAL_H
#define SEECUBE_MERGE_CLOCKS_LOGICAL_H

#include "merge/clocks/fit/fit.h"
#include "merge/clocks/undo.h"

/* It runs over all ranks together. It fills `logical`, by record. Each stream runs until
 * it needs a send or an entry that has not happened yet. Where it would receive too early it is
 * delayed, and the delay wears off slowly. When all of its streams wait, a process exchanges news
 * with the others. A match or an instance that closes a causal cycle is undone. The matches'
 * `send_times` are used as working room. */
bool logical_run(const FittedClocks *fit, Instances *instances, Undo *undo, Nanos *logical,
                 Error *error);

#endif
