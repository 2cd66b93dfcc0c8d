/* Follows the ranks' open regions while an index is built, and gives each stack of them a frame;
 * see index/format/frames.h. Ranks are numbered as in state/change.h. */
#ifndef SEECUBE_INDEX_BUILD_REGION_TREE_H
#define SEECUBE_INDEX_BUILD_REGION_TREE_H

#include "index/format/frames.h"
#include "index/format/rank_checkpoint.h"
#include "state/change.h"

typedef struct RegionTree RegionTree;

RegionTree *region_tree_new(uint32_t rank_count, Error *error);
void region_tree_free(RegionTree *regions);

/* Takes an enter or a leave, by the rules of trace/nesting.h. */
bool region_tree_apply(RegionTree *regions, uint32_t rank, const Event *event, Error *error);

/* By rank, the stack of its lowest thread that has one. The tree owns the array, which never moves.
 */
const RankRegion *region_tree_shown(const RegionTree *regions);

/* By rank. The tree owns the array, and keeps its stacks and source lines up to date. The caller
 * keeps the rest. */
RankStatus *region_tree_ranks(RegionTree *regions);

/* Its ranks and their regions, which it owns. The event at `position` is the first after `time`.
 * Those of a new tree may be filled in before region_tree_begin_segment. */
RankCheckpoint region_tree_state(RegionTree *regions, uint64_t position, Nanos time);

/* The first saves that state, and the second moves all that were saved into an index. */
bool region_tree_save(RegionTree *regions, uint64_t position, Nanos time, Error *error);
bool region_tree_write_checkpoints(RegionTree *regions, StorageWriter *writer, Error *error);

/* The StackFrames of the current segment. */
const Scratch *region_tree_frames(const RegionTree *regions);

/* Each segment numbers its frames anew. Its end appends them to `out`, for frame_joiner_add. */
bool region_tree_begin_segment(RegionTree *regions, Error *error);
bool region_tree_end_segment(RegionTree *regions, Scratch *out, Error *error);

#endif
