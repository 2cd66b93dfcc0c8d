/* Describes one node, channel, pair or message. */
#include "inspect/inspect.h"

#include "analysis/levels.h"
#include "analysis/sums.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "flight/describe.h"
#include "network/bandwidth.h"
#include "network/fabric.h"
#include "network/topologies/cartesian.h"
#include "state/parameter_words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_MESSAGES = 12,   /* listed for one object */
    MOST_VISITED = 20000, /* flights searched for them, so that a frame stays fast */
    MOST_RANKS = 8,
    MOST_HOPS = 64,
    MOST_LINKS = 16,
};

static const SheetColumns value_columns = {{0.5, 0.5}, {false, true}};
static const SheetColumns marked_columns = {{0.42, 0.33, 0.25}, {false, true, true}};
static const SheetColumns message_columns = {{0.38, 0.3, 0.32}, {false, true, true}};

static double value_of_ends(const Pair *pairs, size_t count, uint32_t from, uint32_t to,
                            ParameterId id) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const Pair *pair = &pairs[middle];
        if (pair->from < from || (pair->from == from && pair->to < to))
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < count && pairs[low].from == from && pairs[low].to == to;
    return found ? pair_value(&pairs[low], id) : 0;
}

/* Where pairs are of ranks, a pair of hosts has the sum over theirs. */
static bool pair_value_of(Sampler *sampler, const Target *target, ParameterId id, double *value,
                          Error *error) {
    const Placement *placement = &index_model(sampler_index(sampler))->placement;
    const Pair *pairs;
    size_t count;
    if (!sampler_pairs(sampler, &pairs, &count, error))
        return false;
    *value = 0;
    if (!pairs_are_ranks(placement))
        *value = value_of_ends(pairs, count, target->node, target->peer, id);
    else if (target->of_ranks)
        *value = value_of_ends(pairs, count, (uint32_t)target->source,
                               (uint32_t)target->destination, id);
    else
        for (const Pair *pair = pairs; pair < pairs + count; pair++)
            if (placement->node_of[pair->from] == target->node &&
                placement->node_of[pair->to] == target->peer)
                *value += pair_value(pair, id);
    return true;
}

static void add_pair_ranks(const Target *target, Sheet *sheet) {
    if (target->kind == TARGET_PAIR && target->of_ranks)
        sheet_add(sheet, ROW_FAINT, NULL, "%s",
                  inspect_ends_text("ranks ", target->source, target->destination).text);
}

/* A tab in a name must not start another cell. */
static VertexName cell_name(const Network *network, VertexId vertex) {
    VertexName name = network_name(network, vertex), clean;
    utf8_clean(span_of(name.text), clean.text, sizeof clean.text);
    return clean;
}

static const char *basis(bool inferred) {
    return inferred ? "inferred" : "observed";
}

static bool clocks_are_repaired(const Index *index) {
    return trace_info(index_trace(index))->flags & TRACE_CLOCKS_REPAIRED;
}

/* Routes are always inferred; so are repaired times, and the messages of modelled collectives. */
static bool is_inferred(const Index *index, const Parameter *parameter) {
    bool timed = parameter->windowed || parameter->type == TYPE_TIME;
    bool counts_messages = parameter->type == TYPE_COUNT || parameter->type == TYPE_BYTES ||
                           parameter->type == TYPE_RATE;
    return parameter->object == OBJECT_CHANNEL || (timed && clocks_are_repaired(index)) ||
           (counts_messages && index_model(index)->model_collectives &&
            trace_info(index_trace(index))->collective_count > 0);
}

typedef struct {
    char text[256];
} ValueText;

