/* The table of parameters: everything that can be asked about a node, a channel or a pair. */
#ifndef SEECUBE_STATE_PARAMETER_H
#define SEECUBE_STATE_PARAMETER_H

#include "text/number.h"
#include "trace/names.h"

typedef enum { OBJECT_NODE, OBJECT_CHANNEL, OBJECT_PAIR } ObjectKind;

/* The unit of a value, in this order: a category's code, or NAN for none; a count; bytes;
 * nanoseconds; bytes a second; a share from 0 to 1. A code is an Activity, a NameId, a tag or a
 * dimension. */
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

/* Which time a value describes. */
typedef enum {
    PERIOD_CURRENT, /* this moment; for a channel it must be 0 while nothing is in flight there */
    PERIOD_CUMULATIVE, /* the run so far */
    PERIOD_WINDOWED,   /* the growth of a total during the window, divided by the window's length */
} Period;

/* A row is the id, the name, the type, the period, and a function of state/amounts.h. Rows with
 * amount_none have code of their own in query/values.c and index/build/change_counts.c. Each also
 * needs a row in state/parameter_words.c. */
#define NODE_PARAMETERS(ROW)                                                                       \
    ROW(PARAM_NODE_ACTIVITY, "node.activity", TYPE_CATEGORY, PERIOD_CURRENT, amount_none)          \
    ROW(PARAM_NODE_REGION, "node.region", TYPE_CATEGORY, PERIOD_CURRENT, amount_none)              \
    ROW(PARAM_NODE_QUEUE, "node.queue", TYPE_COUNT, PERIOD_CURRENT, amount_queued_messages)        \
    ROW(PARAM_NODE_SENT, "node.sent", TYPE_COUNT, PERIOD_CUMULATIVE, amount_sent_messages)         \
    ROW(PARAM_NODE_RECEIVED, "node.received", TYPE_COUNT, PERIOD_CUMULATIVE,                       \
        amount_received_messages)                                                                  \
    ROW(PARAM_NODE_QUEUE_BYTES, "node.queue_bytes", TYPE_BYTES, PERIOD_CURRENT,                    \
        amount_queued_bytes)                                                                       \
    ROW(PARAM_NODE_SENT_BYTES, "node.sent_bytes", TYPE_BYTES, PERIOD_CUMULATIVE,                   \
        amount_sent_bytes)                                                                         \
    ROW(PARAM_NODE_RECEIVED_BYTES, "node.received_bytes", TYPE_BYTES, PERIOD_CUMULATIVE,           \
        amount_received_bytes)                                                                     \
    ROW(PARAM_NODE_COMPUTE_TIME, "node.compute_time", TYPE_TIME, PERIOD_CUMULATIVE,                \
        amount_compute_time)                                                                       \
    ROW(PARAM_NODE_WAIT_TIME, "node.wait_time", TYPE_TIME, PERIOD_CUMULATIVE, amount_wait_time)    \
    ROW(PARAM_NODE_SEND_RATE, "node.send_rate", TYPE_RATE, PERIOD_WINDOWED, amount_sent_bytes)     \
    ROW(PARAM_NODE_BUSY, "node.busy", TYPE_FRACTION, PERIOD_WINDOWED, amount_compute_time)         \
    ROW(PARAM_NODE_WAITING, "node.waiting", TYPE_FRACTION, PERIOD_WINDOWED, amount_wait_time)

