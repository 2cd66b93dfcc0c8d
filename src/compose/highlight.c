#include "compose/highlight.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "draw/scene/painter.h"

#include <stdlib.h>

static bool is_placed(const Placement *placement, Rank rank) {
    return rank == RANK_FRONT_END || (rank >= 0 && (uint32_t)rank < placement->rank_count);
}

/* False for nothing, and for what is not in this network, as after a change of topology. */
static bool target_ends(const Target *target, const Placement *placement, NodeId *from,
                        NodeId *to) {
    const Network *network = placement->network;
    const Message *message = &target->flight.message;
    *from = target->node;
    *to = target->kind == TARGET_PAIR ? target->peer : target->node;
    if (target->kind == TARGET_MESSAGE) {
        if (!is_placed(placement, message->source) || !is_placed(placement, message->destination))
            return false;
        *from = placement_node(placement, message->source);
        *to = placement_node(placement, message->destination);
    }
    return target->kind != TARGET_NONE && GREATER(*from, *to) <= network->node_count;
}

bool highlight_target(const Target *target, const Placement *placement, Highlight *highlight,
                      ObjectSet selected[LAYER_COUNT], Error *error) {
    const Network *network = placement->network;
    NodeId from = 0, to = 0;
    if (target->kind == TARGET_CHANNEL) {
        selected[LAYER_CHANNELS] = (ObjectSet){&target->channel, 1};
        return true;
    }
    if (!target_ends(target, placement, &from, &to))
        return true;
    *highlight = (Highlight){.nodes = {LESSER(from, to), GREATER(from, to)}};
    selected[LAYER_NODES] = (ObjectSet){highlight->nodes, 2};
    if (highlight->nodes[1] == network->node_count)
        return true;
    size_t hops = network_hops(network, from, to);
    highlight->channels = memory_new(2 * hops, sizeof(ChannelId), error);
    if (!highlight->channels)
        return false;
    size_t count = 0;
    ChannelId channel = 0;
    for (Route route = route_between(network, from, to); route_next(&route, &channel); count++)
        highlight->channels[count] = highlight->channels[hops + count] = channel;
    highlight->hops = highlight->channels + hops;
    highlight->hop_count = count;
    selected[LAYER_CHANNELS] = object_set_sort(highlight->channels, count);
    return true;
}

bool highlight_segment(const PathSegment *segment, const Placement *placement, Highlight *highlight,
                       ObjectSet critical[LAYER_COUNT], Error *error) {
    if (!segment)
        return true;
    Target target = {TARGET_PAIR, placement_node(placement, segment->rank),
                     placement_node(placement, segment->peer)};
    if (!highlight_target(&target, placement, highlight, critical, error))
        return false;
    if (segment->kind != SEGMENT_MESSAGE)
        critical[LAYER_CHANNELS].count = 0;
    return true;
}

void highlight_release(Highlight *highlight) {
    free(highlight->channels);
}
