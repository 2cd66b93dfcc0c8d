/* The inside of an index, for src/index and src/query only. */
#ifndef SEECUBE_INDEX_INDEX_PARTS_H
#define SEECUBE_INDEX_INDEX_PARTS_H

#include "index/format/storage_writer.h"
#include "index/result_kind.h"

typedef struct PairIndex PairIndex;

typedef struct {
    _Atomic(void *) result;
    void (*release)(void *result);
} KeptResult;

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

    /* Holds what no model changes: the rank checkpoints, and which activities occur. It equals
     * `trailer`, except in an excerpt, where it is the stored index of the whole trace. */
    Storage whole;

    uint64_t fingerprint;
    PairIndex *pairs;
    KeptResult results[RESULT_KIND_COUNT]; /* the only fields that change once it is open */
} Index;

/* Call it once `storage` and `trailer` are set. */
void index_take_fingerprint(Index *index);

/* Builds the bytes of an excerpt, which the caller frees. `whole` is of the same model, but with no
 * range and no filter. */
bool index_build_excerpt(const Trace *trace, const Model *model, const Storage *whole,
                         const Progress *progress, Scratch *storage, Error *error);

#endif
