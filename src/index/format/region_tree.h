/* All stacks of regions that occur form one tree of frames, so that a rank's stack is one number
 * however deep it is. Ranks are numbered as in state/change.h. */
#ifndef SEECUBE_INDEX_FORMAT_REGION_TREE_H
#define SEECUBE_INDEX_FORMAT_REGION_TREE_H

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

/* Saves a rank checkpoint for region_tree_write. The event at `position` is the first after `time`.
 * `*items` gets the checkpoint's size. */
bool region_tree_save(RegionTree *regions, uint64_t position, Nanos time, uint64_t *items,
                      Error *error);

bool region_tree_write(const RegionTree *regions, StorageWriter *writer, Error *error);

/* Release `names` with free(). */
typedef struct {
    NameId *names; /* outermost first */
    size_t count, capacity;
} RegionPath;

bool region_tree_read_path(const Storage *storage, uint32_t frame, RegionPath *path, Error *error);

#endif
