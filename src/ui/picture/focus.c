#include "ui/picture/focus.h"

#include "analysis/levels.h"
#include "base/memory.h"
#include "network/fabric.h"
#include "ui/controllers/loader.h"
#include "ui/controllers/playback.h"
#include "ui/picture/picture.h"
#include "ui/sides.h"

#include <inttypes.h>
#include <stdlib.h>

static const Target *selected(const App *app) {
    return side_get(app, side_selected(app)).selection;
}

static const Placement *placement_of(const App *app) {
    return &side_get(app, side_selected(app)).model->placement;
}

/* The node at one end of the selection. False for a switch or the front end. */
static bool find_end(const App *app, int direction, NodeId *node) {
    const Target *target = selected(app);
    const Network *network = placement_of(app)->network;
    const Message *message = &target->flight.message;
    if (target->kind == TARGET_CHANNEL)
        *node =
            (direction < 0 ? network_channel_from : network_channel_to)(network, target->channel);
    else if (target->kind == TARGET_MESSAGE)
        *node = placement_node(placement_of(app),
                               direction < 0 ? message->source : message->destination);
    else
        *node = direction > 0 && target->kind == TARGET_PAIR ? target->peer : target->node;
    return target->kind != TARGET_NONE && *node < network->node_count;
}

bool focus_can_zoom(const App *app) {
    NodeId node;
    return app_view(app)->kind->network && (find_end(app, -1, &node) || find_end(app, 1, &node));
}

void focus_zoom(App *app) {
    NodeId node;
    if (find_end(app, -1, &node) || find_end(app, 1, &node))
        pictures_close_in(app, side_selected(app), node);
}

bool focus_starts_at_node(const App *app) {
    return selected(app)->kind != TARGET_NODE && find_end(app, -1, &(NodeId){0});
}

bool focus_ends_at_node(const App *app) {
    return selected(app)->kind != TARGET_NODE && find_end(app, 1, &(NodeId){0});
}

void focus_end(App *app, int direction) {
    NodeId node;
    if (find_end(app, direction, &node))
        app_select(app, side_selected(app), (Target){.kind = TARGET_NODE, .node = node});
}

static uint32_t cable_number(const Network *network, ChannelId channel) {
    return network_is_fabric(network) ? levels_cable_of(network, channel).number : 0;
}

/* Of parallel cables, it is in the same one. */
static ChannelId opposite(const App *app) {
    const Network *network = placement_of(app)->network;
    ChannelId channel = selected(app)->channel, found = CHANNEL_NONE;
    Error ignored;
    ChannelId *back = memory_new(network->most_degree, sizeof *back, &ignored);
    uint32_t count =
        back ? network_channels_of(network, network_channel_to(network, channel), back) : 0;
    for (uint32_t i = 0; i < count; i++)
        if (network_channel_to(network, back[i]) == network_channel_from(network, channel) &&
            cable_number(network, back[i]) == cable_number(network, channel))
            found = back[i];
    free(back);
    return found;
}

bool focus_has_opposite(const App *app) {
    return selected(app)->kind == TARGET_CHANNEL && opposite(app) != CHANNEL_NONE;
}

void focus_opposite(App *app) {
    app_select(app, side_selected(app), (Target){.kind = TARGET_CHANNEL, .channel = opposite(app)});
}

bool focus_has_message(const App *app) {
    return selected(app)->kind == TARGET_MESSAGE;
}

void focus_flight(App *app) {
    playback_pause(app);
    playback_seek(app, selected(app)->flight.start);
}

static bool holds_ranks(const Placement *placement, NodeId node) {
    return node == placement->network->node_count ||
           placement->first_rank[node + 1] > placement->first_rank[node];
}

bool focus_has_ranks(const App *app) {
    return selected(app)->kind == TARGET_NODE &&
           holds_ranks(placement_of(app), selected(app)->node);
}

bool focus_can_filter(const App *app) {
    const Target *target = selected(app);
    return focus_has_ranks(app) || target->kind == TARGET_MESSAGE ||
           (target->kind == TARGET_PAIR && holds_ranks(placement_of(app), target->node) &&
            holds_ranks(placement_of(app), target->peer));
}

static void write_rank_test(FILE *stream, const char *name, Rank rank) {
    if (rank < 0)
        fprintf(stream, "%s == host", name);
    else
        fprintf(stream, "%s == %" PRId32, name, rank);
}

static void write_node_test(FILE *stream, const char *name, const Placement *placement,
                            NodeId node) {
    if (node == placement->network->node_count) {
        write_rank_test(stream, name, RANK_FRONT_END);
        return;
    }
    const Rank *ranks = placement->ranks + placement->first_rank[node];
    size_t count = placement->first_rank[node + 1] - placement->first_rank[node];
    if (count == 1) {
        write_rank_test(stream, name, ranks[0]);
        return;
    }
    fprintf(stream, "%s in {", name);
    for (size_t first = 0, last; first < count; first = last + 1) {
        for (last = first; last + 1 < count && ranks[last + 1] == ranks[last] + 1;)
            last++;
        fprintf(stream, "%s%" PRId32, first ? ", " : "", ranks[first]);
        if (last > first)
            fprintf(stream, "..%" PRId32, ranks[last]);
    }
    fputc('}', stream);
}

static void write_test(FILE *stream, const Target *target, const Placement *placement, int flags) {
    const Message *message = &target->flight.message;
    bool is_message = target->kind == TARGET_MESSAGE, is_node = target->kind == TARGET_NODE;
    if (is_message || (!is_node && target->of_ranks)) {
        write_rank_test(stream, "source", is_message ? message->source : target->source);
        write_rank_test(stream, " && destination",
                        is_message ? message->destination : target->destination);
        return;
    }
    if (flags & ONLY_SENT)
        write_node_test(stream, "source", placement, target->node);
    if (flags == (ONLY_SENT | ONLY_RECEIVED))
        fputs(is_node ? " || " : " && ", stream);
    if (flags & ONLY_RECEIVED)
        write_node_test(stream, "destination", placement, is_node ? target->node : target->peer);
}

static void apply_filter(App *app, char *filter) {
    ModelOptions options = app->settings->model;
    options.filter = filter;
    Error error;
    if (!loader_change_model(app, &options, &error))
        app_show_error(app, "Cannot apply the filter", &error);
}

void focus_filter(App *app, int flags) {
    char *filter = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&filter, &size);
    if (!stream)
        return;
    if (focus_is_filtered(app))
        fprintf(stream, "(%s) && (", app->settings->model.filter);
    write_test(stream, selected(app), placement_of(app), flags);
    fputs(focus_is_filtered(app) ? ")" : "", stream);
    if (fclose(stream) == 0)
        apply_filter(app, filter);
    free(filter);
}

bool focus_is_filtered(const App *app) {
    return app->settings->model.filter != NULL;
}

void focus_clear_filter(App *app) {
    apply_filter(app, NULL);
}
