/* Fat trees, wired and routed (D-mod-k) as SimGrid does it. The nodes are level 0. A switch of
 * level l has children[l] children, and each of those has parents[l] parents, with cables[l]
 * parallel cables to each.
 *
 * A vertex's position in its level l is a number whose digits, lowest first, have the bases
 * parents[1..l] and then children[l + 1..]. A switch is joined to the vertices one level down whose
 * positions differ from its own only in digit l. */
#ifndef SEECUBE_NETWORK_TOPOLOGIES_FAT_TREE_H
#define SEECUBE_NETWORK_TOPOLOGIES_FAT_TREE_H

#include "network/network.h"

enum { FAT_TREE_MOST_LEVELS = 8 };

typedef struct {
    uint32_t children, parents, cables; /* 0 at level 0 */
    uint32_t nodes_below;               /* under one vertex of this level */
    uint32_t peers;                     /* the vertices of this level above the same nodes */
    VertexId first_vertex;
    uint32_t first_cable; /* of those to the level below; they run by child, parent and cable */
} FatTreeLevel;

typedef struct {
    uint32_t height;
    FatTreeLevel levels[FAT_TREE_MOST_LEVELS + 1];
} FatTree;

/* The `build` function of topology.h. It takes SimGrid's "2;6,4;1,3;1,1", or the same lists as
 * "6x4/1x3/1x1". There the cables may be left out, and so may the parents, for a full bisection. */
Network *fat_tree_build(Span text, uint32_t least_nodes, Error *error);

/* NULL for another kind of network. */
const FatTree *network_fat_tree(const Network *network);

#endif