#define CHANNEL_PARAMETERS(ROW)                                                                    \
    ROW(PARAM_CHANNEL_TAG, "channel.tag", TYPE_CATEGORY, PERIOD_CURRENT, amount_none)              \
    ROW(PARAM_CHANNEL_DIMENSION, "channel.dimension", TYPE_CATEGORY, PERIOD_CURRENT, amount_none)  \
    ROW(PARAM_CHANNEL_MESSAGES, "channel.messages", TYPE_COUNT, PERIOD_CURRENT,                    \
        amount_messages_on)                                                                        \
    ROW(PARAM_CHANNEL_TOTAL_MESSAGES, "channel.total_messages", TYPE_COUNT, PERIOD_CUMULATIVE,     \
        amount_messages_entered)                                                                   \
    ROW(PARAM_CHANNEL_LOAD, "channel.load", TYPE_COUNT, PERIOD_WINDOWED, amount_flight_time_on)    \
    ROW(PARAM_CHANNEL_BYTES, "channel.bytes", TYPE_BYTES, PERIOD_CURRENT, amount_bytes_on)         \
    ROW(PARAM_CHANNEL_TOTAL_BYTES, "channel.total_bytes", TYPE_BYTES, PERIOD_CUMULATIVE,           \
        amount_bytes_entered)                                                                      \
    ROW(PARAM_CHANNEL_BUSY_TIME, "channel.busy_time", TYPE_TIME, PERIOD_CUMULATIVE,                \
        amount_busy_time)                                                                          \
    ROW(PARAM_CHANNEL_FLIGHT_TIME, "channel.flight_time", TYPE_TIME, PERIOD_CUMULATIVE,            \
        amount_flight_time_on)                                                                     \
    ROW(PARAM_CHANNEL_RATE, "channel.rate", TYPE_RATE, PERIOD_WINDOWED, amount_none)               \
    ROW(PARAM_CHANNEL_BUSY, "channel.busy", TYPE_FRACTION, PERIOD_WINDOWED, amount_busy_time)      \
    ROW(PARAM_CHANNEL_UTILIZATION, "channel.utilization", TYPE_FRACTION, PERIOD_WINDOWED,          \
        amount_none)

#define PAIR_PARAMETERS(ROW)                                                                       \
    ROW(PARAM_PAIR_TOTAL_MESSAGES, "pair.total_messages", TYPE_COUNT, PERIOD_CUMULATIVE,           \
        amount_pair_messages)                                                                      \
    ROW(PARAM_PAIR_TOTAL_BYTES, "pair.total_bytes", TYPE_BYTES, PERIOD_CUMULATIVE,                 \
        amount_pair_bytes)                                                                         \
    ROW(PARAM_PAIR_RATE, "pair.rate", TYPE_RATE, PERIOD_WINDOWED, amount_pair_bytes)

/* clang-format off */
#define PARAMETERS(ROW) NODE_PARAMETERS(ROW) CHANNEL_PARAMETERS(ROW) PAIR_PARAMETERS(ROW)
#define PARAMETER_ID(id, ...) id,
#define PARAMETER_PLUS_ONE(...) +1 /* NOLINT(bugprone-macro-parentheses) */
typedef enum { PARAMETERS(PARAMETER_ID) PARAMETER_COUNT } ParameterId;
enum { FIRST_CHANNEL_PARAMETER = NODE_PARAMETERS(PARAMETER_PLUS_ONE) };
enum { FIRST_PAIR_PARAMETER = FIRST_CHANNEL_PARAMETER CHANNEL_PARAMETERS(PARAMETER_PLUS_ONE) };

/* PARAMETERS(PARAMETER_ROW) fills an array of Parameter. The object follows from the id. */
#define PARAMETER_ROW(id, name, type, period, amount) \
    {id, name, \
     ((int)(id) >= FIRST_CHANNEL_PARAMETER) + ((int)(id) >= FIRST_PAIR_PARAMETER), \
     type, period, (period) == PERIOD_WINDOWED},
/* clang-format on */

typedef struct {
    ParameterId id;
    const char *name; /* "channel.load" */
    ObjectKind object;
    ValueType type;
    Period period;
    bool windowed; /* its period is the window, so it need not be a whole number */
} Parameter;

const Parameter *parameter_get(ParameterId id);

/* Whether it measures the bytes that cross a channel, which move all through their flights. */
static inline bool parameter_follows_bytes(ParameterId id) {
    return id == PARAM_CHANNEL_RATE || id == PARAM_CHANNEL_UTILIZATION;
}

/* By its full name, in any letter case. A miss is a usage error that lists the names. */
const Parameter *parameter_find(Span name, Error *error);

/* The same, among one kind of object's parameters, where "load" will do for "channel.load". */
const Parameter *parameter_find_for(ObjectKind object, Span name, Error *error);

/* Formats a value that is not a category, with its unit: "1.25 MiB/s", "37%". */
ShortText value_brief(ValueType type, double value);

/* Formats any value. The result is in `buffer`, in `names` or static; "" for no category. */
const char *parameter_value_text(const Parameter *parameter, double value, const Names *names,
                                 ShortText *buffer);

#endif
