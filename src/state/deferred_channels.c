#include "state/deferred_channels.h"

#include "base/memory.h"

#include <stdlib.h>

/* What a channel gains. Its arithmetic wraps. */
typedef struct {
    ChannelState state;
    Backlog backlog;
} ChannelGain;

struct DeferredChannels {
    const Network *network;
    RouteTree *messages, *bytes; /* in flight */
    ChannelGain *differences;    /* by position: its gain less that of the position before */
};

static uint64_t messages_on(const void *channels, ChannelId channel) {
    return ((const ChannelState *)channels)[channel].flights.level;
}

static uint64_t bytes_on(const void *channels, ChannelId channel) {
    return ((const ChannelState *)channels)[channel].bytes;
}

DeferredChannels *deferred_channels_new(const Network *network, const ChannelState *channels) {
    Error unused; /* the caller goes on hop by hop */
    DeferredChannels *self = memory_new(1, sizeof *self, &unused);
    if (!self)
        return NULL;
    *self = (DeferredChannels){
        network, route_tree_new(network, messages_on, channels, &unused),
        route_tree_new(network, bytes_on, channels, &unused),
        memory_new((size_t)network->channel_slots + 1, sizeof(ChannelGain), &unused)};
    if (self->messages && self->bytes && self->differences)
        return self;
    deferred_channels_free(self);
    return NULL;
}

void deferred_channels_free(DeferredChannels *self) {
    if (!self)
        return;
    route_tree_free(self->messages);
    route_tree_free(self->bytes);
    free(self->differences);
    free(self);
}

/* `sign` is 1, or UINT64_MAX to subtract. */
static inline void add_state(ChannelState *sum, const ChannelState *state, uint64_t sign) {
    sum->flights.level += sign * state->flights.level;
    sum->flights.base += sign * state->flights.base;
    sum->busy_base += sign * state->busy_base;
    sum->bytes += sign * state->bytes;
    sum->total_messages += sign * state->total_messages;
    sum->total_bytes += sign * state->total_bytes;
}

typedef struct {
    ChannelGain *differences;
    ChannelState gain;
} RunChange;

static void change_run(void *context, ChannelRun run) {
    const RunChange *change = context;
    add_state(&change->differences[run.first].state, &change->gain, 1);
    add_state(&change->differences[run.end].state, &change->gain, UINT64_MAX);
}

/* All channels of the runs get `gain`, and those that are idle now also `busy_base`. */
static void change_runs(DeferredChannels *self, const ChannelRun *runs, size_t count,
                        ChannelState gain, uint64_t busy_base) {
    RunChange all = {self->differences, gain}, idle = {self->differences, {.busy_base = busy_base}};
    for (size_t i = 0; i < count; i++) {
        change_run(&all, runs[i]);
        route_tree_visit_zeros(self->messages, runs[i], change_run, &idle);
    }
}

Volume deferred_channels_enter(DeferredChannels *self, Route route, uint64_t bytes, Nanos time) {
    ChannelRun runs[MOST_ROUTE_RUNS];
    size_t count = route_runs(route, runs);
    ChannelState gain = {.bytes = bytes, .total_messages = 1, .total_bytes = bytes};
    integral_raise(&gain.flights, time);
    change_runs(self, runs, count, gain, 0 - (uint64_t)time);
    return (Volume){route_tree_add(self->messages, runs, count, 1),
                    route_tree_add(self->bytes, runs, count, bytes)};
}

void deferred_channels_leave(DeferredChannels *self, Route route, uint64_t bytes, Nanos time) {
    ChannelRun runs[MOST_ROUTE_RUNS];
    size_t count = route_runs(route, runs);
    ChannelState gain = {.bytes = 0 - bytes};
    integral_lower(&gain.flights, time);
    route_tree_add(self->messages, runs, count, UINT64_MAX);
    route_tree_add(self->bytes, runs, count, 0 - bytes);
    change_runs(self, runs, count, gain, (uint64_t)time);
}

void deferred_channels_add_backlog(DeferredChannels *self, Route route, Backlog backlog) {
    ChannelRun runs[MOST_ROUTE_RUNS];
    for (size_t i = route_runs(route, runs); i-- > 0;) {
        backlog_add(&self->differences[runs[i].first].backlog, backlog);
        backlog_add(&self->differences[runs[i].end].backlog,
                    (Backlog){0 - backlog.rate, 0 - backlog.base});
    }
}

Volume deferred_channels_load(const DeferredChannels *self, ChannelId channel) {
    return (Volume){route_tree_get(self->messages, channel), route_tree_get(self->bytes, channel)};
}

void deferred_channels_apply(DeferredChannels *self, ChannelState *channels, Backlog *backlogs,
                             void (*visit)(void *context, ChannelId channel, bool entered),
                             void *context) {
    ChannelGain gain = {0};
    for (uint32_t position = 0; position < self->network->channel_slots; position++) {
        add_state(&gain.state, &self->differences[position].state, 1);
        backlog_add(&gain.backlog, self->differences[position].backlog);
        self->differences[position] = (ChannelGain){0};
        bool entered = gain.state.total_messages > 0, crossed = entered || gain.state.flights.level;
        if (!crossed && !(gain.backlog.rate | gain.backlog.base))
            continue;
        ChannelId channel = route_tree_channel_at(self->network, position);
        add_state(&channels[channel], &gain.state, 1);
        if (backlogs)
            backlog_add(&backlogs[channel], gain.backlog);
        if (crossed)
            visit(context, channel, entered);
    }
}