static bool value_text(Sampler *sampler, const Target *target, ParameterId id, ValueText *result,
                       Error *error) {
    *result = (ValueText){"not indexed yet"};
    if (!index_can_answer(sampler_index(sampler), id))
        return true;
    double value;
    if (target->kind != TARGET_PAIR)
        value =
            sampler_value(sampler, id, target->kind == TARGET_NODE ? target->node : target->channel)
                .real;
    else if (!pair_value_of(sampler, target, id, &value, error))
        return false;
    const Names *names = trace_info(index_trace(sampler_index(sampler)))->names;
    ShortText buffer;
    const char *text = id == PARAM_NODE_ACTIVITY
                           ? activity_label(isnan(value) ? ACTIVITY_NONE : (unsigned)value)
                           : parameter_value_text(parameter_get(id), value, names, &buffer);
    utf8_clean(span_of(*text ? text : "–"), result->text, sizeof result->text);
    return true;
}

static bool add_value(Sampler *sampler, const Target *target, ParameterId id, bool marked,
                      Sheet *sheet, Error *error) {
    ValueText value;
    if (!value_text(sampler, target, id, &value, error))
        return false;
    marked &= index_can_answer(sampler_index(sampler), id);
    sheet_add(sheet, ROW_VALUE, marked ? &marked_columns : &value_columns, "%s\t%s%s%s",
              parameter_words(id)->title, value.text, marked ? "\t" : "",
              marked ? basis(is_inferred(sampler_index(sampler), parameter_get(id))) : "");
    return true;
}

static bool has_parameter(Sampler *sampler, const Target *target, ParameterId id) {
    ObjectKind object = target->kind == TARGET_NODE      ? OBJECT_NODE
                        : target->kind == TARGET_CHANNEL ? OBJECT_CHANNEL
                                                         : OBJECT_PAIR;
    bool has_levels = network_is_fabric(index_model(sampler_index(sampler))->placement.network);
    return parameter_get(id)->object == object && !(has_levels && id == PARAM_CHANNEL_DIMENSION);
}

static bool add_values(Sampler *sampler, const Target *target, Sheet *sheet, Error *error) {
    sheet_add(sheet, ROW_HEADING, NULL, "Values");
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++)
        if (has_parameter(sampler, target, id) &&
            !add_value(sampler, target, id, true, sheet, error))
            return false;
    return true;
}

bool inspect_both_sides(Sampler *const samplers[2], const Target *target, Sheet *sheet,
                        Error *error) {
    static const SheetColumns columns = {{0.38, 0.31, 0.31}, {false, true, true}};
    sheet_add(sheet, ROW_TITLE, NULL, "%s",
              inspect_name(index_model(sampler_index(samplers[0])), target).text);
    sheet_add(sheet, ROW_HEADING, &columns, "\t%s\t%s", sheet_side_names[0], sheet_side_names[1]);
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        ValueText left, right;
        if (!has_parameter(samplers[0], target, id))
            continue;
        if (!value_text(samplers[0], target, id, &left, error) ||
            !value_text(samplers[1], target, id, &right, error))
            return false;
        sheet_add(sheet, strcmp(left.text, right.text) == 0 ? ROW_FAINT : ROW_PLAIN, &columns,
                  "%s\t%s\t%s", parameter_words(id)->title, left.text, right.text);
    }
    return sheet_check(sheet, error);
}

static void add_message_facts(const Flight *flight, Sheet *sheet) {
    sheet_add(sheet, ROW_VALUE, &value_columns, "size\t%s",
              number_bytes((double)flight->message.bytes).text);
    sheet_add(sheet, ROW_VALUE, &value_columns, "tag\t%" PRId32, flight->message.tag);
}

/* How long it spent in each phase, with a bar for its share. Choosing a row goes to its start. */
static void add_phases(const Flight *flight, Sheet *sheet) {
    const Message *message = &flight->message;
    bool received = message->receive != NANOS_NEVER;
    Nanos edges[] = {message->send, flight->start, flight->end,
                     received ? GREATER(message->receive, flight->end) : flight->end};
    for (Phase phase = PHASE_HELD; phase <= (received ? PHASE_QUEUED : PHASE_IN_FLIGHT); phase++) {
        Nanos time = edges[phase + 1] - edges[phase];
        SheetRow *row = sheet_add(
            sheet, ROW_VALUE, &value_columns, "%s%s\t%s", phase_names[phase],
            phase == PHASE_IN_FLIGHT && flight->basis == END_INFERRED ? " (inferred)" : "",
            nanos_brief(time).text);
        row->bar = share_of((double)time, (double)(edges[3] - edges[0]));
        row->time = edges[phase];
    }
}

