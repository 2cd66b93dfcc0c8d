/* The rules of the state: an interpreter turns events and messages, under a model, into changes. It
 * is fed in time order, and looks at nothing beyond what it has been given. */
#ifndef SEECUBE_INDEX_INTERPRETER_H
#define SEECUBE_INDEX_INTERPRETER_H

#include "flight/plan.h"
#include "index/regions.h"
#include "model/model.h"
#include "trace/trace.h"

/* Takes the next changes: BLOCK_CHANGES of them, but in a flush. */
typedef bool (*ChangeSink)(void *context, const Change *changes, size_t count, Error *error);

typedef struct Interpreter Interpreter;

/* It keeps `regions` up to date. That, the model and the planner must outlive it. */
Interpreter *interpreter_new(const Model *model, const Planner *planner, Regions *regions,
                             ChangeSink sink, void *context, Error *error);
void interpreter_free(Interpreter *interpreter);

/* Events in a row, of a trace that is whole. */
typedef struct {
    const TraceInfo *info;
    const Event *events;
    size_t count;
    uint64_t first;       /* the number of the first */
    const uint64_t *ends; /* by rank: one past the number of its last event in the trace */
} EventRun;

/* Adds the events, and the messages of their sends. */
bool interpreter_add_run(Interpreter *interpreter, EventRun run, MessageReader *messages,
                         Error *error);

/* Adds one event alone, which is not known to be its rank's last. */
bool interpreter_add_event(Interpreter *interpreter, const Event *event, Error *error);

/* At the time of its send. A message of a modelled collective has no id. */
bool interpreter_add_message(Interpreter *interpreter, const TraceInfo *info,
                             const Message *message, Error *error);

/* For a trace that grows: a selected message whose receive is still to come. It keeps `*slot`
 * until that has been added. */
bool interpreter_open_message(Interpreter *interpreter, const TraceInfo *info,
                              const Message *message, uint32_t *slot, Error *error);

/* Starts its flight, if it was held with no known start and the planner now has one. */
bool interpreter_review_message(Interpreter *interpreter, const TraceInfo *info,
                                const Message *message, uint32_t slot, Error *error);

/* Its arrival or its receive, which has just been added as an event. A flight ends there at the
 * latest. */
bool interpreter_close_message(Interpreter *interpreter, uint32_t slot, const Event *event,
                               Error *error);

/* Hands over all changes up to `time`. Nothing earlier may be added afterwards. */
bool interpreter_flush(Interpreter *interpreter, Nanos time, Error *error);

#endif
