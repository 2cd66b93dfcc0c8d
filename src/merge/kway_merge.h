/* A k-way merge of the streams of all processes. Each stream's items are in time order, and the
 * result is ordered by time, then by stream, then by place in the stream.
 *
 * A heap would cost a cache miss and a mispredicted branch for every doubling of the streams. Time
 * is instead cut into slices of about equal numbers of items; each slice takes a run from every
 * stream, and a radix sort orders it. A part is a few slices in a row, for one worker. Parts are
 * dealt out in rounds: in each, every process gets a few in a row, and the others send it their
 * items of those. How the order is cut depends on neither the workers nor the processes. */
#ifndef SEECUBE_MERGE_KWAY_MERGE_H
#define SEECUBE_MERGE_KWAY_MERGE_H

#include "base/group/group.h"
#include "merge/sort.h"

enum {
    KWAY_MOST_WORKERS = 8,                         /* each needs a cursor for every stream */
    KWAY_MOST_ROUND_PARTS = 2 * KWAY_MOST_WORKERS, /* for each process, if there are several */
};

/* All of it is borrowed. */
typedef struct {
    Group *group;
    size_t workers;         /* up to KWAY_MOST_WORKERS */
    const Scratch *store;   /* this process's SortItems */
    const uint32_t *starts; /* by own stream, and one more for the end: its place in the store */
    uint32_t stream_count;  /* of this process */
    uint64_t first_number;  /* of the merged order */

    /* Both or neither may be NULL. The first is called on copies of items, in the process that has
     * them. It may change all but their keys, and add a multiple of 8 bytes to the attachments of
     * their slice. The second is called if those then move on by `offset` bytes. */
    bool (*attach)(void *context, SortItem *items, size_t count, Scratch *attachments,
                   Error *error);
    void (*move)(SortItem *items, size_t count, size_t offset);
    void *context;
} KwaySource;

typedef struct KwayMerge KwayMerge;

/* This and kway_merge_begin_round are collective. */
KwayMerge *kway_merge_new(const KwaySource *source, Error *error);
void kway_merge_free(KwayMerge *merge);

size_t kway_merge_round_count(const KwayMerge *merge);

/* How many parts a process gets at most in one round. It is 0 if there are no other processes. */
size_t kway_merge_round_parts(const KwayMerge *merge);

/* Call it for each round in turn. `*part_count` gets the number of this process's parts. */
bool kway_merge_begin_round(KwayMerge *merge, size_t round, size_t *part_count, Error *error);

typedef struct {
    const SortItem *items;
    const void *attachments;
    uint64_t first; /* its place in the merged order */
    uint32_t count;
} KwaySlice;

typedef bool (*SliceVisitor)(void *context, KwaySlice slice, Error *error);

/* Visits in turn the slices of a part of the current round. Each worker must ask for rising parts.
 */
bool kway_merge_visit(KwayMerge *merge, size_t part, size_t worker, SliceVisitor visit,
                      void *context, Error *error);

#endif
