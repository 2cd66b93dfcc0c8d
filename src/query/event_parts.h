/* Cuts a range of the trace's events into parts that start at the index's rank checkpoints. A pass
 * over a range then need not read what comes before it, and its parts can run on all cores. */
#ifndef SEECUBE_QUERY_EVENT_PARTS_H
#define SEECUBE_QUERY_EVENT_PARTS_H

#include "index/format/call_series.h"
#include "index/format/rank_checkpoint.h"
#include "index/index.h"

typedef struct {
    uint64_t checkpoint; /* from 1; 0 for the start of the trace */
    Nanos until;         /* it holds the events from there up to this time */
} EventPart;

/* The first part starts before the range, and the last ends with it. They hold about equally many
 * events. `*count` is at first the most that are wanted, and is at least 1. */
bool event_parts_find(const Index *index, TimeRange range, EventPart *parts, size_t *count,
                      Error *error);

/* Gives the state at a part's start; at the start of the trace, the time is -1. The checkpoint's
 * `nesting` is empty, or NULL if it is not wanted. The caller frees `ranks`, also after a failure.
 */
bool event_part_load(const Index *index, EventPart part, RankCheckpoint *checkpoint, Error *error);

uint64_t event_checkpoint_count(const Index *index);

/* The last checkpoint that no event at or after `time` precedes. */
bool event_checkpoint_before(const Index *index, Nanos time, uint64_t *checkpoint, Error *error);

/* The time of the last event before a checkpoint, or -1 for the start of the trace. */
bool event_checkpoint_time(const Index *index, uint64_t checkpoint, Nanos *time, Error *error);

/* The same for parts that start at call checkpoints, which an index has if its summary exists. The
 * calls are zeroed at first. */
bool call_summary_load(const Index *index, CallSummary *summary, Error *error);
bool call_parts_find(const Index *index, TimeRange range, EventPart *parts, size_t *count,
                     Error *error);
bool call_part_load(const Index *index, EventPart part, UnseenCalls *calls, uint64_t *position,
                    Error *error);

/* The first gives how many parts of the counts of collective calls lie before a rank checkpoint. */
bool collective_counts_before(const Index *index, uint64_t checkpoint, uint64_t *parts,
                              Error *error);
bool collective_counts_load(const Index *index, uint64_t part, Map *calls, Error *error);

/* The counts of open receives after `events`, a multiple of their spacing. NEXT_END if the index
 * has none. */
Next post_counts_load(const Index *index, uint64_t events, uint32_t *counts, Error *error);

#endif
