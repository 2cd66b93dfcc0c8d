#include "state/cursor.h"

#include "state/deferred_channels.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HOPS_PREFETCHED = 32 };

bool cursor_init(Cursor *cursor, const TraceInfo *info, const Model *model, Error *error) {
    const Network *network = model->placement.network;
    size_t ranks = (size_t)model->placement.rank_count + 1, nodes = (size_t)network->node_count + 1;
    uint64_t uses = info->message_count + (model->model_collectives ? info->collective_count : 0);
    *cursor = (Cursor){
        .model = model,
        .queues = !(info->flags & TRACE_NO_RECEIVES),
        .expected_uses = uses,
        .timed = {model->range.from,
                  model->range.to < info->duration ? model->range.to : NANOS_LIMIT},
        .most_slots = UINT32_MAX,
        .activities = memory_new(ranks, sizeof(uint8_t), error),
        .regions = memory_new(ranks, sizeof(RankRegion), error),
        .nodes = pages_new(nodes, sizeof(NodeState), uses, error),
        .channels = pages_new(network->channel_slots, sizeof(ChannelState), uses, error),
    };
    return cursor->activities && cursor->regions && cursor->nodes && cursor->channels &&
           bitset_init(&cursor->used_nodes, nodes, error) &&
           bitset_init(&cursor->used_channels, network->channel_slots, error) &&
           bitset_init(&cursor->changed_channels, network->channel_slots, error);
}

void cursor_free(Cursor *cursor) {
    free(cursor->activities);
    free(cursor->regions);
    free(cursor->nodes);
    free(cursor->channels);
    free(cursor->backlogs);
    deferred_channels_free(cursor->deferred);
    free(cursor->flights);
    free(cursor->used_nodes.words);
    free(cursor->used_channels.words);
    free(cursor->changed_channels.words);
    free(cursor->active_slots.words);
}

void cursor_reset(Cursor *cursor) {
    size_t ranks = (size_t)cursor->model->placement.rank_count + 1;
    memset(cursor->activities, 0, ranks * sizeof *cursor->activities);
    memset(cursor->regions, 0, ranks * sizeof *cursor->regions);
    uint32_t i;
    for (BitsetIterator walk = {&cursor->used_nodes}; bitset_next(&walk, &i);) {
        cursor->nodes[i] = (NodeState){0};
        bitset_remove(&cursor->used_nodes, i);
    }
    for (BitsetIterator walk = {&cursor->used_channels}; bitset_next(&walk, &i);) {
        if (cursor->backlogs && cursor->channels[i].flights.level > 0)
            cursor->backlogs[i] = (Backlog){0};
        cursor->channels[i] = (ChannelState){0};
        bitset_remove(&cursor->used_channels, i);
        bitset_remove(&cursor->changed_channels, i);
    }
    for (BitsetIterator walk = {&cursor->active_slots}; bitset_next(&walk, &i);)
        bitset_remove(&cursor->active_slots, i);
    cursor->flights_started = 0;
    cursor->tally = (MessageTally){0};
}

static bool grow_slots(Cursor *cursor, uint32_t slot, Error *error) {
    size_t old_words = cursor->active_slots.word_count, capacity = old_words * 64;
    Bitset slots;
    if (!bitset_init(&slots, (size_t)slot + slot / 2, error))
        return false;
    if (!ARRAY_RESERVE(cursor->flights, capacity, slots.word_count * 64, error)) {
        free(slots.words);
        return false;
    }
    for (size_t i = 0; i < old_words; i++)
        slots.words[i] = cursor->active_slots.words[i];
    free(cursor->active_slots.words);
    cursor->active_slots = slots;
    return true;
}

Applied cursor_take_slot(Cursor *cursor, uint32_t slot, Error *error) {
    if (slot >= cursor->most_slots || bitset_has(&cursor->active_slots, slot))
        return APPLY_IMPOSSIBLE;
    if (slot / 64 >= cursor->active_slots.word_count && !grow_slots(cursor, slot, error))
        return APPLY_FAILED;
    bitset_add(&cursor->active_slots, slot);
    return APPLIED;
}

