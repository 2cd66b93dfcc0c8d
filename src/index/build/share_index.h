/* Indexes the events of a share whose flights have been planned: one pass turns them into changes,
 * and an index writer stores those. */
#ifndef SEECUBE_INDEX_BUILD_SHARE_INDEX_H
#define SEECUBE_INDEX_BUILD_SHARE_INDEX_H

#include "index/build/region_tree.h"
#include "model/collectives/collectives.h"

/* It borrows all that it points to. */
typedef struct {
    const TraceShare *share;
    const Model *model;
    const Planner *planner;
    const uint64_t *ends;            /* by rank: one past the number of its last event */
    const ModelledMessage *modelled; /* those that are sent in the share */
    size_t modelled_count;
} ShareInput;

/* For a trace of one segment. It writes the whole index, on a second thread if there is one. */
bool share_index_whole(const ShareInput *input, StorageWriter *storage, Error *error);

/* For a share of several. It writes their parts, and their log for segments_join. `start` and
 * `end` are as for a ChainStep. */
bool share_index_segments(const ShareInput *input, Parcel start, Scratch *end,
                          StorageWriter *storage, Scratch *log, Error *error);

/* The state at a cut is the ranks, the array of change_builder_lost, and a CarriedMessage for each
 * that is under way. The first
 * of these appends the ranks. The second takes them, for a new tree at the start of the share. */
bool share_put_ranks(const RankCheckpoint *ranks, uint32_t rank_count, Scratch *state,
                     Error *error);
bool share_take_ranks(const TraceShare *share, Parcel *state, RegionTree *regions, Error *error);

#endif
