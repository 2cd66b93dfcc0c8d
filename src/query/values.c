/* The values of node and channel parameters, from a sampler's two cursors. */
#include "query/sampler.h"

#include "query/sampler_parts.h"

#include <math.h>

static const Network *network_of(const Sampler *sampler) {
    return sampler->index->model->placement.network;
}

INLINED uint64_t amount_of(const Sampler *sampler, const Parameter *parameter, uint32_t object) {
    uint64_t amount = cursor_amount(&sampler->now.cursor, parameter->id, object);
    if (parameter->windowed)
        amount -= cursor_amount(&sampler->before.cursor, parameter->id, object);
    return amount;
}

/* The value of any parameter but a category. */
INLINED double real_of(const Sampler *sampler, const Parameter *parameter, uint32_t object) {
    if (parameter_follows_bytes(parameter->id))
        return carried_value(&sampler->now.cursor, parameter->id, object,
                             sampler_carried(sampler, object), sampler->window,
                             index_flight_basis(sampler->index)->speed.bandwidth);
    uint64_t amount = amount_of(sampler, parameter, object);
    return amount ? cursor_value(&sampler->now.cursor, parameter, object, amount, sampler->window)
                  : 0;
}

static inline uint32_t rank_code(const Sampler *sampler, ParameterId parameter, uint32_t rank) {
    const Cursor *cursor = &sampler->now.cursor;
    if (parameter == PARAM_NODE_ACTIVITY)
        return cursor->activities[rank];
    NameId name = cursor->regions[rank].name;
    return name < sampler->name_count ? name : NAME_NONE;
}

/* Among equally common codes the lowest rank's wins. A rank that is in no region has no vote. */
static uint32_t commonest_code(Sampler *sampler, ParameterId parameter, const Rank *ranks,
                               uint32_t count) {
    uint32_t *votes = sampler->votes, best = 0, best_votes = 0;
    for (uint32_t i = 0; i < count; i++)
        votes[rank_code(sampler, parameter, (uint32_t)ranks[i])]++;
    if (parameter == PARAM_NODE_REGION)
        votes[NAME_NONE] = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t code = rank_code(sampler, parameter, (uint32_t)ranks[i]);
        if (votes[code] > best_votes) {
            best = code;
            best_votes = votes[code];
        }
        votes[code] = 0;
    }
    return best;
}

static inline double node_category(Sampler *sampler, ParameterId parameter, NodeId node) {
    const Placement *placement = &sampler->index->model->placement;
    uint32_t code;
    if (node == placement->network->node_count) {
        code = rank_code(sampler, parameter, placement->rank_count);
    } else if (placement->identity) {
        code = node < placement->rank_count ? rank_code(sampler, parameter, node) : 0;
    } else {
        uint32_t first = placement->first_rank[node];
        code = commonest_code(sampler, parameter, placement->ranks + first,
                              placement->first_rank[node + 1] - first);
    }
    return parameter == PARAM_NODE_REGION && code == NAME_NONE ? NAN : (double)code;
}

static double channel_dimension(const Network *network, ChannelId channel) {
    return network_has_channel(network, channel)
               ? (double)network_channel_dimension(network, channel)
               : NAN;
}

static inline void activate(Column *column, uint32_t object, double value) {
    column->values[object] = value;
    column->active[column->active_count++] = object;
}

static bool fill_tags(Sampler *sampler, Column *column, Error *error) {
    if (!sampler_list_messages(sampler, false, error))
        return false;
    for (size_t i = sampler->listed_count; i-- > 0;) {
        const ActiveMessage *flight = sampler->listed[i].flight;
        ChannelId channel;
        for (Route route = cursor_occupied(&sampler->now.cursor, flight);
             route_next(&route, &channel);)
            if (isnan(column->values[channel]))
                activate(column, channel, flight->departure.tag);
    }
    return true;
}

static void fill_categories(Sampler *sampler, const Parameter *parameter, Column *column) {
    for (uint32_t object = 0; object < column->count; object++) {
        double code = parameter->object == OBJECT_NODE
                          ? node_category(sampler, parameter->id, object)
                          : channel_dimension(network_of(sampler), object);
        if (!isnan(code))
            activate(column, object, code);
    }
}

/* Whether nothing has been on the channel during the window. */
static bool is_quiet(const Sampler *sampler, ChannelId channel) {
    const ChannelState *now = &sampler->now.cursor.channels[channel];
    const ChannelState *before = &sampler->before.cursor.channels[channel];
    return now->total_messages == before->total_messages && before->flights.level == 0;
}

/* Where only recent traffic gives a value, it looks at the channels that have changed, and forgets
 * those that have since gone quiet. */
