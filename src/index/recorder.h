/* A recorder writes the image of an index from its changes: the stream, and beside it the
 * checkpoints, the censuses and the distributions. */
#ifndef SEECUBE_INDEX_RECORDER_H
#define SEECUBE_INDEX_RECORDER_H

#include "index/index_parts.h"
#include "index/regions.h"

typedef struct Recorder Recorder;

/* The trace and the model must outlive it. */
Recorder *recorder_new(const Trace *trace, const Model *model, const FlightBasis *basis,
                       Error *error);
void recorder_free(Recorder *recorder);

/* Takes the next changes. Whole blocks of them make the smallest image. */
bool recorder_add(void *recorder, const Change *changes, size_t count, Error *error);

/* Leaves the whole image in `image`, which the caller frees. */
bool recorder_finish(Recorder *recorder, const Regions *regions, Scratch *image, Error *error);

/* For a trace that grows, whose model has a range with no end. Call it before each batch of
 * changes, with the default window as it is then. */
void recorder_expect(Recorder *recorder, Nanos window);

/* Gives an index, which has its trace and model, the images of all changes so far. */
bool recorder_snapshot(Recorder *recorder, const Regions *regions, Index *index, Error *error);

#endif
