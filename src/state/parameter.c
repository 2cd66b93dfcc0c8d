#include "state/parameter.h"

#include "base/minmax.h"
#include "trace/event.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *const value_type_names[VALUE_TYPE_COUNT] = {"category", "count", "bytes",
                                                        "time",     "rate",  "fraction"};

#define ROW(id, ...) [id] = {id, __VA_ARGS__}

static const Parameter parameters[PARAMETER_COUNT] = {
    ROW(PARAM_NODE_ACTIVITY, "node.activity", "what the node is doing", OBJECT_NODE, TYPE_CATEGORY),
    ROW(PARAM_NODE_REGION, "node.region", "innermost open region", OBJECT_NODE, TYPE_CATEGORY),
    ROW(PARAM_NODE_QUEUE, "node.queue", "messages not yet received", OBJECT_NODE, TYPE_COUNT),
    ROW(PARAM_NODE_SENT, "node.sent", "messages sent so far", OBJECT_NODE, TYPE_COUNT),
    ROW(PARAM_NODE_RECEIVED, "node.received", "messages received so far", OBJECT_NODE, TYPE_COUNT),
    ROW(PARAM_NODE_QUEUE_BYTES, "node.queue_bytes", "bytes not yet received", OBJECT_NODE,
        TYPE_BYTES),
    ROW(PARAM_NODE_SENT_BYTES, "node.sent_bytes", "bytes sent so far", OBJECT_NODE, TYPE_BYTES),
    ROW(PARAM_NODE_RECEIVED_BYTES, "node.received_bytes", "bytes received so far", OBJECT_NODE,
        TYPE_BYTES),
    ROW(PARAM_NODE_COMPUTE_TIME, "node.compute_time", "time spent computing", OBJECT_NODE,
        TYPE_TIME),
    ROW(PARAM_NODE_WAIT_TIME, "node.wait_time", "time spent waiting", OBJECT_NODE, TYPE_TIME),
    ROW(PARAM_NODE_SEND_RATE, "node.send_rate", "bytes sent a second", OBJECT_NODE, TYPE_RATE,
        true),
    ROW(PARAM_NODE_BUSY, "node.busy", "share of time computing", OBJECT_NODE, TYPE_FRACTION, true),
    ROW(PARAM_NODE_WAITING, "node.waiting", "share of time waiting", OBJECT_NODE, TYPE_FRACTION,
        true),
    ROW(PARAM_CHANNEL_TAG, "channel.tag", "tag of the newest message", OBJECT_CHANNEL,
        TYPE_CATEGORY),
    ROW(PARAM_CHANNEL_DIMENSION, "channel.dimension", "dimension of the link", OBJECT_CHANNEL,
        TYPE_CATEGORY),
    ROW(PARAM_CHANNEL_MESSAGES, "channel.messages", "messages in flight", OBJECT_CHANNEL,
        TYPE_COUNT),
    ROW(PARAM_CHANNEL_TOTAL_MESSAGES, "channel.total_messages", "messages carried so far",
        OBJECT_CHANNEL, TYPE_COUNT),
    ROW(PARAM_CHANNEL_LOAD, "channel.load", "mean messages in flight", OBJECT_CHANNEL, TYPE_COUNT,
        true),
    ROW(PARAM_CHANNEL_BYTES, "channel.bytes", "bytes in flight", OBJECT_CHANNEL, TYPE_BYTES),
    ROW(PARAM_CHANNEL_TOTAL_BYTES, "channel.total_bytes", "bytes carried so far", OBJECT_CHANNEL,
        TYPE_BYTES),
    ROW(PARAM_CHANNEL_BUSY_TIME, "channel.busy_time", "time in use so far", OBJECT_CHANNEL,
        TYPE_TIME),
    ROW(PARAM_CHANNEL_FLIGHT_TIME, "channel.flight_time", "sum of messages' time here",
        OBJECT_CHANNEL, TYPE_TIME),
    ROW(PARAM_CHANNEL_RATE, "channel.rate", "bytes carried a second", OBJECT_CHANNEL, TYPE_RATE,
        true),
    ROW(PARAM_CHANNEL_BUSY, "channel.busy", "share of time in use", OBJECT_CHANNEL, TYPE_FRACTION,
        true),
    ROW(PARAM_CHANNEL_UTILIZATION, "channel.utilization", "share of the link's speed in use",
        OBJECT_CHANNEL, TYPE_FRACTION, true),
    ROW(PARAM_PAIR_TOTAL_MESSAGES, "pair.total_messages", "messages sent so far", OBJECT_PAIR,
        TYPE_COUNT),
    ROW(PARAM_PAIR_TOTAL_BYTES, "pair.total_bytes", "bytes sent so far", OBJECT_PAIR, TYPE_BYTES),
    ROW(PARAM_PAIR_RATE, "pair.rate", "bytes sent a second", OBJECT_PAIR, TYPE_RATE, true),
};

const Parameter *parameter_get(ParameterId id) {
    return &parameters[id];
}

const Parameter *parameter_find(Span name, Error *error) {
    const char *names[PARAMETER_COUNT];
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        names[i] = parameters[i].name;
    size_t chosen;
    if (!span_choose(name, names, PARAMETER_COUNT, "parameter", &chosen, error))
        return NULL;
    return &parameters[chosen];
}

const Parameter *parameter_find_for(ObjectKind object, Span name, Error *error) {
    static const char *const kinds[] = {"node parameter", "channel parameter", "pair parameter"};
    const Parameter *candidates[PARAMETER_COUNT];
    const char *names[PARAMETER_COUNT];
    size_t count = 0, chosen;
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        if (parameters[i].object != object)
            continue;
        if (span_is(name, strchr(parameters[i].name, '.') + 1))
            return &parameters[i];
        candidates[count] = &parameters[i];
        names[count++] = parameters[i].name;
    }
    if (!span_choose(name, names, count, kinds[object], &chosen, error))
        return NULL;
    return candidates[chosen];
}

static ShortText with_suffix(ShortText text, const char *suffix) {
    text_append(text.text, sizeof text.text, "%s", suffix);
    return text;
}

ShortText value_brief(ValueType type, double value) {
    const double longest = (double)NANOS_LIMIT;
    if (isnan(value))
        return (ShortText){""};
    switch (type) {
    case TYPE_BYTES:
        return number_bytes(value);
    case TYPE_TIME:
        return nanos_brief(llround(CLAMPED(value, -longest, longest)));
    case TYPE_RATE:
        return with_suffix(number_bytes(value), "/s");
    case TYPE_FRACTION:
        return with_suffix(number_brief(value * 100), "%");
    default:
        return number_brief(value);
    }
}

const char *parameter_value_text(const Parameter *parameter, double value, const Names *names,
                                 ShortText *buffer) {
    if (isnan(value))
        return "";
    if (parameter->id == PARAM_NODE_ACTIVITY)
        return value >= 0 && value < ACTIVITY_COUNT ? activity_names[(int)value] : "";
    if (parameter->id == PARAM_NODE_REGION)
        return names && value >= 0 && value <= UINT32_MAX ? names_text(names, (NameId)value) : "";
    if (parameter->type == TYPE_CATEGORY)
        snprintf(buffer->text, sizeof buffer->text, "%.0f", value);
    else if (parameter->type == TYPE_COUNT && !parameter->windowed && value >= 0 && value < 1e18)
        *buffer = number_grouped((uint64_t)value);
    else
        *buffer = value_brief(parameter->type, value);
    return buffer->text;
}
