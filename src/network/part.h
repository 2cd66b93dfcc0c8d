/* The part of a network that a placement uses: the nodes that hold ranks, and the switches and
 * links on the routes between them. A job on a few hosts of a large site is shown as this part. */
#ifndef SEECUBE_NETWORK_PART_H
#define SEECUBE_NETWORK_PART_H

#include "network/placement.h"

/* A link is in the part with both its channels and all its parallel cables, and so is every link of
 * a node with ranks to a switch. A node that routes only pass through is in it too. The part is the
 * whole network if every node has ranks, and on a cube, a torus or a mesh. Zeroed, it also stands
 * for the whole, but has no counts. */
typedef struct {
    uint32_t node_count, switch_count, channel_count;
    bool *vertices, *channels; /* by VertexId and by ChannelId; NULL for the whole network */
} NetworkPart;

/* With so many nodes that following their routes would take long, it takes in every switch. The
 * part is zeroed on failure. */
bool network_part_find(const Placement *placement, NetworkPart *part, Error *error);
void network_part_free(NetworkPart *part);

static inline bool part_is_whole(const NetworkPart *part) {
    return !part->vertices;
}

static inline bool part_has_vertex(const NetworkPart *part, VertexId vertex) {
    return !part->vertices || part->vertices[vertex];
}

/* The channel must exist. */
static inline bool part_has_channel(const NetworkPart *part, ChannelId channel) {
    return !part->channels || part->channels[channel];
}

#endif
