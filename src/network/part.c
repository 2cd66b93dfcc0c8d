#include "network/part.h"

#include "base/memory.h"
#include "network/fabric.h"

#include <stdlib.h>

enum { MOST_ROUTES = 6000000 };

typedef struct {
    const Network *network;
    NetworkPart *part;
    NodeId *nodes, *sources; /* those with ranks, and those of them whose routes are followed */
    uint32_t node_count, source_count;

    /* If each node has one link, the source can only choose among parallel cables. Then one node
     * stands for all on its switch, and routes to one destination stay together once they meet. */
    bool routes_merge;
    uint32_t *marks; /* by vertex: 1 + the last destination to which a route passed it */
} PartSearch;

static void list_sources(PartSearch *search) {
    const Network *network = search->network;
    uint32_t count;
    search->routes_merge = true;
    for (uint32_t i = 0; i < search->node_count; i++) {
        fabric_channels_of(network, search->nodes[i], &count);
        search->routes_merge &= count == 1;
    }
    for (uint32_t i = 0; i < search->node_count; i++) {
        NodeId node = search->nodes[i];
        const ChannelId *own = fabric_channels_of(network, node, &count);
        bool stands_for_more = !search->routes_merge;
        search->part->vertices[node] = true;
        for (uint32_t k = 0; k < count; k++) {
            VertexId peer = network_channel_to(network, own[k]);
            stands_for_more |= peer < network->node_count || !search->part->vertices[peer];
            if (peer >= network->node_count)
                search->part->vertices[peer] = search->part->channels[own[k]] = true;
        }
        if (stands_for_more)
            search->sources[search->source_count++] = node;
    }
}

static void follow_routes(PartSearch *search) {
    for (const NodeId *to = search->nodes; to < search->nodes + search->node_count; to++)
        for (uint32_t i = 0; i < search->source_count; i++) {
            Route route = route_between(search->network, search->sources[i], *to);
            for (ChannelId channel; route_next(&route, &channel);) {
                search->part->channels[channel] = true;
                if (search->routes_merge && search->marks[route.at] == *to + 1)
                    break;
                search->marks[route.at] = *to + 1;
            }
        }
}

static void take_every_switch(const Network *network, NetworkPart *part) {
    for (ChannelId channel = 0; channel < network->channel_count; channel++) {
        VertexId from = network_channel_from(network, channel);
        VertexId to = network_channel_to(network, channel);
        part->channels[channel] |=
            !network->switch_count || (from >= network->node_count && to >= network->node_count);
    }
}

/* Adds the channels back, the parallel cables and the vertices at their ends. */
static void complete_links(const Network *network, NetworkPart *part) {
    for (VertexId vertex = 0; vertex < network_vertex_count(network); vertex++) {
        uint32_t count;
        const ChannelId *own = fabric_channels_of(network, vertex, &count);
        for (uint32_t first = 0, end = 0; first < count; first = end) {
            VertexId peer = network_channel_to(network, own[first]);
            bool used = false;
            for (; end < count && network_channel_to(network, own[end]) == peer; end++)
                used |= part->channels[own[end]] || part->channels[fabric_reverse(own[end])];
            for (uint32_t i = first; i < end; i++)
                part->channels[own[i]] = used;
            part->channel_count += used ? end - first : 0;
            part->vertices[vertex] |= used;
        }
        part->node_count += part->vertices[vertex] && vertex < network->node_count;
        part->switch_count += part->vertices[vertex] && vertex >= network->node_count;
    }
}

static bool has_ranks(const Placement *placement, NodeId node) {
    return placement->first_rank[node + 1] > placement->first_rank[node];
}

bool network_part_find(const Placement *placement, NetworkPart *part, Error *error) {
    const Network *network = placement->network;
    uint32_t used = 0;
    for (NodeId node = 0; network_is_fabric(network) && node < network->node_count; node++)
        used += has_ranks(placement, node);
    if (used == 0 || used == network->node_count) {
        *part = (NetworkPart){network->node_count, network->switch_count, network->channel_count};
        return true;
    }
    *part = (NetworkPart){
        .vertices = memory_new(network_vertex_count(network), sizeof(bool), error),
        .channels = memory_new(network->channel_slots, sizeof(bool), error),
    };
    PartSearch search = {network, part, memory_new(used, sizeof(NodeId), error),
                         memory_new(used, sizeof(NodeId), error)};
    search.marks = memory_new(network_vertex_count(network), sizeof *search.marks, error);
    bool ok = part->vertices && part->channels && search.nodes && search.sources && search.marks;
    if (ok) {
        for (NodeId node = 0; node < network->node_count; node++)
            if (has_ranks(placement, node))
                search.nodes[search.node_count++] = node;
        list_sources(&search);
        if ((uint64_t)search.source_count * used <= MOST_ROUTES)
            follow_routes(&search);
        else
            take_every_switch(network, part);
        complete_links(network, part);
    } else {
        network_part_free(part);
    }
    free(search.nodes);
    free(search.sources);
    free(search.marks);
    return ok;
}

void network_part_free(NetworkPart *part) {
    free(part->vertices);
    free(part->channels);
    *part = (NetworkPart){0};
}
