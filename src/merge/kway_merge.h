/* A k-way merge of streams of items, each in time order. The result is ordered by time, then by
 * place in the store.
 *
 * A heap would cost a cache miss and a mispredicted branch for every doubling of the streams. Time
 * is instead cut into slices of about equal numbers of items; each slice takes a run from every
 * stream, and a radix sort orders it. A part is a few slices in a row, for one worker. How the
 * order is cut does not depend on the number of workers. */
#ifndef SEECUBE_MERGE_KWAY_MERGE_H
#define SEECUBE_MERGE_KWAY_MERGE_H

#include "base/storage/scratch.h"
#include "merge/sort.h"

enum { KWAY_MOST_WORKERS = 8 }; /* each needs a cursor for every stream */

typedef struct KwayMerge KwayMerge;

/* It borrows `store`, which holds SortItems, and `starts`, which says where each stream starts in
 * it and has one more entry for the end. */
KwayMerge *kway_merge_new(const Scratch *store, const uint32_t *starts, uint32_t stream_count,
                          Error *error);
void kway_merge_free(KwayMerge *merge);

size_t kway_merge_part_count(const KwayMerge *merge);

typedef struct {
    const SortItem *items;
    uint32_t first, count; /* `first` is its place in the merged order */
} KwaySlice;

typedef bool (*SliceVisitor)(void *context, KwaySlice slice, Error *error);

/* Visits a part's slices in turn. Each worker must ask for rising parts. */
bool kway_merge_visit(KwayMerge *merge, size_t part, size_t worker, SliceVisitor visit,
                      void *context, Error *error);

#endif
