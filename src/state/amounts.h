/* How each parameter follows from the state. Its amount is a whole number of things, bytes or
 * nanoseconds; for a windowed parameter it is the total whose growth is measured. An amount must be
 * 0 for an object that nothing has happened to. Between two changes of the object it must be
 * constant or, for a time or a windowed parameter, grow at a constant rate. */
#ifndef SEECUBE_STATE_AMOUNTS_H
#define SEECUBE_STATE_AMOUNTS_H

#include "state/cursor.h"
#include "state/parameter.h"

static inline uint64_t amount_queued_messages(const Cursor *cursor, NodeId node) {
    return cursor->nodes[node].addressed.messages - cursor->nodes[node].received.messages;
}

static inline uint64_t amount_queued_bytes(const Cursor *cursor, NodeId node) {
    return cursor->nodes[node].addressed.bytes - cursor->nodes[node].received.bytes;
}

static inline uint64_t amount_sent_messages(const Cursor *cursor, NodeId node) {
    return cursor->nodes[node].sent.messages;
}

static inline uint64_t amount_sent_bytes(const Cursor *cursor, NodeId node) {
    return cursor->nodes[node].sent.bytes;
}

static inline uint64_t amount_received_messages(const Cursor *cursor, NodeId node) {
    return cursor->nodes[node].received.messages;
}

static inline uint64_t amount_received_bytes(const Cursor *cursor, NodeId node) {
    return cursor->nodes[node].received.bytes;
}

static inline uint64_t amount_compute_time(const Cursor *cursor, NodeId node) {
    return integral_at(cursor->nodes[node].computing, cursor_node_time(cursor, cursor->time));
}

static inline uint64_t amount_wait_time(const Cursor *cursor, NodeId node) {
    return integral_at(cursor->nodes[node].waiting, cursor_node_time(cursor, cursor->time));
}

static inline uint64_t amount_messages_on(const Cursor *cursor, ChannelId channel) {
    return cursor->channels[channel].flights.level;
}

static inline uint64_t amount_bytes_on(const Cursor *cursor, ChannelId channel) {
    return cursor->channels[channel].bytes;
}

static inline uint64_t amount_messages_entered(const Cursor *cursor, ChannelId channel) {
    return cursor->channels[channel].total_messages;
}

static inline uint64_t amount_bytes_entered(const Cursor *cursor, ChannelId channel) {
    return cursor->channels[channel].total_bytes;
}

static inline uint64_t amount_busy_time(const Cursor *cursor, ChannelId channel) {
    return cursor->channels[channel].busy_base +
           (cursor->channels[channel].flights.level ? (uint64_t)cursor->time : 0);
}

static inline uint64_t amount_flight_time_on(const Cursor *cursor, ChannelId channel) {
    return integral_at(cursor->channels[channel].flights, cursor->time);
}

static inline uint64_t amount_pair_messages(const Pair *pair) {
    return pair->total_messages;
}

static inline uint64_t amount_pair_bytes(const Pair *pair) {
    return pair->total_bytes;
}

#define amount_none(cursor, object) 0

/* The amount of a node or channel parameter at the cursor's time. */
INLINED uint64_t cursor_amount(const Cursor *cursor, ParameterId parameter, uint32_t object) {
#define CASE(id, name, type, period, amount)                                                       \
    case id:                                                                                       \
        return amount(cursor, object);
    switch (parameter) {
        NODE_PARAMETERS(CASE)    /* NOLINT(bugprone-branch-clone) */
        CHANNEL_PARAMETERS(CASE) /* NOLINT(bugprone-branch-clone) */
    default:
        return 0;
    }
#undef CASE
}

INLINED uint64_t pair_amount(const Pair *pair, ParameterId parameter) {
#define CASE(id, name, type, period, amount) parameter == (id) ? amount(pair):
    return PAIR_PARAMETERS(CASE) 0;
#undef CASE
}

/* Of pairs, only the bytes are kept for the start of the window, so the rate is the only windowed
 * parameter. */
INLINED double pair_real(const Pair *pair, ParameterId parameter) {
    return parameter == PARAM_PAIR_RATE ? pair->rate : (double)pair_amount(pair, parameter);
}

/* What an amount is divided by, apart from the window: for a node's time, its number of ranks. */
static inline uint32_t cursor_rank_divisor(const Cursor *cursor, const Parameter *parameter,
                                           uint32_t object) {
    const Placement *placement = &cursor->model->placement;
    if (placement->identity || parameter->object != OBJECT_NODE ||
        (parameter->type != TYPE_TIME && parameter->type != TYPE_FRACTION) ||
        object == placement->network->node_count)
        return 1;
    return GREATER(placement->first_rank[object + 1] - placement->first_rank[object], 1);
}

/* The value of an amount, which for a windowed parameter is its growth over the window. */
static inline double cursor_value(const Cursor *cursor, const Parameter *parameter, uint32_t object,
                                  uint64_t amount, Nanos window) {
    double value = (double)amount * (parameter->type == TYPE_RATE ? (double)NANOS_PER_SECOND : 1);
    return value / (cursor_rank_divisor(cursor, parameter, object) *
                    (parameter->windowed ? (double)window : 1));
}

/* The value of channel.rate or channel.utilization, given the bytes carried in the window. */
static inline double carried_value(const Cursor *cursor, ParameterId parameter, ChannelId channel,
                                   double bytes, Nanos window, double bandwidth) {
    double rate = bytes * NANOS_PER_SECOND / (double)window;
    return parameter == PARAM_CHANNEL_UTILIZATION
               ? rate / (bandwidth * network_capacity(cursor->model->placement.network, channel))
               : rate;
}

#endif
