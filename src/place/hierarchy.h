/* A network as nested groups. At level 0 each vertex is alone. Each further level joins the groups
 * that have links of the next level between them: the nodes of a switch, then the switches of a
 * pod, and so on. A cube, torus or mesh has only level 0. */
#ifndef SEECUBE_PLACE_HIERARCHY_H
#define SEECUBE_PLACE_HIERARCHY_H

#include "place/allocation.h"

/* It owns its arrays. */
typedef struct {
    uint32_t level_count; /* those at which the allocation has more than one group */
    VertexId *groups[NETWORK_MOST_DIMENSIONS + 1]; /* by vertex: the lowest vertex of its group */
    uint32_t *nodes; /* of the allocation, so that every group's are together */
} Hierarchy;

/* Free it also after a failure. */
bool hierarchy_build(const Allocation *allocation, Hierarchy *hierarchy, Error *error);
void hierarchy_free(Hierarchy *hierarchy);

/* The groups of the highest level as a graph, in the form that Scotch takes. Those of the
 * allocation come first, in the order of `nodes`. It owns its arrays. */
typedef struct {
    int32_t count, allocated;
    int32_t *first, *peers;
    int32_t *slots;   /* by group; 1 for those outside the allocation */
    bool equidistant; /* as the branches of a tree are, and the groups of a dragonfly */
} GroupGraph;

/* Free it also after a failure. */
bool group_graph_build(const Allocation *allocation, const Hierarchy *hierarchy, GroupGraph *graph,
                       Error *error);
void group_graph_free(GroupGraph *graph);

#endif
