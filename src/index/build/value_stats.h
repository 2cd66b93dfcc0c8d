/* Samples the cursor that builds an index, to find each parameter's distribution and the busiest
 * moment. It samples every half window, so any burst up to that long lies wholly in one sample.
 * What is in flight or queued is also counted as it rises, so that no peak is missed. */
#ifndef SEECUBE_INDEX_BUILD_VALUE_STATS_H
#define SEECUBE_INDEX_BUILD_VALUE_STATS_H

#include "index/format/storage.h"
#include "state/cursor.h"
#include "state/running_totals.h"

typedef struct ValueStats ValueStats;

/* The cursor, which follows bytes, and the speed must outlive it. It sets the cursor's time and
 * empties its set of changed channels. */
ValueStats *value_stats_new(Cursor *cursor, const LinkSpeed *speed, Error *error);
void value_stats_free(ValueStats *stats);

/* When the next sample is due, or NANOS_NEVER. Take it after applying all changes up to then. */
Nanos value_stats_next_time(const ValueStats *stats);
bool value_stats_sample_before(ValueStats *stats, Nanos time, Error *error);

/* Call these after the cursor has taken the changes. */
bool value_stats_note_regions(ValueStats *stats, const ChangeList *list, Error *error);
void value_stats_note_send(ValueStats *stats, const Change *change);
bool value_stats_note_start(ValueStats *stats, const Change *change, Error *error);

Nanos value_stats_busiest_time(const ValueStats *stats);

/* For a live trace: change the window of later samples, and sample the cumulative values now. */
void value_stats_set_window(ValueStats *stats, Nanos window);
void value_stats_sample_totals(ValueStats *stats, Nanos time);

/* `totals` are those after the last change, which was at `end`. In a later call on a live trace,
 * categories keep their places, and so their colours. */
bool value_stats_write(ValueStats *stats, const MachineTotals *totals, Nanos end,
                       StorageWriter *writer, Error *error);

#endif
