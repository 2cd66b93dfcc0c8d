/* Some formats link the ends of a message only by an id. This pass gives each such end the rank of
 * the other. It needs all ranks, and so an exchange. */
#ifndef SEECUBE_MERGE_PASSES_PEERS_H
#define SEECUBE_MERGE_PASSES_PEERS_H

#include "merge/passes/collect.h"

/* Changes only the peers in the envelopes of `streams`. */
bool peers_find(PassRunner *runner, const RecordCounts *counts, const RawRecords *raw,
                Streams *streams, Error *error);

#endif