VertexId cursor_next_vertex(const Cursor *cursor, const ActiveMessage *flight) {
    Route route = cursor_route_left(cursor, flight);
    ChannelId channel;
    route_next(&route, &channel);
    return route.at;
}

/* Adds a flight's share to the backlogs of the channels that it is on, or takes it away. */
static inline void shift_backlogs(Cursor *cursor, const ActiveMessage *flight, bool adds) {
    if (!cursor->backlogs)
        return;
    Backlog own = backlog_of_leg(flight->leg, flight->leg_end, flight->later_bytes);
    own = adds ? own : (Backlog){0 - own.rate, 0 - own.base};
    if (UNLIKELY(cursor->deferred != NULL)) {
        deferred_channels_add_backlog(cursor->deferred, cursor_occupied(cursor, flight), own);
        return;
    }
    ChannelId id;
    for (Route route = cursor_occupied(cursor, flight); route_next(&route, &id);)
        backlog_add(&cursor->backlogs[id], own);
}

void cursor_restore_backlog(Cursor *cursor, const ActiveMessage *flight) {
    if (flight->phase == PHASE_IN_FLIGHT)
        shift_backlogs(cursor, flight, true);
}

bool cursor_follow_bytes(Cursor *cursor, Error *error) {
    if (cursor->backlogs)
        return true;
    cursor->backlogs = pages_new(cursor->model->placement.network->channel_slots, sizeof(Backlog),
                                 cursor->expected_uses, error);
    uint32_t slot;
    for (BitsetIterator walk = {&cursor->active_slots};
         cursor->backlogs && bitset_next(&walk, &slot);)
        cursor_restore_backlog(cursor, &cursor->flights[slot]);
    return cursor->backlogs != NULL;
}

bool cursor_copy(Cursor *copy, const Cursor *cursor, Error *error) {
    size_t ranks = (size_t)cursor->model->placement.rank_count + 1;
    cursor_reset(copy);
    memcpy(copy->activities, cursor->activities, ranks * sizeof *cursor->activities);
    memcpy(copy->regions, cursor->regions, ranks * sizeof *cursor->regions);
    bitset_copy(&copy->used_nodes, &cursor->used_nodes);
    bitset_copy(&copy->used_channels, &cursor->used_channels);
    bitset_copy(&copy->changed_channels, &cursor->used_channels);
    copy->flights_started = cursor->flights_started;
    copy->tally = cursor->tally;
    uint32_t i;
    for (BitsetIterator walk = {&cursor->used_nodes}; bitset_next(&walk, &i);)
        copy->nodes[i] = cursor->nodes[i];
    for (BitsetIterator walk = {&cursor->used_channels}; bitset_next(&walk, &i);)
        copy->channels[i] = cursor->channels[i];
    for (BitsetIterator walk = {&cursor->active_slots}; bitset_next(&walk, &i);) {
        if (cursor_take_slot(copy, i, error) != APPLIED)
            return false;
        copy->flights[i] = cursor->flights[i];
        cursor_restore_backlog(copy, &copy->flights[i]);
    }
    return true;
}

static inline void prefetch_ends(const Cursor *cursor, const Departure *departure) {
    PREFETCH_ITEM(&cursor->nodes[cursor_node(cursor, departure->source)]);
    PREFETCH_ITEM(&cursor->nodes[cursor_node(cursor, departure->destination)]);
    ChannelId id;
    Route route = cursor_route(cursor, departure);
    for (int hop = 0; hop < MOST_HOPS_PREFETCHED && route_next(&route, &id); hop++) {
        PREFETCH_ITEM(&cursor->channels[id]);
        if (cursor->backlogs)
            PREFETCH_ITEM(&cursor->backlogs[id]);
    }
}

