/* What the views of networks with switches share: the switches of the part that is shown, level by
 * level and in the order in which they are drawn, and the rules for which view suits it. */
#ifndef SEECUBE_VIEWS_NETWORK_FABRIC_MAP_H
#define SEECUBE_VIEWS_NETWORK_FABRIC_MAP_H

#include "network/fabric.h"
#include "network/part.h"

/* It borrows the network and the part, and owns the arrays. A leaf is a switch of level 1. A pod is
 * a set of switches of levels 1 and 2 that are joined without those above. */
typedef struct {
    const Network *network;
    const NetworkPart *part;
    uint32_t height;    /* the highest level */
    VertexId *switches; /* level l has switches[first[l]] up to switches[first[l + 1]] */
    uint32_t *first;
    uint32_t *places; /* by vertex: a switch's index in `switches` */
    uint32_t *pods;   /* by vertex; a switch above the pods is counted to one that it serves */
    uint32_t pod_count, leaf_count, host_count;
    uint32_t most_hosts;   /* the links to hosts of one leaf */
    uint32_t switch_links; /* the cables between switches */
    bool layered;          /* each host has links, and only to switches */
    bool several_parents;  /* some switch has cables to more than one above it */
    bool several_links;    /* some host has more than one */
    bool links_across;     /* some cable joins two switches of one level */
} FabricMap;

/* The network must be a fabric. The caller frees the map, also after a failure. */
bool fabric_map_build(const Network *network, const NetworkPart *part, FabricMap *map,
                      Error *error);
void fabric_map_free(FabricMap *map);

/* Lists the channels of the part from a switch to its hosts, and returns how many. `channels` has
 * room for most_hosts, or is NULL. */
uint32_t fabric_map_hosts(const FabricMap *map, VertexId leaf, ChannelId *channels);

/* Whether the tree view can draw it, and whether it has few enough links to draw as lines. */
bool fabric_map_is_small_tree(const FabricMap *map);
bool fabric_map_fits_lines(const FabricMap *map);

/* The name of the view that suits a part of any network best. It never refuses that part. */
const char *suitable_view_name(const Network *network, const NetworkPart *part);

#endif
