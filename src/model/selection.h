/* The part of a trace that a model's filter and range select, as a trace in its own right. */
#ifndef SEECUBE_MODEL_SELECTION_H
#define SEECUBE_MODEL_SELECTION_H

#include "base/progress.h"
#include "model/model.h"
#include "trace/trace.h"

typedef bool (*MessageVisitor)(void *context, const Message *message, Error *error);
typedef bool (*EventVisitor)(void *context, const Event *event, Error *error);

static inline bool selection_is_whole(const Model *model) {
    return !model->cut && !model->filter;
}

/* Visits the selected messages in send order. */
bool selection_messages(const Trace *trace, const Model *model, MessageVisitor visit, void *context,
                        const Progress *progress, Error *error);

/* Visits, in time order, all events of the selected messages and the other events in the range.
 * Activities and regions that are open at the start of the range begin there. At its end, ranks
 * that go on leave their regions and fall idle. Times and ids are those of the whole trace. */
bool selection_events(const Trace *trace, const Model *model, EventVisitor visit, void *context,
                      const Progress *progress, Error *error);

#endif
