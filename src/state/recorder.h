/* A recorder writes the image of an index from its changes: the stream, and beside it the
 * checkpoints, the censuses and the distributions. */
#ifndef SEECUBE_STATE_RECORDER_H
#define SEECUBE_STATE_RECORDER_H

#include "state/regions.h"
#include "trace/model.h"
#include "trace/trace.h"

typedef struct Recorder Recorder;

/* The trace and the model must outlive it. */
Recorder *recorder_new(const Trace *trace, const Model *model, Error *error);
void recorder_free(Recorder *recorder);

/* Takes the next changes. Whole blocks of them make the smallest image. */
bool recorder_add(Recorder *recorder, const Change *changes, size_t count, Error *error);

/* Leaves the whole image in `image`, which the caller frees. */
bool recorder_finish(Recorder *recorder, const Regions *regions, Scratch *image, Error *error);

#endif
