/* The traffic between the ranks of a run, summed over time. It depends on no network. */
#ifndef SEECUBE_PLACE_RANK_GRAPH_H
#define SEECUBE_PLACE_RANK_GRAPH_H

#include "base/progress.h"
#include "model/model.h"
#include "trace/trace.h"

/* All that one rank sends to another. */
typedef struct {
    uint32_t source, destination;
    uint64_t bytes, messages;
} RankFlow;

/* A pair of ranks, as one of them sees it. A load is the bytes plus a little for each message, so
 * that empty messages count too. */
typedef struct {
    uint32_t peer;
    float sent, received; /* loads */
} RankArc;

/* It owns its arrays. */
typedef struct {
    uint32_t rank_count;
    RankFlow *flows; /* between different ranks */
    size_t flow_count, flow_capacity;
    size_t *first; /* rank r has arcs[first[r]] up to arcs[first[r + 1]] */
    RankArc *arcs; /* each pair is there twice */
} RankGraph;

/* Sums the messages that the model selects, and those of the collectives that it models. Free the
 * graph also after a failure. */
bool rank_graph_read(const Trace *trace, const Model *model, const Progress *progress,
                     RankGraph *graph, Error *error);
void rank_graph_free(RankGraph *graph);

static inline float arc_weight(const RankArc *arc) {
    return arc->sent + arc->received;
}

static inline size_t rank_graph_arc_count(const RankGraph *graph) {
    return graph->first[graph->rank_count];
}

static inline const RankArc *arcs_begin(const RankGraph *graph, uint32_t rank) {
    return graph->arcs + graph->first[rank];
}

static inline const RankArc *arcs_end(const RankGraph *graph, uint32_t rank) {
    return graph->arcs + graph->first[rank + 1];
}

static inline size_t rank_degree(const RankGraph *graph, uint32_t rank) {
    return graph->first[rank + 1] - graph->first[rank];
}

#endif
