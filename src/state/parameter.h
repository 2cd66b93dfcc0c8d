/* The table of parameters: everything that can be asked about a node, a channel or a pair. */
#ifndef SEECUBE_STATE_PARAMETER_H
#define SEECUBE_STATE_PARAMETER_H

#include "text/number.h"
#include "trace/names.h"

typedef enum { OBJECT_NODE, OBJECT_CHANNEL, OBJECT_PAIR } ObjectKind;

/* As a double, a value is: a category's code, or NAN for none; a count; bytes; nanoseconds; bytes
 * a second; 0 to 1. The codes are an Activity, a NameId, a tag and a dimension. */
typedef enum {
    TYPE_CATEGORY,
    TYPE_COUNT,
    TYPE_BYTES,
    TYPE_TIME,
    TYPE_RATE,
    TYPE_FRACTION,
    VALUE_TYPE_COUNT
} ValueType;

extern const char *const value_type_names[VALUE_TYPE_COUNT];

typedef enum {
    PARAM_NODE_ACTIVITY,
    PARAM_NODE_REGION,
    PARAM_NODE_QUEUE,
    PARAM_NODE_SENT,
    PARAM_NODE_RECEIVED,
    PARAM_NODE_QUEUE_BYTES,
    PARAM_NODE_SENT_BYTES,
    PARAM_NODE_RECEIVED_BYTES,
    PARAM_NODE_COMPUTE_TIME,
    PARAM_NODE_WAIT_TIME,
    PARAM_NODE_SEND_RATE,
    PARAM_NODE_BUSY,
    PARAM_NODE_WAITING,
    PARAM_CHANNEL_TAG,
    PARAM_CHANNEL_DIMENSION,
    PARAM_CHANNEL_MESSAGES,
    PARAM_CHANNEL_TOTAL_MESSAGES,
    PARAM_CHANNEL_LOAD,
    PARAM_CHANNEL_BYTES,
    PARAM_CHANNEL_TOTAL_BYTES,
    PARAM_CHANNEL_BUSY_TIME,
    PARAM_CHANNEL_FLIGHT_TIME,
    PARAM_CHANNEL_RATE,
    PARAM_CHANNEL_BUSY,
    PARAM_CHANNEL_UTILIZATION,
    PARAM_PAIR_TOTAL_MESSAGES,
    PARAM_PAIR_TOTAL_BYTES,
    PARAM_PAIR_RATE,
    PARAMETER_COUNT
} ParameterId;

typedef struct {
    ParameterId id;
    const char *name;    /* "channel.load" */
    const char *meaning; /* a few words for legends and help: "mean messages in flight" */
    ObjectKind object;
    ValueType type;
    bool windowed; /* taken over the window, and so not a whole number */
} Parameter;

const Parameter *parameter_get(ParameterId id);

/* Whether it tells of the bytes that a channel carried, which move all through their flights. */
static inline bool parameter_follows_bytes(ParameterId id) {
    return id == PARAM_CHANNEL_RATE || id == PARAM_CHANNEL_UTILIZATION;
}

/* By its full name, in any letter case. A miss is a usage error that lists the names. */
const Parameter *parameter_find(Span name, Error *error);

/* The same, among one kind of object's parameters, where "load" will do for "channel.load". */
const Parameter *parameter_find_for(ObjectKind object, Span name, Error *error);

/* A value that is not a category, for people, with its unit: "1.25 MiB/s", "37%". */
ShortText value_brief(ValueType type, double value);

/* Any value for people. The result is in `buffer`, in `names` or static; "" for no category. */
const char *parameter_value_text(const Parameter *parameter, double value, const Names *names,
                                 ShortText *buffer);

#endif