void cursor_prefetch(const Cursor *cursor, const Change *changes, size_t count) {
    if (cursor_is_cached(cursor))
        return;
    for (const Change *change = changes; change < changes + count; change++) {
        if (change->kind == CHANGE_ACTIVITY)
            PREFETCH_ITEM(&cursor->nodes[cursor_node(cursor, change->subject)]);
        else if (change->subject / 64 < cursor->active_slots.word_count)
            PREFETCH_ITEM(&cursor->flights[change->subject]);
    }
    for (const Change *change = changes; change < changes + count; change++) {
        if (change->kind == CHANGE_SEND)
            prefetch_ends(cursor, &change->departure);
        else if (change->kind > CHANGE_SEND && bitset_has(&cursor->active_slots, change->subject))
            prefetch_ends(cursor, &cursor->flights[change->subject].departure);
    }
}

NOT_INLINED void note_long_route(Cursor *cursor, uint64_t hops) {
    const Network *network = cursor->model->placement.network;
    cursor->long_hops += hops;
    if (!cursor->may_defer || cursor->long_hops <= network->channel_slots ||
        !network_suits_route_tree(network))
        return;
    cursor->deferred = deferred_channels_new(network, cursor->channels);
    if (!cursor->deferred)
        cursor->long_hops = 0;
}

/* Returns the route's hops. */
NOT_INLINED uint32_t defer_crossing(Cursor *cursor, const ActiveMessage *flight, bool enters,
                                    Nanos time) {
    Route route = cursor_occupied(cursor, flight);
    uint32_t hops = network_hops(route.network, route.at, route.to);
    cursor->long_hops += hops >= LONG_ROUTE_HOPS ? hops : 0;
    if (!enters) {
        deferred_channels_leave(cursor->deferred, route, flight->departure.bytes, time);
        return hops;
    }
    Volume most = deferred_channels_enter(cursor->deferred, route, flight->departure.bytes, time);
    cursor->peak = (Volume){GREATER(cursor->peak.messages, most.messages),
                            GREATER(cursor->peak.bytes, most.bytes)};
    return hops;
}

typedef struct {
    Cursor *cursor;
    void (*visit)(void *context, ChannelId channel);
    void *context;
} Settlement;

static void note_settled(void *context, ChannelId channel, bool entered) {
    const Settlement *settlement = context;
    if (entered) {
        bitset_add(&settlement->cursor->used_channels, channel);
        bitset_add(&settlement->cursor->changed_channels, channel);
    }
    if (settlement->visit)
        settlement->visit(settlement->context, channel);
}

void cursor_settle(Cursor *cursor, void (*visit)(void *context, ChannelId channel), void *context) {
    bool pays = cursor->long_hops > cursor->model->placement.network->channel_slots;
    cursor->long_hops = 0;
    if (!cursor->deferred)
        return;
    deferred_channels_apply(cursor->deferred, cursor->channels, cursor->backlogs, note_settled,
                            &(Settlement){cursor, visit, context});
    if (cursor->may_defer && pays)
        return;
    deferred_channels_free(cursor->deferred);
    cursor->deferred = NULL;
}

Volume cursor_channel_load(const Cursor *cursor, ChannelId channel) {
    const ChannelState *state = &cursor->channels[channel];
    return cursor->deferred ? deferred_channels_load(cursor->deferred, channel)
                            : (Volume){state->flights.level, state->bytes};
}

INLINED void enter_channels(Cursor *cursor, const ActiveMessage *flight, Nanos time) {
    if (UNLIKELY(cursor->deferred != NULL)) {
        cursor->hops_walked += defer_crossing(cursor, flight, true, time);
        return;
    }
    uint64_t bytes = flight->departure.bytes, hops = 0;
    Volume peak = cursor->peak;
    ChannelId id;
    for (Route route = cursor_occupied(cursor, flight); route_next(&route, &id); hops++) {
        ChannelState *channel = &cursor->channels[id];
        channel->busy_base -= (channel->flights.level == 0) * (uint64_t)time;
        integral_raise(&channel->flights, time);
        channel->bytes += bytes;
        channel->total_bytes += bytes;
        channel->total_messages++;
        peak.messages = GREATER(peak.messages, channel->flights.level);
        peak.bytes = GREATER(peak.bytes, channel->bytes);
        bitset_add(&cursor->used_channels, id);
        bitset_add(&cursor->changed_channels, id);
    }
    cursor->peak = peak;
    cursor->hops_walked += hops;
    if (UNLIKELY(hops >= LONG_ROUTE_HOPS))
        note_long_route(cursor, hops);
}

