#include "merge/clocks/fit/graph.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>

#define UNSEEN UINT32_MAX

bool graph_add(Graph *graph, uint32_t from, uint32_t to, Error *error) {
    Arc arc = {from, to};
    graph->arc_count++;
    return scratch_append(&graph->arc_store, &arc, sizeof arc, error);
}

bool graph_finish(Graph *graph, uint32_t node_count, Error *error) {
    uint32_t *out = graph->first_arc[GRAPH_FORWARD] =
        memory_new(node_count + 2, sizeof *out, error);
    uint32_t *in = graph->first_arc[GRAPH_BACKWARD] = memory_new(node_count + 1, sizeof *in, error);
    if (!out || !in ||
        !scratch_resize(&graph->outgoing_store, graph->arc_count * sizeof(uint32_t), error))
        return false;
    graph->node_count = node_count;
    graph->arcs = graph->arc_store.bytes;
    graph->outgoing = graph->outgoing_store.bytes;
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        out[graph->arcs[i].from + 2]++;
        in[graph->arcs[i].to + 1]++;
    }
    for (uint32_t node = 0; node < node_count; node++) {
        out[node + 2] += out[node + 1];
        in[node + 1] += in[node];
    }
    for (uint32_t i = 0; i < graph->arc_count; i++)
        graph->outgoing[out[graph->arcs[i].from + 1]++] = i;
    return true;
}

void graph_free(Graph *graph) {
    free(graph->first_arc[GRAPH_FORWARD]);
    free(graph->first_arc[GRAPH_BACKWARD]);
    scratch_free(&graph->arc_store);
    scratch_free(&graph->outgoing_store);
    *graph = (Graph){0};
}

uint32_t graph_find(const Graph *graph, uint32_t from, uint32_t to) {
    uint32_t low = graph->first_arc[GRAPH_BACKWARD][to];
    uint32_t high = graph->first_arc[GRAPH_BACKWARD][to + 1];
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (graph->arcs[middle].from == from)
            return middle;
        if (graph->arcs[middle].from < from)
            low = middle + 1;
        else
            high = middle;
    }
    return UINT32_MAX;
}

/* Lists the nodes as depth-first searches finish with them. `stack` and `next` are working room. */
static void list_by_finish(const Graph *graph, uint32_t *finished, uint32_t *stack,
                           uint32_t *next) {
    const uint32_t *first = graph->first_arc[GRAPH_FORWARD];
    for (uint32_t node = 0; node < graph->node_count; node++)
        next[node] = UNSEEN;
    for (uint32_t root = 0; root < graph->node_count; root++) {
        if (next[root] != UNSEEN)
            continue;
        next[root] = first[root];
        stack[0] = root;
        for (uint32_t depth = 1; depth > 0;) {
            uint32_t node = stack[depth - 1];
            if (next[node] == first[node + 1]) {
                *finished++ = node;
                depth--;
                continue;
            }
            uint32_t to = graph->arcs[graph->outgoing[next[node]++]].to;
            if (next[to] == UNSEEN) {
                next[to] = first[to];
                stack[depth++] = to;
            }
        }
    }
}

/* Kosaraju's method. */
bool graph_components(const Graph *graph, uint32_t *component, uint32_t *order, Error *error) {
    uint32_t *finished = memory_new(graph->node_count, sizeof *finished, error);
    if (!finished)
        return false;
    list_by_finish(graph, finished, order, component);
    for (uint32_t node = 0; node < graph->node_count; node++)
        component[node] = UNSEEN;
    const uint32_t *first = graph->first_arc[GRAPH_BACKWARD];
    uint32_t listed = 0, count = 0;
    for (uint32_t i = graph->node_count; i-- > 0;) {
        if (component[finished[i]] != UNSEEN)
            continue;
        component[finished[i]] = count;
        order[listed++] = finished[i];
        for (uint32_t done = listed - 1; done < listed; done++) {
            for (uint32_t arc = first[order[done]]; arc < first[order[done] + 1]; arc++) {
                uint32_t from = graph->arcs[arc].from;
                if (component[from] == UNSEEN) {
                    component[from] = count;
                    order[listed++] = from;
                }
            }
        }
        count++;
    }
    free(finished);
    return true;
}

/* A tournament tree over the nodes: each inner place holds the nearer of its two below. */
typedef struct {
    uint32_t *places;
    uint32_t leaves;
    const Nanos *distances;
} Frontier;

static void frontier_set(const Frontier *frontier, uint32_t node, bool present) {
    uint32_t place = frontier->leaves + node;
    frontier->places[place] = present ? node : UNSEEN;
    for (place /= 2; place > 0; place /= 2) {
        uint32_t a = frontier->places[2 * place], b = frontier->places[2 * place + 1];
        bool second =
            a == UNSEEN || (b != UNSEEN && frontier->distances[b] < frontier->distances[a]);
        frontier->places[place] = second ? b : a;
    }
}

/* Dijkstra's method. */
bool graph_distances(const Graph *graph, GraphDirection direction, Nanos *distances, Error *error) {
    uint32_t count = graph->node_count;
    Frontier frontier = {memory_new(2 * (size_t)count, sizeof(uint32_t), error), count, distances};
    if (!frontier.places)
        return false;
    for (uint32_t node = 0; node < count; node++) {
        distances[node] = node == 0 ? 0 : NANOS_NEVER;
        frontier.places[node] = frontier.places[count + node] = UNSEEN;
    }
    const uint32_t *first = graph->first_arc[direction];
    for (uint32_t node = 0; node != UNSEEN; node = frontier.places[1]) {
        frontier_set(&frontier, node, false);
        for (uint32_t i = first[node]; i < first[node + 1]; i++) {
            const Arc *arc = &graph->arcs[direction == GRAPH_FORWARD ? graph->outgoing[i] : i];
            uint32_t other = direction == GRAPH_FORWARD ? arc->to : arc->from;
            Nanos distance =
                distances[node] + CLAMPED(arc->length, 0, NANOS_LIMIT - distances[node]);
            if (distance < distances[other]) {
                distances[other] = distance;
                frontier_set(&frontier, other, true);
            }
        }
    }
    free(frontier.places);
    return true;
}
