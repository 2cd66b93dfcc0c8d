#include "query/stepper.h"

#include "base/map.h"
#include "query/sampler.h"
#include "query/sampler_parts.h"

#include <stdlib.h>

typedef struct {
    Pair now;
    uint64_t bytes_before; /* sent before the window */
} PairState;

struct Stepper {
    Sampler *sampler; /* for its two cursors */
    ObjectKind kind;
    Nanos window;
    Map pair_numbers; /* by from << 32 | to, counted from 1 */
    PairState *pairs;
    size_t pair_count, pair_capacity;
};

/* One call's visitor. */
typedef struct {
    ObjectVisitor visit;
    void *context;
    Error *error;
} Visit;

Stepper *stepper_new(const Index *index, ObjectKind kind, Nanos window, Error *error) {
    Stepper *stepper = memory_new(1, sizeof *stepper, error);
    if (!stepper)
        return NULL;
    *stepper = (Stepper){sampler_new(index, error), kind, LESSER(window, NANOS_LIMIT / 2)};
    if (stepper->sampler)
        return stepper;
    free(stepper);
    return NULL;
}

void stepper_free(Stepper *stepper) {
    if (!stepper)
        return;
    sampler_free(stepper->sampler);
    map_free(&stepper->pair_numbers);
    free(stepper->pairs);
    free(stepper);
}

static PairState *find_pair(Stepper *stepper, NodeId from, NodeId to, Error *error) {
    if (!ARRAY_RESERVE(stepper->pairs, stepper->pair_capacity, stepper->pair_count + 1, error))
        return NULL;
    uint64_t *number = map_insert(&stepper->pair_numbers, (uint64_t)from << 32 | to, error);
    if (number && *number == 0) {
        stepper->pairs[stepper->pair_count++] = (PairState){{from, to}};
        *number = stepper->pair_count;
    }
    return number ? &stepper->pairs[*number - 1] : NULL;
}