bool inspect_tooltip(Sampler *sampler, const Target *target, const ViewSpec *view, Sheet *sheet,
                     Error *error) {
    const Model *model = index_model(sampler_index(sampler));
    if (target->kind == TARGET_NONE)
        return true;
    sheet_add(sheet, ROW_STRONG, NULL, "%s", inspect_name(model, target).text);
    add_pair_ranks(target, sheet);
    if (target->kind == TARGET_MESSAGE) {
        add_message_facts(&target->flight, sheet);
        add_phases(&target->flight, sheet);
        return sheet_check(sheet, error);
    }
    ParameterId shown[][3] = {
        [TARGET_NODE] = {view->node, PARAM_NODE_QUEUE, PARAM_NODE_WAITING},
        [TARGET_CHANNEL] = {view->channel, PARAM_CHANNEL_MESSAGES, PARAM_CHANNEL_RATE},
        [TARGET_PAIR] = {view->pair, PARAM_PAIR_TOTAL_MESSAGES, PARAM_PAIR_TOTAL_BYTES},
    };
    const ParameterId *ids = shown[target->kind];
    for (size_t i = 0; i < 3; i++)
        if ((i == 0 || ids[i] != ids[0]) &&
            !add_value(sampler, target, ids[i], false, sheet, error))
            return false;
    return sheet_check(sheet, error);
}

/* The newest of the flights that concern a target. */
typedef struct {
    const Placement *placement;
    const Target *target;
    Nanos now;
    Phase phase;    /* only flights in this phase at `now` are listed */
    bool is_over;   /* if true, those still queued for a receive are left out */
    Flight *newest; /* a ring of `most` */
    size_t most, count;
} FlightList;

static bool gather(void *context, const Flight *flight) {
    FlightList *found = context;
    Nanos receive = flight->message.receive;
    if (flight_phase(flight, found->now) == found->phase &&
        (!found->is_over || receive <= found->now || receive == NANOS_NEVER) &&
        target_concerns(found->target, found->placement, &flight->message))
        found->newest[found->count++ % found->most] = *flight;
    return true;
}

static void add_gathered(const FlightList *found, const char *heading, Sheet *sheet) {
    if (found->count == 0)
        return;
    sheet_add(sheet, ROW_HEADING, &message_columns, "%s\tSize\tSent", heading);
    size_t shown = LESSER(found->count, found->most);
    for (size_t i = 1; i <= shown; i++) {
        const Flight *flight = &found->newest[(found->count - i) % found->most];
        const Message *message = &flight->message;
        sheet_add(sheet, ROW_PLAIN, &message_columns, "%s\t%s\t%s",
                  inspect_ends_text("", message->source, message->destination).text,
                  number_bytes((double)message->bytes).text, nanos_brief(message->send).text)
            ->target = (Target){.kind = TARGET_MESSAGE, .flight = *flight};
    }
    sheet_add_more(sheet, found->count, shown);
}

