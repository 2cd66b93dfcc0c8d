/* A change builder turns events and messages into changes of the state, under a model. It is fed in
 * time order, and does not read ahead. */
#ifndef SEECUBE_INDEX_BUILD_CHANGE_BUILDER_H
#define SEECUBE_INDEX_BUILD_CHANGE_BUILDER_H

#include "flight/plan.h"
#include "index/build/region_tree.h"
#include "model/model.h"
#include "state/channel_state.h"
#include "trace/trace.h"

/* Receives the next changes: BLOCK_CHANGES of them, or fewer in a flush. */
typedef bool (*ChangeSink)(void *context, const Change *changes, size_t count, Error *error);

typedef struct ChangeBuilder ChangeBuilder;

/* It keeps `regions` up to date. That, the model and the planner must outlive it. */
ChangeBuilder *change_builder_new(const Model *model, const Planner *planner, RegionTree *regions,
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

/* A message that is under way at a cut. It has no padding, so equal ones are equal bytes. */
typedef struct {
    Departure departure;
    Nanos send, receive;
    RateCurve curve;
} CarriedMessage;

/* For a message of a finished trace that has been planned, or a modelled one. */
CarriedMessage carried_message_of(const Model *model, const Planner *planner, const TraceInfo *info,
                                  const Message *message);

/* The time of its last change. */
Nanos carried_message_end(const CarriedMessage *message);

/* By rank: the messages to it that have ended and will never be received. The builder owns the
 * array, and a new one's may be filled in. */
Volume *change_builder_lost(ChangeBuilder *builder);

/* Starts the segment after `time`, in a builder that is new or has ended one. It first passes on
 * changes that lead from nothing to the state at that time: those of the carried messages from
 * their sends on, and one for each rank's activity and region. */
bool change_builder_resume(ChangeBuilder *builder, Nanos time, Parcel carried, Error *error);

/* Passes on all changes up to `time`, and appends the messages that are then under way to
 * `carried`, in the order of their sends. They move to the slots that they have when resumed. */
bool change_builder_end_segment(ChangeBuilder *builder, Nanos time, Scratch *carried, Error *error);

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