static bool load_pairs(Stepper *stepper, Nanos time, bool before, Error *error) {
    const Pair *pairs;
    size_t count;
    if (!sampler_seek(stepper->sampler, time, GREATER(stepper->window, 1), error) ||
        !sampler_pairs(stepper->sampler, &pairs, &count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        PairState *pair = find_pair(stepper, pairs[i].from, pairs[i].to, error);
        if (!pair)
            return false;
        if (before)
            pair->bytes_before = pairs[i].total_bytes;
        else
            pair->now = pairs[i];
    }
    return true;
}

bool stepper_seek(Stepper *stepper, Nanos time, Error *error) {
    if (stepper->kind != OBJECT_PAIR)
        return sampler_seek(stepper->sampler, time, GREATER(stepper->window, 1), error);
    map_clear(&stepper->pair_numbers);
    stepper->pair_count = 0;
    return (!stepper->window || load_pairs(stepper, time - stepper->window, true, error)) &&
           load_pairs(stepper, time, false, error);
}

/* Lowers `*time` to that of the cursor's next change, plus `delay`. */
static bool peek(IndexCursor *indexed, Nanos delay, Nanos *time, Error *error) {
    const Change *change;
    Next next = stream_next(&indexed->stream, NANOS_NEVER, &change, error);
    if (next == NEXT_ITEM) {
        indexed->stream.position--;
        *time = LESSER(*time, change->time + delay);
    }
    return next != NEXT_FAILED;
}

bool stepper_next_time(Stepper *stepper, Nanos *time, Error *error) {
    *time = NANOS_NEVER;
    return peek(&stepper->sampler->now, 0, time, error) &&
           (!stepper->window || peek(&stepper->sampler->before, stepper->window, time, error));
}

static bool visit_node(const Visit *visit, const Cursor *cursor, uint32_t rank) {
    return visit->visit(visit->context, cursor_node(cursor, rank), visit->error);
}

static bool visit_nodes(const Visit *visit, const Cursor *cursor, const Change *change) {
    switch (change->kind) {
    case CHANGE_ACTIVITY:
    case CHANGE_REGION:
        return visit_node(visit, cursor, change->subject);
    case CHANGE_SEND:
        return visit_node(visit, cursor, change->departure.source) &&
               visit_node(visit, cursor, change->departure.destination);
    case CHANGE_DELIVER:
    case CHANGE_RECEIVE:
        return !bitset_has(&cursor->active_slots, change->subject) ||
               visit_node(visit, cursor, cursor->flights[change->subject].departure.destination);
    default:
        return true;
    }
}

/* The rest of the route is more than a store-and-forward flight changes, which does no harm. */
static bool visit_channels(const Visit *visit, const Cursor *cursor, const Change *change) {
    Route route = {cursor->model->placement.network};
    if (change->kind == CHANGE_SEND && change->departure.launched) {
        route = cursor_route(cursor, &change->departure);
    } else if (change->kind >= CHANGE_LAUNCH && change->kind <= CHANGE_END &&
               bitset_has(&cursor->active_slots, change->subject)) {
        route = cursor_route_left(cursor, &cursor->flights[change->subject]);
    }
    for (ChannelId channel; route_next(&route, &channel);)
        if (!visit->visit(visit->context, channel, visit->error))
            return false;
    return true;
}

static bool change_pair(Stepper *stepper, const Visit *visit, const Cursor *cursor,
                        const Change *change) {
    const Departure *departure = &change->departure;
    if (change->kind != CHANGE_SEND ||
        GREATER(departure->source, departure->destination) == cursor->model->placement.rank_count)
        return true;
    const Placement *placement = &cursor->model->placement;
    PairState *pair = find_pair(stepper, pair_end(placement, departure->source),
                                pair_end(placement, departure->destination), visit->error);
    if (!pair || !visit->visit(visit->context, (uint32_t)(pair - stepper->pairs), visit->error))
        return false;
    bool before = cursor == &stepper->sampler->before.cursor;
    *(before ? &pair->bytes_before : &pair->now.total_bytes) += departure->bytes;
    pair->now.total_messages += !before;
    return true;
}

static bool visit_all_channels(const Visit *visit, const Network *network) {
    for (ChannelId channel = 0; channel < network->channel_slots; channel++)
        if (network_has_channel(network, channel) &&
            !visit->visit(visit->context, channel, visit->error))
            return false;
    return true;
}

/* Once the cursor defers its changes to channels, one visit of each stands for all that follow. */
static bool take_change(Stepper *stepper, IndexCursor *indexed, const Change *change,
                        const Visit *visit) {
    Cursor *cursor = &indexed->cursor;
    bool by_route = stepper->kind == OBJECT_CHANNEL && !cursor->deferred;
    bool visited = stepper->kind == OBJECT_NODE ? visit_nodes(visit, cursor, change)
                   : stepper->kind == OBJECT_PAIR
                       ? change_pair(stepper, visit, cursor, change)
                       : !by_route || visit_channels(visit, cursor, change);
    return visited &&
           index_cursor_check(indexed, cursor_apply(cursor, change, 1, visit->error),
                              visit->error) &&
           (!by_route || !cursor->deferred ||
            visit_all_channels(visit, cursor->model->placement.network));
}

static bool advance_cursor(Stepper *stepper, IndexCursor *indexed, Nanos time, const Visit *visit) {
    const Change *change;
    Next next;
    indexed->cursor.may_defer = true;
    while ((next = stream_next(&indexed->stream, time, &change, visit->error)) == NEXT_ITEM) {
        indexed->last_change = NANOS_NEVER;
        if (!take_change(stepper, indexed, change, visit))
            break;
        indexed->last_change = change->time;
    }
    indexed->cursor.may_defer = false;
    cursor_settle(&indexed->cursor, NULL, NULL);
    return next == NEXT_END;
}

bool stepper_advance(Stepper *stepper, Nanos time, ObjectVisitor visit, void *context,
                     Error *error) {
    Visit call = {visit, context, error};
    Sampler *sampler = stepper->sampler;
    return advance_cursor(stepper, &sampler->now, time, &call) &&
           (!stepper->window ||
            advance_cursor(stepper, &sampler->before, time - stepper->window, &call));
}

bool stepper_visit_used(const Stepper *stepper, ObjectVisitor visit, void *context, Error *error) {
    const Cursor *cursor = &stepper->sampler->now.cursor;
    BitsetIterator walk = {stepper->kind == OBJECT_NODE ? &cursor->used_nodes
                                                        : &cursor->used_channels};
    for (uint32_t object; stepper->kind != OBJECT_PAIR && bitset_next(&walk, &object);)
        if (!visit(context, object, error))
            return false;
    return true;
}

Target stepper_target(const Stepper *stepper, uint32_t object) {
    if (stepper->kind == OBJECT_PAIR)
        return target_of_pair(&index_model(sampler_index(stepper->sampler))->placement,
                              stepper->pairs[object].now.from, stepper->pairs[object].now.to);
    return stepper->kind == OBJECT_NODE ? (Target){TARGET_NODE, .node = object}
                                        : (Target){TARGET_CHANNEL, .channel = object};
}

static uint64_t amount_at(Stepper *stepper, const Parameter *parameter, uint32_t object,
                          Nanos time) {
    if (stepper->kind == OBJECT_PAIR) {
        const PairState *pair = &stepper->pairs[object];
        return pair_amount(&pair->now, parameter->id) -
               (parameter->windowed ? pair->bytes_before : 0);
    }
    if (parameter->type == TYPE_CATEGORY)
        return (uint64_t)sampler_value(stepper->sampler, parameter->id, object).whole;
    Cursor *now = &stepper->sampler->now.cursor, *before = &stepper->sampler->before.cursor;
    now->time = time;
    before->time = time - stepper->window;
    return cursor_amount(now, parameter->id, object) -
           (parameter->windowed ? cursor_amount(before, parameter->id, object) : 0);
}

bool stepper_follow_bytes(Stepper *stepper, Error *error) {
    return sampler_follow_bytes(stepper->sampler, error);
}

Trend stepper_read_carried(Stepper *stepper, ParameterId parameter, ChannelId channel, Nanos time) {
    Sampler *sampler = stepper->sampler;
    Cursor *now = &sampler->now.cursor, *before = &sampler->before.cursor;
    now->time = time;
    before->time = time - stepper->window;
    FineBytes entering = now->backlogs[channel].rate, leaving = before->backlogs[channel].rate;
    double gain = entering >= leaving ? fine_bytes_real(entering - leaving)
                                      : -fine_bytes_real(leaving - entering);
    double bandwidth = index_flight_basis(sampler->index)->speed.bandwidth;
    return (Trend){carried_value(now, parameter, channel, sampler_carried(sampler, channel),
                                 stepper->window, bandwidth),
                   carried_value(now, parameter, channel, gain, stepper->window, bandwidth)};
}

ExactValue stepper_read(Stepper *stepper, const Parameter *parameter, uint32_t object, Nanos time) {
    const Cursor *cursor = &stepper->sampler->now.cursor;
    ExactValue exact = {
        .amount = amount_at(stepper, parameter, object, time),
        .ranks = cursor_rank_divisor(cursor, parameter, object),
        .window = parameter->windowed ? (uint64_t)stepper->window : 1,
        .until = NANOS_NEVER,
    };
    if (parameter->type != TYPE_TIME && !parameter->windowed)
        return exact;
    exact.slope = (int64_t)(amount_at(stepper, parameter, object, time + 1) - exact.amount);

    /* A node's times count from the start of the range, which is no change of the node. */
    Nanos start = cursor->model->range.from;
    if (stepper->kind == OBJECT_NODE && time < start + stepper->window)
        exact.until = time < start ? start : start + stepper->window;
    return exact;
}
