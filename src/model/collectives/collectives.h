/* Modelled collectives: the messages that a trace's collective calls would have sent, with times
 * within those calls. collective_schedule.h lists them for one call. */
#ifndef SEECUBE_MODEL_COLLECTIVES_COLLECTIVES_H
#define SEECUBE_MODEL_COLLECTIVES_COLLECTIVES_H

#include "base/progress.h"
#include "base/storage/scratch.h"
#include "model/model.h"
#include "trace/trace.h"

enum { MODELLED_TAG = -1 };

typedef struct {
    Nanos send, end;
    uint64_t bytes;
    Rank source, destination;
    uint32_t comm;
    uint32_t order; /* in which it was made, to settle ties */
} ModelledMessage;

/* Clears the model's `model_collectives` if the trace has none to model, and renews its key. */
bool collectives_settle(const Trace *trace, const Progress *progress, Model *model, Error *error);

/* A bit for each `collective` state of a trace, in order and from the lowest bit of a byte up:
 * whether modelling leaves none of its traffic out. */
static inline size_t accounted_bits_size(const TraceInfo *info) {
    return (size_t)(info->collective_count / 8 + 1);
}

/* The caller frees `messages` and `accounted_for`, also after a failure. */
typedef struct {
    Scratch messages;       /* ModelledMessage values, in send order */
    bool summed;            /* because there would be too many to index quickly */
    uint8_t *accounted_for; /* those bits */
} ModelledCollectives;

/* Fills a zeroed result. `bandwidth` is a link's, in bytes a second. `sifted` has the events
 * that CollectiveSieves picked out of the whole trace, or is NULL for the trace to be read. */
bool collectives_model(const Trace *trace, const Scratch *sifted, const Model *model,
                       double bandwidth, const Progress *progress, ModelledCollectives *result,
                       Error *error);

/* Those bits alone. The caller frees them. NULL on failure. */
uint8_t *collectives_accounted_for(const Trace *trace, const Progress *progress, Error *error);

Message collectives_message(const ModelledMessage *modelled);

#endif
