/* Merges lanes of items, each in order of time, into one order: by time, then by place in the
 * store.
 *
 * A heap would cost a cache miss and a mispredicted branch for every doubling of the lanes. Time is
 * instead cut into slices of about equal numbers of items; each slice takes a run from every lane,
 * and a radix sort orders it. A part is a few slices in a row, for one worker. How the order is cut
 * does not depend on the number of workers. */
#ifndef SEECUBE_MERGE_KWAY_MERGE_H
#define SEECUBE_MERGE_KWAY_MERGE_H

#include "base/scratch.h"
#include "merge/sort.h"

enum { WEAVE_MOST_WORKERS = 8 }; /* each needs a cursor for every lane */

typedef struct KwayMerge KwayMerge;

/* It borrows a store of SortItems, and where each lane starts in it, with one more for the end. */
KwayMerge *kway_merge_new(const Scratch *store, const uint32_t *starts, uint32_t lane_count,
                          Error *error);
void kway_merge_free(KwayMerge *weave);

size_t kway_merge_part_count(const KwayMerge *weave);

typedef struct {
    const SortItem *items;
    uint32_t first, count; /* in the whole order */
} Slice;

typedef bool (*SliceVisitor)(void *context, Slice slice, Error *error);

/* Visits a part's slices in turn. Each worker must ask for rising parts. */
bool kway_merge_visit(KwayMerge *weave, size_t part, size_t worker, SliceVisitor visit,
                      void *context, Error *error);

#endif