static bool add_messages(Sampler *sampler, const Target *target, Sheet *sheet, Error *error) {
    const Index *index = sampler_index(sampler);
    const Placement *placement = &index_model(index)->placement;
    const Flight *flights;
    size_t count;
    if (!sampler_messages(sampler, &flights, &count, error))
        return false;
    static const struct {
        Phase phase;
        const char *heading;
    } lists[] = {{PHASE_IN_FLIGHT, "In flight"}, {PHASE_HELD, "Held"}, {PHASE_QUEUED, "Queued"}};
    Nanos now = sampler_time(sampler);
    size_t listed = 0, most = sheet_limit(sheet, MOST_MESSAGES);
    Flight *ring = memory_new(most, sizeof *ring, error);
    if (!ring)
        return false;

    /* A message that is held or queued is at a node, and on no channel. */
    for (size_t list = 0; list < (target->kind == TARGET_CHANNEL ? 1 : COUNT_OF(lists)); list++) {
        FlightList found = {placement,         target,         now,
                            lists[list].phase, .newest = ring, .most = most};
        for (size_t i = 0; i < count; i++)
            gather(&found, &flights[i]);
        add_gathered(&found, lists[list].heading, sheet);
        listed += found.count;
    }
    TimeRange recent = {now - LESSER(now, sampler_window(sampler)), now};
    while (recent.from < now && flights_estimate(index, recent) > MOST_VISITED)
        recent.from += (now - recent.from + 1) / 2;
    FlightList landed = {
        placement,      target,      now, PHASE_QUEUED, .is_over = target->kind != TARGET_CHANNEL,
        .newest = ring, .most = most};
    bool ok = flights_visit(index, recent, gather, &landed, error);
    if (ok)
        add_gathered(&landed, "Just landed", sheet);
    free(ring);
    if (ok && listed + landed.count == 0)
        sheet_add(sheet, ROW_FAINT, NULL, "No messages now or in the last %s.",
                  nanos_brief(now - recent.from).text);
    return ok;
}

static void add_address(const Model *model, NodeId node, Sheet *sheet) {
    const Placement *placement = &model->placement;
    const Network *network = placement->network;
    if (node == network->node_count)
        return;
    char text[256] = "";
    bool cube = network->is_hypercube;
    for (uint32_t i = 0; network_is_cartesian(network) && i < network->dimensions; i++)
        text_append(text, sizeof text, "%s%" PRIu32,
                    i == 0 ? (cube ? "address " : "at ") : (cube ? "" : ", "),
                    cartesian_coordinate(network, node, cube ? network->dimensions - 1 - i : i));
    uint32_t first = placement->first_rank[node], count = placement->first_rank[node + 1] - first;
    if (count == 0)
        text_append(text, sizeof text, " · no rank");
    else if (!placement->identity)
        text_append(text, sizeof text, " · rank%s", number_plural(count));
    for (uint32_t i = 0; !placement->identity && i < LESSER(count, MOST_RANKS); i++)
        text_append(text, sizeof text, "%s %" PRId32, i ? "," : "", placement->ranks[first + i]);
    if (text[0])
        sheet_add(sheet, ROW_FAINT, NULL, "%s%s", text, count > MOST_RANKS ? "…" : "");
}

/* Adds a row that selects a channel. Beside its name is its dimension or its level. */
static void add_channel_row(const Model *model, ChannelId channel, Sheet *sheet) {
    static const SheetColumns named_columns = {{0.68, 0.32}, {false, true}};
    const Network *network = model->placement.network;
    Target target = {TARGET_CHANNEL, .channel = channel};
    uint32_t level = network_channel_dimension(network, channel);
    SheetRow *row;
    if (!network_is_fabric(network))
        row = sheet_add(sheet, ROW_PLAIN, &value_columns, "%s\tdimension %" PRIu32,
                        inspect_name(model, &target).text, level);
    else
        row = sheet_add(sheet, ROW_PLAIN, &named_columns, "%s → %s\t%s",
                        cell_name(network, network_channel_from(network, channel)).text,
                        cell_name(network, network_channel_to(network, channel)).text,
                        fabric_level_name(network, level).text);
    row->target = target;
}

