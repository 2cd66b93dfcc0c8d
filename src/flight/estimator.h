/* Estimates from a trace what the model does not say about the links: their speed, the speed within
 * a host, and the latency. */
#ifndef SEECUBE_FLIGHT_ESTIMATOR_H
#define SEECUBE_FLIGHT_ESTIMATOR_H

#include "flight/bounds.h"
#include "flight/least_speed.h"
#include "flight/link_speed.h"

typedef struct {
    double least; /* the least speed that explains the messages, in bytes a second */
    uint64_t largest, largest_awaited; /* of their sizes */
} SpeedEstimate;

typedef struct {
    uint64_t count;
    Nanos time; /* the least */
} Quickest;

/* What some messages say. That of several sets of messages can be combined. */
typedef struct {
    SpeedEstimate links, hosts;
    Quickest messages;      /* of all that were received */
    Quickest small_sends;   /* of blocking sends of small messages */
    Quickest small_awaited; /* of small messages whose receiver was blocked */
    uint64_t awaited;
} SpeedTally;

/* A GroupCombiner. */
void speed_tally_add(void *tally, const void *other);

/* Zeroed, it is empty and ready. */
typedef struct {
    const Model *model;
    const TraceInfo *info;
    LeastSpeed *least; /* NULL if the link speed is known */
    bool lacks_waits, lacks_activities;
    SpeedTally tally;
} Estimator;

/* Starts on about `count` messages, which add to those of earlier snapshots of the trace.
 * `evidence` may be NULL. The model and `info` are in use until estimator_finish. */
bool estimator_begin(Estimator *estimator, const Model *model, const TraceInfo *info,
                     const Evidence *evidence, uint64_t count, Error *error);

/* Messages come in the order of their sends. */
bool estimator_add(Estimator *estimator, const Message *message, const MessageRecord *record,
                   const FlightBounds *bounds, Error *error);

/* Brings the tally up to date, as least_speed_take does. */
void estimator_settle(Estimator *estimator, Nanos time);

LinkSpeed estimator_finish(Estimator *estimator);
void estimator_free(Estimator *estimator);

#endif
