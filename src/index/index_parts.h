/* The inside of an index, for this folder only. */
#ifndef SEECUBE_INDEX_INDEX_PARTS_H
#define SEECUBE_INDEX_INDEX_PARTS_H

#include "index/image.h"

typedef struct PairIndex PairIndex;

typedef struct Index {
    const Trace *trace;
    const Model *model;
    Scratch built; /* holds the image, unless the trace does */
    Image image;

    /* Holds the frames, the distributions and the telling time, which are written at the end. It
     * is `image` again, but in a snapshot: there it is in `built`, and `image` is in `views`. */
    Image closing;
    ImageViews views;

    uint64_t fingerprint;
    PairIndex *pairs;
} Index;

/* Call it once the images are in place. */
void index_take_fingerprint(Index *index);

/* Leaves a whole image in `image`, which the caller frees. */
bool index_build(const Trace *trace, const Model *model, const Progress *progress, Scratch *image,
                 Error *error);

#endif
