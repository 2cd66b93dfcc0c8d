/* Gives each process a range of the streams with about an equal share of the events, and sends it
 * those that other processes have read. Where each file holds one rank, few or none move. */
#ifndef SEECUBE_MERGE_PASSES_DISTRIBUTE_H
#define SEECUBE_MERGE_PASSES_DISTRIBUTE_H

#include "merge/passes/collect.h"
#include "merge/passes/unify.h"

/* Sets the owners in `streams`. The events that come go to `collector`, which fills `raw`. */
bool distribute_streams(PassRunner *runner, const NameNumbers *names, Collector *collector,
                        RawRecords *raw, Streams *streams, Error *error);

#endif
