#include "ui/picture/select.h"

#include "base/memory.h"
#include "inspect/inspect.h"
#include "network/topology.h"
#include "text/notation.h"
#include "ui/controllers/playback.h"
#include "ui/controllers/views.h"
#include "ui/picture/picture.h"
#include "ui/sides.h"
#include "ui/widgets/dialog.h"

#include <inttypes.h>
#include <stdlib.h>

static const Network *network_on(const App *app, size_t side) {
    return side_get(app, side).model->placement.network;
}

/* These two are of the side that holds the selection. */
static const Network *network_of(const App *app) {
    return network_on(app, side_selected(app));
}

static const Target *selection_of(const App *app) {
    return side_get(app, side_selected(app)).selection;
}

static void select_node(App *app, size_t side, NodeId node) {
    app_select(app, side, (Target){.kind = TARGET_NODE, .node = node});
}

/* Selects the channel of `vertex` that comes after or before `known`, or else its first. */
static void select_channel_of(App *app, size_t side, VertexId vertex, ChannelId known,
                              int direction) {
    Error error;
    ChannelId *channels = memory_new(network_on(app, side)->most_degree, sizeof *channels, &error);
    if (!channels)
        return;
    size_t count = network_channels_of(network_on(app, side), vertex, channels), next = 0;
    for (size_t i = 0; i < count; i++)
        if (channels[i] == known)
            next = ring_step(i, direction, count);
    if (count > 0)
        app_select(app, side, (Target){.kind = TARGET_CHANNEL, .channel = channels[next]});
    free(channels);
}

static bool find_switch(const Network *network, Span name, VertexId *vertex) {
    for (*vertex = network->node_count; *vertex < network_vertex_count(network); ++*vertex)
        if (span_is(name, network_name(network, *vertex).text))
            return true;
    return false;
}

/* A name comes before a number, since a host may be called "12". A switch cannot be selected, so
 * its first channel is. */
static bool go_to_node(App *app, size_t side, const char *text, Error *error) {
    const Network *network = network_on(app, side);
    uint32_t last = network->node_count - 1;
    VertexId vertex;
    int64_t number;
    if (network->names && topology_find_host(network, span_of(text), &vertex, error))
        number = vertex;
    else if (find_switch(network, span_of(text), &vertex)) {
        select_channel_of(app, side, vertex, CHANNEL_NONE, 1);
        return true;
    } else if (!notation_parse_integer(span_of(text), 0, last, &number, error))
        return FAIL(error, "%sThe nodes are numbered from 0 to %" PRIu32 ".",
                    network->names ? "No host or switch has that name. " : "", last);
    select_node(app, side, (NodeId)number);
    pictures_centre(app, side, (NodeId)number);
    return true;
}

/* In a comparison the other side is searched too. */
static bool accept_node(void *context, const char *text, Error *error) {
    App *app = context;
    size_t side = side_selected(app);
    Error ignored;
    return go_to_node(app, side, text, error) ||
           (side_count(app) > 1 && go_to_node(app, !side, text, &ignored));
}

void select_ask_node(App *app) {
    bool named = network_on(app, 0)->names || network_on(app, side_count(app) - 1)->names;
    const char *hint = named ? "A number, or the name of a host or a switch." : NULL;
    dialog_prompt(app->shell, (Prompt){"Go to node", "Node", "", hint, accept_node, app});
}

/* The selected node, or the node or switch that the selected channel leaves; else node 0. */
static VertexId selected_vertex(const App *app) {
    const Target *selection = selection_of(app);
    if (selection->kind == TARGET_CHANNEL)
        return network_channel_from(network_of(app), selection->channel);
    return selection->node < network_of(app)->node_count ? selection->node : 0;
}

void select_next_node(App *app, int direction) {
    const Network *network = network_of(app);
    size_t node = selected_vertex(app);
    if (selection_of(app)->kind == TARGET_NODE)
        node = ring_step(node, direction, network->node_count);
    else if (node >= network->node_count)
        node = network_channel_to(network, selection_of(app)->channel);
    select_node(app, side_selected(app), node < network->node_count ? (NodeId)node : 0);
}

bool select_has_channel(const App *app) {
    return selection_of(app)->kind == TARGET_CHANNEL;
}

void select_next_channel(App *app, int direction) {
    select_channel_of(app, side_selected(app), selected_vertex(app),
                      select_has_channel(app) ? selection_of(app)->channel : CHANNEL_NONE,
                      direction);
}

/* It starts after the way back, so that it goes somewhere new if it can. */
void select_onward(App *app) {
    const Network *network = network_of(app);
    VertexId end = network_channel_to(network, selection_of(app)->channel);
    select_channel_of(app, side_selected(app), end,
                      network_channel_between(network, end, selected_vertex(app)), 1);
}

typedef struct {
    ChannelId channel; /* CHANNEL_NONE if none is in use */
    double value;
} HottestChannel;

static bool find_hottest(Sampler *sampler, ParameterId parameter, HottestChannel *hottest,
                         Error *error) {
    Values values;
    if (!sampler_values(sampler, parameter, &values, error))
        return false;
    *hottest = (HottestChannel){CHANNEL_NONE, 0};
    for (uint32_t i = 0; i < values.active_count; i++)
        if (i == 0 || values.values[values.active[i]] > hottest->value)
            *hottest = (HottestChannel){values.active[i], values.values[values.active[i]]};
    return true;
}

void select_hottest(App *app) {
    const Parameter *shown = parameter_get(app_view(app)->channel);
    shown = shown->type == TYPE_CATEGORY ? parameter_get(PARAM_CHANNEL_LOAD) : shown;
    HottestChannel hottest[2] = {{CHANNEL_NONE}, {CHANNEL_NONE}};
    Error error;
    for (size_t i = 0; i < side_count(app); i++) {
        if (!find_hottest(side_get(app, i).sampler, shown->id, &hottest[i], &error)) {
            app_show_error(app, "Cannot find the hottest channel", &error);
            return;
        }
    }
    size_t side = hottest[0].channel == CHANNEL_NONE || hottest[1].value > hottest[0].value;
    if (hottest[side].channel == CHANNEL_NONE) {
        app_notice(app, "No channel is in use at this moment");
        return;
    }
    Target target = {.kind = TARGET_CHANNEL, .channel = hottest[side].channel};
    app_select(app, side, target);
    if (side_count(app) > 1)
        app_notice(app, "%s%s is hottest, at %s. The most%s is %s.",
                   inspect_name(side_get(app, side).model, &target).text, side_phrase(app, side),
                   value_brief(shown->type, hottest[side].value).text, side_phrase(app, !side),
                   value_brief(shown->type, hottest[!side].value).text);
}

void select_row(void *context, const SheetRow *row) {
    App *app = context;
    Target target = row->target;
    Error error;
    if (app->pending & CHANGED_TRACE ||
        row->side >= side_count(app)) /* the row is of the trace before */
        return;
    if (row->message != MESSAGE_NONE &&
        !inspect_find_message(side_index(app, row->side), row->message, &target, &error))
        app_show_error(app, "Cannot read the message", &error);
    if (target.kind != TARGET_NONE)
        app_select(app, row->side, target);
    if (row->time != NANOS_NEVER) {
        playback_pause(app);
        playback_seek(app, row->time);
        const char *change = views_reveal_jam(app);
        if (change)
            app_notice(app, "%s, since the load is a mean and has not risen yet", change);
    }
}
