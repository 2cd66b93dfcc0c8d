/* When the bytes of messages with observed arrivals moved. Such a flight includes any wait for its
 * channels, so at an even rate the bytes could exceed the links' speed. Each segment of a trace is
 * worked on alone, so the result does not depend on how segments are shared out. */
#ifndef SEECUBE_FLIGHT_PACING_H
#define SEECUBE_FLIGHT_PACING_H

#include "flight/rate_curve.h"
#include "model/model.h"
#include "trace/segments.h"

typedef struct {
    const TraceShare *share;
    const Model *model;
    double bandwidth; /* of a channel of capacity 1, in bytes a second */
    Nanos (*start_of)(const void *context, const Message *message); /* its flight */
    const void *context;
} PacingInput;

typedef struct Pacing Pacing;

/* For the messages that are sent in the share. It involves no other member of the group. */
Pacing *pacing_new(const PacingInput *input, Error *error);
void pacing_free(Pacing *pacing);

/* The points last as long as the pacing. A message that is under way at the end of its segment has
 * at most MOST_RATE_CHANGES, and none with store and forward. */
RatePoints pacing_points(const Pacing *pacing, MessageId id);

/* If the arrivals contradict the link speed, the least one that could explain them. Else 0. */
double pacing_needed_bandwidth(const Pacing *pacing);

/* Lets go of resident pages, as scratch_release does. */
void pacing_release(const Pacing *pacing);

#endif