/* Returns the vertex at which the channels end. They have counted as changed since it entered. */
static VertexId leave_channels(Cursor *cursor, const ActiveMessage *flight, Nanos time) {
    if (UNLIKELY(cursor->deferred != NULL)) {
        defer_crossing(cursor, flight, false, time);
        return flight->to;
    }
    uint64_t bytes = flight->departure.bytes, hops = 0;
    Route route = cursor_occupied(cursor, flight);
    for (ChannelId id; route_next(&route, &id); hops++) {
        ChannelState *channel = &cursor->channels[id];
        integral_lower(&channel->flights, time);
        channel->busy_base += (channel->flights.level == 0) * (uint64_t)time;
        channel->bytes -= bytes;
    }
    if (UNLIKELY(hops >= LONG_ROUTE_HOPS))
        note_long_route(cursor, hops);
    return route.at;
}

static inline NodeState *use_node(Cursor *cursor, uint32_t rank) {
    NodeId node = cursor_node(cursor, rank);
    bitset_add(&cursor->used_nodes, node);
    return &cursor->nodes[node];
}

void cursor_add_lost(Cursor *cursor, const Volume *by_rank) {
    for (uint32_t rank = 0; cursor->queues && rank <= cursor->model->placement.rank_count; rank++)
        if (by_rank[rank].messages > 0)
            volume_add(&use_node(cursor, rank)->addressed, by_rank[rank]);
}