static void fill_amounts(Sampler *sampler, Parameter parameter, Column *column) {
    Cursor *now = &sampler->now.cursor;
    bool of_channel = parameter.object == OBJECT_CHANNEL;
    bool recent = of_channel && parameter.period != PERIOD_CUMULATIVE;
    Bitset *candidates = recent       ? &now->changed_channels
                         : of_channel ? &now->used_channels
                                      : &now->used_nodes;
    BitsetIterator walk = {candidates};
    uint32_t objects[BITSET_BATCH];
    for (size_t count; (count = bitset_next_batch(&walk, objects)) > 0;) {
        for (size_t i = 0; i < count && recent; i++) {
            PREFETCH_ITEM(&now->channels[objects[i]]);
            PREFETCH_ITEM(&sampler->before.cursor.channels[objects[i]]);
        }
        for (size_t i = 0; i < count; i++) {
            double value = real_of(sampler, &parameter, objects[i]);
            if (value > 0)
                activate(column, objects[i], value);
            else if (recent && is_quiet(sampler, objects[i]))
                bitset_remove(candidates, objects[i]);
        }
    }
}

static uint32_t object_count(const Sampler *sampler, const Parameter *parameter) {
    const Network *network = network_of(sampler);
    return parameter->object == OBJECT_NODE      ? network->node_count + 1
           : parameter->object == OBJECT_CHANNEL ? network->channel_slots
                                                 : 0;
}

/* Leaves the column with no active object. */
static bool clear_column(Sampler *sampler, const Parameter *parameter, Column *column,
                         Error *error) {
    bool category = parameter->type == TYPE_CATEGORY;
    column->count = object_count(sampler, parameter);
    if (!column->active)
        column->active = memory_new(column->count, sizeof *column->active, error);
    if (column->active && !column->values) {
        column->values = pages_new(column->count, sizeof *column->values,
                                   sampler->now.cursor.expected_uses, error);
        for (uint32_t i = 0; column->values && category && i < column->count; i++)
            column->values[i] = NAN;
    }
    if (!column->active || !column->values)
        return false;
    for (uint32_t i = 0; i < column->active_count; i++)
        column->values[column->active[i]] = category ? NAN : 0;
    column->active_count = 0;
    return true;
}

static bool fill_column(Sampler *sampler, const Parameter *parameter, Column *column,
                        Error *error) {
    if (!clear_column(sampler, parameter, column, error) ||
        (parameter_follows_bytes(parameter->id) && !sampler_follow_bytes(sampler, error)))
        return false;
    if (parameter->id == PARAM_CHANNEL_TAG)
        return fill_tags(sampler, column, error);
    if (parameter->type == TYPE_CATEGORY)
        fill_categories(sampler, parameter, column);
    else if (parameter->object != OBJECT_PAIR)
        fill_amounts(sampler, *parameter, column);
    return true;
}

bool sampler_values(Sampler *sampler, ParameterId parameter, Values *values, Error *error) {
    Column *column = &sampler->columns[parameter];
    bool fresh =
        parameter == PARAM_CHANNEL_DIMENSION ? column->seek != 0 : column->seek == sampler->seek;
    if (!fresh && !fill_column(sampler, parameter_get(parameter), column, error))
        return false;
    column->seek = sampler->seek;
    *values = (Values){column->values, column->count, column->active, column->active_count};
    return true;
}

static double category_of(Sampler *sampler, const Parameter *parameter, uint32_t object) {
    if (parameter->object == OBJECT_NODE)
        return node_category(sampler, parameter->id, object);
    if (parameter->id == PARAM_CHANNEL_DIMENSION)
        return channel_dimension(network_of(sampler), object);
    Values tags;
    Error ignored; /* with no memory for the tags, the channel shows none */
    if (sampler->now.cursor.channels[object].flights.level == 0 ||
        !sampler_values(sampler, parameter->id, &tags, &ignored))
        return NAN;
    return tags.values[object];
}

Value sampler_value(Sampler *sampler, ParameterId parameter, uint32_t object) {
    const Parameter *about = parameter_get(parameter);
    const Cursor *now = &sampler->now.cursor;
    if (object >= object_count(sampler, about))
        return (Value){about->type == TYPE_CATEGORY ? NAN : 0, 0};
    if (about->type == TYPE_CATEGORY) {
        double code = category_of(sampler, about, object);
        return (Value){code, isnan(code) ? 0 : (int64_t)code};
    }
    Error ignored; /* with no memory to follow bytes, there is no value */
    if (parameter_follows_bytes(parameter) && !sampler_follow_bytes(sampler, &ignored))
        return (Value){NAN, 0};
    uint64_t amount = amount_of(sampler, about, object);
    uint64_t divisor = cursor_rank_divisor(now, about, object);
    uint64_t whole = about->windowed ? 0 : (amount + divisor / 2) / divisor;
    return (Value){real_of(sampler, about, object), (int64_t)LESSER(whole, (uint64_t)INT64_MAX)};
}