/* All its ranks, with runs as "0–31", and both channels of each of its links. */
static void add_host(const Model *model, NodeId node, Sheet *sheet) {
    const Placement *placement = &model->placement;
    uint32_t first = placement->first_rank[node], end = placement->first_rank[node + 1];
    char text[512] = "";
    for (uint32_t i = first, last; i < end; i = last + 1) {
        if (strlen(text) + 32 > sizeof text) {
            text_append(text, sizeof text, "…");
            break;
        }
        for (last = i; last + 1 < end && placement->ranks[last + 1] == placement->ranks[last] + 1;)
            last++;
        text_append(text, sizeof text, "%s %" PRId32, i > first ? "," : "", placement->ranks[i]);
        if (last > i)
            text_append(text, sizeof text, "–%" PRId32, placement->ranks[last]);
    }
    sheet_add(sheet, ROW_FAINT, NULL, "%srank%s%s", first == end ? "no " : "",
              end - first > 1 ? "s" : "", text);
    uint32_t count;
    const ChannelId *channels = fabric_channels_of(placement->network, node, &count);
    if (count > 0)
        sheet_add(sheet, ROW_HEADING, NULL, "Links");
    for (uint32_t i = 0; i < LESSER(count, sheet_limit(sheet, MOST_LINKS)); i++) {
        add_channel_row(model, channels[i], sheet);
        add_channel_row(model, fabric_reverse(channels[i]), sheet);
    }
    sheet_add_more(sheet, count, sheet_limit(sheet, MOST_LINKS));
}

static void add_end(const Network *network, const char *title, VertexId vertex, Sheet *sheet) {
    bool is_host = vertex < network->node_count;
    SheetRow *row = sheet_add(sheet, ROW_VALUE, &value_columns, "%s %s\t%s", title,
                              is_host ? "host" : "switch", cell_name(network, vertex).text);
    if (is_host)
        row->target = (Target){TARGET_NODE, vertex};
}

static void add_link(const Index *index, ChannelId channel, Sheet *sheet) {
    const Network *network = index_model(index)->placement.network;
    LinkSpeed speed = index_flight_basis(index)->speed;
    ParallelCable cable = levels_cable_of(network, channel);
    add_end(network, "from", network_channel_from(network, channel), sheet);
    add_end(network, "to", network_channel_to(network, channel), sheet);
    sheet_add(sheet, ROW_VALUE, &value_columns, "level\t%s, %s",
              fabric_level_name(network, network_channel_dimension(network, channel)).text,
              levels_direction_names[fabric_direction(network, channel)]);
    if (cable.count > 1)
        sheet_add(sheet, ROW_VALUE, &value_columns, "cable\t%" PRIu32 " (of 0 to %" PRIu32 ")",
                  cable.number, cable.count - 1);
    sheet_add(sheet, ROW_VALUE, &marked_columns, "speed\t%s\t%s",
              bandwidth_brief(speed.bandwidth * network_capacity(network, channel)).text,
              speed_source_names[speed.source]);
}

/* Says where a node or a channel is in the network. */
static void add_place(const Index *index, const Target *target, Sheet *sheet) {
    const Model *model = index_model(index);
    const Network *network = model->placement.network;
    if (target->kind == TARGET_NODE && !network_is_fabric(network))
        add_address(model, target->node, sheet);
    else if (target->kind == TARGET_NODE && target->node < network->node_count)
        add_host(model, target->node, sheet);
    else if (target->kind == TARGET_CHANNEL && network_is_fabric(network))
        add_link(index, target->channel, sheet);
    add_pair_ranks(target, sheet);
}

static void add_moment(const char *name, Nanos time, bool inferred, Sheet *sheet) {
    if (time != NANOS_NEVER)
        sheet_add(sheet, ROW_VALUE, &marked_columns, "%s\t%s\t%s", name, nanos_brief(time).text,
                  basis(inferred))
            ->time = time;
}