static unsigned tally_bin(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* Without a branch, as the next activity is hard to predict. */
static void shift_level(Integral *integral, unsigned activities, const Change *change, Nanos time) {
    uint64_t step = (uint64_t)(activities >> change->activity.after & 1) -
                    (uint64_t)(activities >> change->activity.before & 1);
    integral->level += step;
    integral->base -= step * (uint64_t)time;
}

static void change_activity(Cursor *cursor, const Change *change) {
    NodeState *node = use_node(cursor, change->subject);
    Nanos time = cursor_node_time(cursor, change->time);
    shift_level(&node->computing, 1U << ACTIVITY_COMPUTE, change, time);
    shift_level(&node->waiting, 1U << ACTIVITY_WAIT | 1U << ACTIVITY_COLLECTIVE, change, time);
    cursor->activities[change->subject] = change->activity.after;
}

INLINED void begin_leg(Cursor *cursor, ActiveMessage *flight, Leg leg, Nanos time) {
    flight->leg = leg;
    flight->leg_end = time + leg.duration;
    flight->later_bytes -= leg.bytes;
    shift_backlogs(cursor, flight, true);
}

/* Puts a flight on its route or, with store and forward, on its next channel. */
INLINED void begin_crossing(Cursor *cursor, ActiveMessage *flight, Leg leg, Nanos time) {
    flight->phase = PHASE_IN_FLIGHT;
    flight->later_bytes = flight->departure.bytes;
    enter_channels(cursor, flight, time);
    begin_leg(cursor, flight, leg, time);
}

INLINED void end_crossing(Cursor *cursor, ActiveMessage *flight, Nanos time) {
    shift_backlogs(cursor, flight, false);
    flight->at = leave_channels(cursor, flight, time);
}

static Applied send_message(Cursor *cursor, const Change *change, Error *error) {
    Applied taken = cursor_take_slot(cursor, change->subject, error);
    if (taken != APPLIED)
        return taken;
    const Departure *departure = &change->departure;
    Route route = cursor_route(cursor, departure);
    ActiveMessage *flight = &cursor->flights[change->subject];
    flight->departure = *departure;
    flight->send = change->time;
    flight->sequence = cursor->flights_started++;
    flight->at = flight->from = route.from;
    flight->to = route.to;
    flight->phase = PHASE_HELD;
    volume_add_message(&use_node(cursor, departure->source)->sent, departure->bytes);
    if (cursor->queues || departure->modelled)
        volume_add_message(&use_node(cursor, departure->destination)->addressed, departure->bytes);
    cursor->tally.sizes[tally_bin(departure->bytes)]++;
    if (departure->launched)
        begin_crossing(cursor, flight, (Leg){departure->duration, departure->bytes}, change->time);
    return APPLIED;
}

/* In a live run, a flight may start and end at other times than its departure said. */
static void move_message(Cursor *cursor, ActiveMessage *flight, const Change *change) {
    Departure *departure = &flight->departure;
    if (change->kind == CHANGE_LAUNCH) {
        departure->held = change->time - flight->send;
        departure->duration = departure->open ? change->leg.duration : departure->duration;
        departure->open = false;
        begin_crossing(cursor, flight, change->leg, change->time);
    } else if (change->kind == CHANGE_HOP) {
        end_crossing(cursor, flight, change->time);
        begin_crossing(cursor, flight, change->leg, change->time);
    } else if (change->kind == CHANGE_RATE) {
        shift_backlogs(cursor, flight, false);
        begin_leg(cursor, flight, change->leg, change->time);
    } else if (change_ends_flight(change)) {
        end_crossing(cursor, flight, change->time);
        flight->phase = PHASE_QUEUED;
        departure->duration = change->time - flight->send - departure->held;
        cursor->tally.latencies[tally_bin((uint64_t)departure->duration)]++;
    }
    if (change->kind == CHANGE_DELIVER || change->kind == CHANGE_RECEIVE)
        volume_add_message(&use_node(cursor, departure->destination)->received, departure->bytes);
    if (change_frees_slot(change))
        bitset_remove(&cursor->active_slots, change->subject);
}

void cursor_apply_activities(Cursor *cursor, const ChangeList *list) {
    for (size_t i = 0; i < list->count; i++)
        change_activity(cursor, list->changes[i]);
}

void cursor_apply_regions(Cursor *cursor, const ChangeList *list) {
    for (size_t i = 0; i < list->count; i++)
        cursor->regions[list->changes[i]->subject] = list->changes[i]->region;
}

NOT_INLINED Applied change_slot(Cursor *cursor, const Change *change, Error *error) {
    if (!bitset_has(&cursor->active_slots, change->subject))
        return APPLY_IMPOSSIBLE;
    Applied taken = cursor_take_slot(cursor, change->new_slot, error);
    if (taken == APPLIED) {
        cursor->flights[change->new_slot] = cursor->flights[change->subject];
        bitset_remove(&cursor->active_slots, change->subject);
    }
    return taken;
}

Applied cursor_apply_message(Cursor *cursor, const Change *change, Error *error) {
    if (change->kind == CHANGE_SEND)
        return send_message(cursor, change, error);
    if (UNLIKELY(change->kind == CHANGE_MOVE))
        return change_slot(cursor, change, error);
    Phase needed = change->kind == CHANGE_LAUNCH    ? PHASE_HELD
                   : change->kind == CHANGE_RECEIVE ? PHASE_QUEUED
                                                    : PHASE_IN_FLIGHT;
    if (!bitset_has(&cursor->active_slots, change->subject) ||
        cursor->flights[change->subject].phase != needed)
        return APPLY_IMPOSSIBLE;
    move_message(cursor, &cursor->flights[change->subject], change);
    return APPLIED;
}

Applied cursor_apply(Cursor *cursor, const Change *changes, size_t count, Error *error) {
    ChangeList list;
    cursor_prefetch(cursor, changes, count);
    changes_select(changes, count, KINDS_ACTIVITY, &list);
    cursor_apply_activities(cursor, &list);
    changes_select(changes, count, KINDS_REGION, &list);
    cursor_apply_regions(cursor, &list);
    changes_select(changes, count, KINDS_MESSAGE, &list);
    Applied applied = APPLIED;
    for (size_t i = 0; i < list.count && applied == APPLIED; i++)
        applied = cursor_apply_message(cursor, list.changes[i], error);
    return applied;
}
