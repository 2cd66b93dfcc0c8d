/* The inside of an index, for src/index and src/query only. */
#ifndef SEECUBE_INDEX_INDEX_PARTS_H
#define SEECUBE_INDEX_INDEX_PARTS_H

#include "index/format/storage.h"

typedef struct PairIndex PairIndex;

typedef struct Index {
    const Trace *trace;
    const Model *model;
    Scratch built; /* holds the bytes, unless the trace does */
    Storage storage;

    /* Holds what is written last: the region tree, the distributions and the busiest time. It
     * equals `storage`, except in a live snapshot, where it is in `built` and `storage` is in
     * `views`. */
    Storage trailer;
    StorageViews views;

    uint64_t fingerprint;
    PairIndex *pairs;
} Index;

/* Call it once `storage` and `trailer` are set. */
void index_take_fingerprint(Index *index);

/* Builds the bytes of a whole index, which the caller frees. */
bool index_build(const Trace *trace, const Model *model, const Progress *progress, Scratch *storage,
                 Error *error);

#endif
