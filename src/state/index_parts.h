/* The inside of an index, for this folder only. */
#ifndef SEECUBE_STATE_INDEX_PARTS_H
#define SEECUBE_STATE_INDEX_PARTS_H

#include "state/image.h"
#include "state/index.h"

typedef struct PairIndex PairIndex;

struct Index {
    const Trace *trace;
    const Model *model;
    Scratch built; /* holds the image, unless the trace does */
    Image image;
    uint64_t fingerprint;
    PairIndex *pairs;
};

ImageSource index_source(const Trace *trace, const Model *model);
Nanos index_window_of(const Model *model);

/* Leaves a whole image in `image`, which the caller frees. */
bool index_build(const Trace *trace, const Model *model, const Progress *progress, Scratch *image,
                 Error *error);

#endif
