/* How many collective calls each rank has made on each communicator before a rank checkpoint. With
 * these, calls can be matched from there on. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_GATHER_COLLECTIVE_COUNTS_H
#define SEECUBE_ANALYSIS_WAITS_GATHER_COLLECTIVE_COUNTS_H

#include "base/map.h"
#include "index/index.h"

/* Zeroed, it is at the start of the trace. */
typedef struct {
    Scratch changes; /* a MapEntry for each count that grows in a part of the index's series */
    Scratch ends;    /* by part: the number of changes up to its end */
    uint64_t parts;
    Map totals; /* of so many parts */
} CollectiveCounts;

void collective_counts_free(CollectiveCounts *counts);

bool collective_counts_seek(CollectiveCounts *counts, const Index *index, uint64_t checkpoint,
                            Error *error);

/* The counts at an earlier checkpoint. Threads may each have one, until the next seek. */
typedef struct {
    const CollectiveCounts *later;
    Map since;
} EarlierCounts;

/* `earlier` is zeroed or has been used before. The caller frees its map. */
bool collective_counts_rewind(const CollectiveCounts *counts, const Index *index,
                              uint64_t checkpoint, EarlierCounts *earlier, Error *error);

/* For RANK_NONE, the most of any rank. */
uint64_t collective_counts_get(const EarlierCounts *earlier, uint32_t comm, Rank rank);

#endif
