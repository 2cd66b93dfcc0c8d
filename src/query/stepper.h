/* A stepper goes through the state one moment after another, and says which nodes, channels or
 * pairs each moment changes. Between two changes of an object, each of its parameters is constant
 * or linear in time, so nothing need be sampled. It belongs to one thread. */
#ifndef SEECUBE_QUERY_STEPPER_H
#define SEECUBE_QUERY_STEPPER_H

#include "query/target.h"

typedef struct Stepper Stepper;

/* With a `window` of 0, windowed parameters may not be asked for. The index must outlive it. */
Stepper *stepper_new(const Index *index, ObjectKind kind, Nanos window, Error *error);
void stepper_free(Stepper *stepper);

/* Applies every change at or before `time`. */
bool stepper_seek(Stepper *stepper, Nanos time, Error *error);

/* When the next change happens or leaves the window; NANOS_NEVER if none does. */
bool stepper_next_time(Stepper *stepper, Nanos *time, Error *error);

/* An object is a NodeId, a ChannelId, or the stepper's own number for a pair, counted from 0. */
typedef bool (*ObjectVisitor)(void *context, uint32_t object, Error *error);

/* Applies the changes at `time`, which is at most stepper_next_time. `visit` sees each object
 * before its first change, and may see others too. */
bool stepper_advance(Stepper *stepper, Nanos time, ObjectVisitor visit, void *context,
                     Error *error);

/* Visits the nodes or channels that anything has happened to. */
bool stepper_visit_used(const Stepper *stepper, ObjectVisitor visit, void *context, Error *error);

Target stepper_target(const Stepper *stepper, uint32_t object);

/* An exact value, as amount / (ranks * window). The amount is a category's code, a count, bytes or
 * nanoseconds. */
typedef struct {
    uint64_t amount;
    uint64_t ranks, window; /* each is 1 where it does not apply */
    int64_t slope;          /* what the amount gains in each nanosecond */
    Nanos until;            /* the slope holds up to this time, or the object's next change */
} ExactValue;

/* At any time from the object's last change to its next. Not for a channel's categories, nor for
 * a parameter that follows bytes. */
ExactValue stepper_read(Stepper *stepper, const Parameter *parameter, uint32_t object, Nanos time);

/* A value, and what it gains in each nanosecond up to the channel's next change. */
typedef struct {
    double value, slope;
} Trend;

/* Reads a parameter that follows bytes. Call stepper_follow_bytes once beforehand. */
bool stepper_follow_bytes(Stepper *stepper, Error *error);
Trend stepper_read_carried(Stepper *stepper, ParameterId parameter, ChannelId channel, Nanos time);

#endif
