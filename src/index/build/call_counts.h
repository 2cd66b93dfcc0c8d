/* Writes a segment's counts of collective calls and of open receives; see
 * index/format/call_series.h. */
#ifndef SEECUBE_INDEX_BUILD_CALL_COUNTS_H
#define SEECUBE_INDEX_BUILD_CALL_COUNTS_H

#include "flight/evidence.h"
#include "index/format/call_series.h"

/* Zeroed, it is empty and ready. */
typedef struct {
    Map calls; /* since the last part */
    StorageWriter parts;
} CallCounts;

void call_counts_free(CallCounts *counts);
bool call_counts_add(CallCounts *counts, const Event *events, size_t count, Error *error);

/* At a rank checkpoint. */
bool call_counts_save(CallCounts *counts, Nanos time, Error *error);

/* For the segment from `cuts[0]` to `cuts[1]`, whose last event is at `time`. The evidence may be
 * NULL. */
bool call_counts_write(CallCounts *counts, const Evidence *evidence, uint32_t rank_count,
                       const TraceCut *cuts, Nanos time, StorageWriter *writer, Error *error);

#endif
