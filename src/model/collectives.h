/* Modelled collectives: the messages that a trace's collective calls would have sent with the
 * textbook algorithms. */
#ifndef SEECUBE_MODEL_COLLECTIVES_H
#define SEECUBE_MODEL_COLLECTIVES_H

#include "base/progress.h"
#include "base/storage/scratch.h"
#include "model/model.h"
#include "trace/trace.h"

enum { MODELLED_TAG = -1, MODELLED_MOST_MESSAGES = 100000000 };

typedef struct {
    Nanos send, end; /* both within the sender's call */
    uint64_t bytes;
    Rank source, destination;
    uint32_t comm;
    uint32_t order; /* in which it was made, to settle ties */
} ModelledMessage;

/* Fills `messages` with ModelledMessage values in send order. An operation that is unknown, or that
 * some member never calls or never leaves, gives none. */
bool collectives_expand(const Trace *trace, const Progress *progress, Scratch *messages,
                        Error *error);
bool collectives_model(const Trace *trace, const Model *model, double bandwidth,
                       const Progress *progress, Scratch *messages, Error *error);
bool collectives_settle(const Trace *trace, const Progress *progress, Model *model, Error *error);

Message collectives_message(const ModelledMessage *modelled);

#endif
