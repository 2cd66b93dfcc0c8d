#include "ui/picture/select.h"

#include "base/memory.h"
#include "inspect/inspect.h"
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

static bool accept_node(void *context, const char *text, Error *error) {
    App *app = context;
    uint32_t last = network_of(app)->node_count - 1;
    int64_t node;
    if (!notation_parse_integer(span_of(text), 0, last, &node, error))
        return FAIL(error, "The nodes are numbered from 0 to %" PRIu32 ".", last);
    app_select(app, 0, (Target){.kind = TARGET_NODE, .node = (NodeId)node});
    pictures_centre(app, (NodeId)node);
    return true;
}

void select_ask_node(App *app) {
    dialog_prompt(app->shell, (Prompt){"Go to node", "Node", "", NULL, accept_node, app});
}

/* The selected node, or the one that the selected channel leaves; else node 0. */
static NodeId selected_node(const App *app) {
    const Target *selection = &app->selection;
    if (selection->kind == TARGET_CHANNEL)
        return network_channel_from(network_of(app), selection->channel);
    return selection->node < network_of(app)->node_count ? selection->node : 0;
}

void select_next_node(App *app, int direction) {
    size_t node = selected_node(app);
    if (app->selection.kind == TARGET_NODE)
        node = ring_step(node, direction, network_of(app)->node_count);
    app_select(app, 0, (Target){.kind = TARGET_NODE, .node = (NodeId)node});
}

void select_next_channel(App *app, int direction) {
    Error error;
    ChannelId *channels = memory_new(network_of(app)->most_degree, sizeof *channels, &error);
    if (!channels)
        return;
    size_t count = network_channels_of(network_of(app), selected_node(app), channels), next = 0;
    for (size_t i = 0; i < count; i++)
        if (app->selection.kind == TARGET_CHANNEL && channels[i] == app->selection.channel)
            next = ring_step(i, direction, count);
    if (count > 0)
        app_select(app, 0, (Target){.kind = TARGET_CHANNEL, .channel = channels[next]});
    free(channels);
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
