/* A change builder turns events and messages into changes of the state, under a model. It is fed in
 * time order, and does not read ahead. */
#ifndef SEECUBE_INDEX_BUILD_CHANGE_BUILDER_H
#define SEECUBE_INDEX_BUILD_CHANGE_BUILDER_H

#include "flight/plan.h"
#include "index/format/region_tree.h"
#include "model/model.h"
#include "trace/trace.h"

/* Receives the next changes: BLOCK_CHANGES of them, or fewer in a flush. */
typedef bool (*ChangeSink)(void *context, const Change *changes, size_t count, Error *error);

typedef struct ChangeBuilder ChangeBuilder;

/* It keeps `regions` up to date. That, the model and the planner must outlive it. */
ChangeBuilder *change_builder_new(const Model *model, Planner *planner, RegionTree *regions,
                                  ChangeSink sink, void *context, Error *error);
void change_builder_free(ChangeBuilder *self);

/* Consecutive events of a finished trace. */
typedef struct {
    const TraceInfo *info;
    const Event *events;
    size_t count;
    uint64_t first;       /* the number of the first */
    const uint64_t *ends; /* by rank: one past the number of its last event in the trace */
} EventRun;

/* Adds the events, and the messages of their sends. */
bool change_builder_add_run(ChangeBuilder *builder, EventRun run, MessageReader *messages,
                            Error *error);

/* Adds one event alone, which is not known to be its rank's last. */
bool change_builder_add_event(ChangeBuilder *builder, const Event *event, Error *error);

/* Call it at the time of the send. A message of a modelled collective has no id. */
bool change_builder_add_message(ChangeBuilder *builder, const TraceInfo *info,
                                const Message *message, Error *error);

/* For a live trace: adds a selected message that is not yet received. The message keeps `*slot`
 * until its receive has been added. */
bool change_builder_open_message(ChangeBuilder *builder, const TraceInfo *info,
                                 const Message *message, uint32_t *slot, Error *error);

/* Starts its flight, if it was held with no known start and the planner now has one. */
bool change_builder_replan_message(ChangeBuilder *builder, const TraceInfo *info,
                                   const Message *message, uint32_t slot, Error *error);

/* Call it after adding the message's arrival or receive. The flight ends there at the latest. */
bool change_builder_close_message(ChangeBuilder *builder, uint32_t slot, const Event *event,
                                  Error *error);

/* Passes on all changes up to `time`, or all with NANOS_LIMIT. Nothing earlier may be added later.
 */
bool change_builder_flush(ChangeBuilder *builder, Nanos time, Error *error);

#endif
