/* Copies each rank's records into its stream, in the order of the input. It works rank by rank. */
#ifndef SEECUBE_MERGE_PASSES_GROUP_H
#define SEECUBE_MERGE_PASSES_GROUP_H

#include "merge/passes/collect.h"

/* Fills the records, `first_record` and `unordered` of `streams`, and may move its envelopes.
 * Records of streams that the process does not own are dropped. `raw` is spoilt: a large trace, or
 * any if it `saves_disk`, gives back disk space as it is copied. */
bool group_records(PassRunner *runner, RawRecords *raw, bool saves_disk, Streams *streams,
                   Error *error);

#endif
