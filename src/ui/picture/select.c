#include "ui/picture/select.h"

#include "base/memory.h"
#include "inspect/inspect.h"
#include "network/topology.h"
#include "text/notation.h"
#include "ui/controllers/playback.h"
#include "ui/controllers/views.h"
#include "ui/picture/picture.h"
#include "ui/widgets/dialog.h"

#include <inttypes.h>
#include <stdlib.h>

static const Network *network_of(const App *app) {
    return app_model(app)->placement.network;
}

static void select_node(App *app, NodeId node) {
    app_select(app, 0, (Target){.kind = TARGET_NODE, .node = node});
}

/* Selects the channel of `vertex` that comes after or before `known`, or else its first. */
static void select_channel_of(App *app, VertexId vertex, ChannelId known, int direction) {
    Error error;
    ChannelId *channels = memory_new(network_of(app)->most_degree, sizeof *channels, &error);
    if (!channels)
        return;
    size_t count = network_channels_of(network_of(app), vertex, channels), next = 0;
    for (size_t i = 0; i < count; i++)
        if (channels[i] == known)
            next = ring_step(i, direction, count);
    if (count > 0)
        app_select(app, 0, (Target){.kind = TARGET_CHANNEL, .channel = channels[next]});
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
static bool accept_node(void *context, const char *text, Error *error) {
    App *app = context;
    const Network *network = network_of(app);
    uint32_t last = network->node_count - 1;
    VertexId vertex;
    int64_t number;
    if (network->names && topology_find_host(network, span_of(text), &vertex, error))
        number = vertex;
    else if (find_switch(network, span_of(text), &vertex)) {
        select_channel_of(app, vertex, CHANNEL_NONE, 1);
        return true;
    } else if (!notation_parse_integer(span_of(text), 0, last, &number, error))
        return FAIL(error, "%sThe nodes are numbered from 0 to %" PRIu32 ".",
                    network->names ? "No host or switch has that name. " : "", last);
    select_node(app, (NodeId)number);
    pictures_centre(app, (NodeId)number);
    return true;
}

void select_ask_node(App *app) {
    const char *hint =
        network_of(app)->names ? "A number, or the name of a host or a switch." : NULL;
    dialog_prompt(app->shell, (Prompt){"Go to node", "Node", "", hint, accept_node, app});
}

/* The selected node, or the node or switch that the selected channel leaves; else node 0. */
static VertexId selected_vertex(const App *app) {
    const Target *selection = &app->selection;
    if (selection->kind == TARGET_CHANNEL)
        return network_channel_from(network_of(app), selection->channel);
    return selection->node < network_of(app)->node_count ? selection->node : 0;
}

void select_next_node(App *app, int direction) {
    const Network *network = network_of(app);
    size_t node = selected_vertex(app);
    if (app->selection.kind == TARGET_NODE)
        node = ring_step(node, direction, network->node_count);
    else if (node >= network->node_count)
        node = network_channel_to(network, app->selection.channel);
    select_node(app, node < network->node_count ? (NodeId)node : 0);
}

bool select_has_channel(const App *app) {
    return app->selection.kind == TARGET_CHANNEL;
}

void select_next_channel(App *app, int direction) {
    select_channel_of(app, selected_vertex(app),
                      select_has_channel(app) ? app->selection.channel : CHANNEL_NONE, direction);
}

/* It starts after the way back, so that it goes somewhere new if it can. */
void select_onward(App *app) {
    const Network *network = network_of(app);
    VertexId end = network_channel_to(network, app->selection.channel);
    select_channel_of(app, end, network_channel_between(network, end, selected_vertex(app)), 1);
}

void select_hottest(App *app) {
    ParameterId shown = app_view(app)->channel;
    Values values;
    Error error;
    if (!sampler_values(app->sampler,
                        parameter_get(shown)->type == TYPE_CATEGORY ? PARAM_CHANNEL_LOAD : shown,
                        &values, &error)) {
        app_show_error(app, "Cannot find the hottest channel", &error);
        return;
    }
    if (values.active_count == 0) {
        app_notice(app, "No channel is in use at this moment");
        return;
    }
    ChannelId hottest = values.active[0];
    for (uint32_t i = 1; i < values.active_count; i++)
        if (values.values[values.active[i]] > values.values[hottest])
            hottest = values.active[i];
    app_select(app, 0, (Target){.kind = TARGET_CHANNEL, .channel = hottest});
}

void select_row(void *context, const SheetRow *row) {
    App *app = context;
    Target target = row->target;
    Error error;
    if (app->pending & CHANGED_TRACE) /* the row is of the trace before */
        return;
    if (row->message != MESSAGE_NONE &&
        !inspect_find_message(app_index(app), row->message, &target, &error))
        app_show_error(app, "Cannot read the message", &error);
    if (target.kind != TARGET_NONE)
        app_select(app, 0, target);
    if (row->time != NANOS_NEVER) {
        playback_pause(app);
        playback_seek(app, row->time);
        views_reveal_jam(app);
    }
}
