/* Hypercubes, tori and meshes: networks with no switches, whose nodes have coordinates. The first
 * coordinate changes fastest in a node's number. A route corrects the lowest dimension first. */
#ifndef SEECUBE_NETWORK_TOPOLOGIES_CARTESIAN_H
#define SEECUBE_NETWORK_TOPOLOGIES_CARTESIAN_H

#include "network/network.h"

/* The `build` functions of topology.h. */
Network *hypercube_build(Span text, uint32_t least_nodes, Error *error);
Network *torus_build(Span sizes, uint32_t least_nodes, Error *error);
Network *mesh_build(Span sizes, uint32_t least_nodes, Error *error);

/* Fails with a usage error that names the limit if there is no such cube. */
bool hypercube_check(uint64_t dimensions, Error *error);

/* The dimensions of the smallest cube with at least that many nodes. */
uint32_t hypercube_dimensions(uint32_t least_nodes);

bool network_is_cartesian(const Network *network);

/* The rest is only for such networks. */

uint32_t cartesian_size(const Network *network, uint32_t dimension);

/* The step in a node's number along a dimension. */
uint32_t cartesian_stride(const Network *network, uint32_t dimension);

uint32_t cartesian_coordinate(const Network *network, NodeId node, uint32_t dimension);

/* Whether a link joins the last node of a row to the first. A ring of two has only one link. */
bool cartesian_wraps(const Network *network, uint32_t dimension);

/* The channel from a node to its next or previous neighbour along a dimension, or CHANNEL_NONE at
 * the edge of a mesh. In a dimension of size 2 it is the node's only one, in either direction. */
ChannelId cartesian_channel(const Network *network, NodeId node, uint32_t dimension, bool forward);

#endif
