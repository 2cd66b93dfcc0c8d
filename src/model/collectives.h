/* Modelled collectives: the messages that a trace's collective calls would have sent, with times
 * within those calls. collective_schedule.h lists them for one call. */
#ifndef SEECUBE_MODEL_COLLECTIVES_H
#define SEECUBE_MODEL_COLLECTIVES_H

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

/* Fills `messages` with ModelledMessage values in send order. `bandwidth` is a link's, in bytes a
 * second. Where there would be too many messages to index quickly, they are summed. */
bool collectives_model(const Trace *trace, const Model *model, double bandwidth,
                       const Progress *progress, Scratch *messages, Error *error);

/* A flag for each `collective` state of the trace, in order: whether modelling leaves none of its
 * traffic out. The caller frees it. NULL on failure. */
bool *collectives_accounted_for(const Trace *trace, const Progress *progress, Error *error);

Message collectives_message(const ModelledMessage *modelled);

#endif