static void add_message(const Index *index, const Flight *flight, Sheet *sheet) {
    const Message *message = &flight->message;
    const Model *model = index_model(index);
    if (message->id == MESSAGE_NONE)
        sheet_add(sheet, ROW_FAINT, NULL, "part of a modelled collective");
    add_message_facts(flight, sheet);
    sheet_add(sheet, ROW_HEADING, NULL, "Phases");
    add_phases(flight, sheet);
    sheet_add(sheet, ROW_VALUE, &value_columns, "flight if alone\t%s",
              nanos_brief(flight_lone_time(index, flight)).text);
    if (message->id != MESSAGE_NONE)
        sheet_add(sheet, ROW_FAINT, NULL, "The end of its flight is %s %s.",
                  basis(flight->basis == END_INFERRED), end_basis_phrases[flight->basis]);
    sheet_add(sheet, ROW_HEADING, NULL, "Times");
    bool inferred = message->id == MESSAGE_NONE || clocks_are_repaired(index);
    add_moment("sent", message->send, inferred, sheet);
    if (flight->start > message->send)
        add_moment("receive posted", flight->start, inferred, sheet);
    add_moment("arrived", flight->end, inferred || flight->basis == END_INFERRED, sheet);
    add_moment("received", message->receive, inferred, sheet);
    if (message->receive == NANOS_NEVER && message->id != MESSAGE_NONE)
        sheet_add(sheet, ROW_VALUE, &value_columns, "received\tnot in the trace");
    if (message->comm != 0)
        sheet_add(sheet, ROW_VALUE, &value_columns, "communicator\t%" PRIu32, message->comm);
    if (message->region != NAME_NONE)
        sheet_add(sheet, ROW_VALUE, &value_columns, "sent in\t%s",
                  names_text(trace_info(index_trace(index))->names, message->region));

    uint32_t hops = placement_hops(&model->placement, message->source, message->destination);
    Route route = placement_route(&model->placement, message->source, message->destination);
    sheet_add(sheet, ROW_HEADING, NULL, "Route (%s): %" PRIu32 " hop%s",
              route.network->routes_guessed && hops > 0 ? "a guess" : "inferred", hops,
              number_plural(hops));
    if (network_is_fabric(route.network) && hops == 0 &&
        LESSER(message->source, message->destination) >= 0)
        sheet_add(sheet, ROW_FAINT, NULL, "It stays within %s.",
                  cell_name(route.network, route.from).text);
    ChannelId channel;
    for (uint32_t i = 0; i < sheet_limit(sheet, MOST_HOPS) && route_next(&route, &channel); i++)
        add_channel_row(model, channel, sheet);
    sheet_add_more(sheet, hops, sheet_limit(sheet, MOST_HOPS));
}

bool inspect_target(Sampler *sampler, const Target *target, Sheet *sheet, Error *error) {
    const Index *index = sampler_index(sampler);
    if (target->kind == TARGET_NONE)
        return true;
    sheet_add(sheet, ROW_TITLE, NULL, "%s", inspect_name(index_model(index), target).text);
    add_place(index, target, sheet);
    if (target->kind == TARGET_MESSAGE)
        add_message(index, &target->flight, sheet);
    else if ((target->kind == TARGET_NODE &&
              !inspect_stacks(sampler, target->node, sheet, error)) ||
             !add_values(sampler, target, sheet, error) ||
             !add_messages(sampler, target, sheet, error))
        return false;
    return sheet_check(sheet, error);
}

bool inspect_details(Sampler *sampler, const Target *target, Sheet *sheet, Error *error) {
    add_place(sampler_index(sampler), target, sheet);
    return (target->kind != TARGET_NODE || inspect_stacks(sampler, target->node, sheet, error)) &&
           add_messages(sampler, target, sheet, error) && sheet_check(sheet, error);
}

typedef struct {
    MessageId id;
    Target *target;
} MessageSearch;

static bool search(void *context, const Flight *flight) {
    const MessageSearch *wanted = context;
    if (flight->message.id != wanted->id)
        return true;
    *wanted->target = (Target){.kind = TARGET_MESSAGE, .flight = *flight};
    return false;
}

bool inspect_find_message(const Index *index, MessageId id, Target *target, Error *error) {
    MessageReader *reader = message_reader_new(index_trace(index), error);
    const Message *message = reader ? message_reader_get(reader, id, error) : NULL;
    bool ok = message && flights_visit(index, (TimeRange){message->send, message->send}, search,
                                       &(MessageSearch){id, target}, error);
    message_reader_free(reader);
    return ok;
}
