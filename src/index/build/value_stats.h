/* Samples a cursor as an index is built, to find each parameter's distribution and the busiest
 * moment. */
#ifndef SEECUBE_INDEX_BUILD_VALUE_STATS_H
#define SEECUBE_INDEX_BUILD_VALUE_STATS_H

#include "index/build/change_counts.h"
#include "index/build/sample_clock.h"
#include "index/format/storage_writer.h"

typedef struct ValueStats ValueStats;

/* The cursor, which follows bytes, and the speed must outlive it. It sets the cursor's time and
 * empties its set of changed channels. */
ValueStats *value_stats_new(Cursor *cursor, const LinkSpeed *speed, Error *error);
void value_stats_free(ValueStats *stats);

/* Call it after applying all changes up to the clock's time. `senders` has the nodes that have sent
 * since the last sample, and keeps those that it has to look at again. */
void value_stats_sample(ValueStats *stats, const SampleClock *clock, Bitset *senders);

/* Samples only the cumulative values, as a live trace needs at its present. */
void value_stats_sample_totals(ValueStats *stats, Nanos time);

Nanos value_stats_busiest_time(const ValueStats *stats);

/* In a later call on a live trace, categories keep their places, and so their colours. */
bool value_stats_write(ValueStats *stats, const ChangeCounts *counts, StorageWriter *writer,
                       Error *error);

#endif
