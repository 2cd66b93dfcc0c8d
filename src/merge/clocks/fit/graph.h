/* Directed graphs with lengths on their arcs, for the bounds that traffic puts on clocks. */
#ifndef SEECUBE_MERGE_CLOCKS_FIT_GRAPH_H
#define SEECUBE_MERGE_CLOCKS_FIT_GRAPH_H

#include "base/nanos.h"
#include "base/storage/scratch.h"

typedef struct {
    uint32_t from, to;
    Nanos length;
} Arc;

typedef enum { GRAPH_FORWARD, GRAPH_BACKWARD } GraphDirection;

/* Zeroed, it is empty and ready. */
typedef struct {
    uint32_t node_count, arc_count;
    Arc *arcs;              /* by `to`, then by `from` */
    uint32_t *first_arc[2]; /* by direction and node, and one more: where its arcs start */
    uint32_t *outgoing;     /* arcs, by `from` */
    Scratch arc_store, outgoing_store;
} Graph;

/* Arcs are added in their order, and then the graph is finished. */
bool graph_add(Graph *graph, uint32_t from, uint32_t to, Error *error);
bool graph_finish(Graph *graph, uint32_t node_count, Error *error);
void graph_free(Graph *graph);

/* The number of an arc, or UINT32_MAX. */
uint32_t graph_find(const Graph *graph, uint32_t from, uint32_t to);

/* Numbers the strongly connected components so that arcs never lead to a lower one. `order` gets
 * the nodes, sorted by component. */
bool graph_components(const Graph *graph, uint32_t *component, uint32_t *order, Error *error);

/* The shortest distances from node 0, or to it; NANOS_NEVER where there is no path. A negative
 * length counts as 0. */
bool graph_distances(const Graph *graph, GraphDirection direction, Nanos *distances, Error *error);

#endif
