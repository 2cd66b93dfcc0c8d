#include "place/rank_graph.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "model/collectives/collective_schedule.h"
#include "model/collectives/collectives.h"
#include "model/selection.h"

#include <stdlib.h>

enum { ENVELOPE_BYTES = 64, MOST_FLOWS = 1 << 25 };

typedef struct {
    const Model *model;
    RankGraph *graph;
    Map positions; /* by source and destination: of the flow, from 1 */
} GraphReader;

static uint64_t flow_key(uint32_t source, uint32_t destination) {
    return (uint64_t)source << 32 | destination;
}

static bool add_message(void *context, const Message *message, Error *error) {
    GraphReader *self = context;
    RankGraph *graph = self->graph;
    if (message->source < 0 || message->destination < 0 || message->source == message->destination)
        return true;
    RankFlow added = {(uint32_t)message->source, (uint32_t)message->destination};
    uint64_t *position =
        map_insert(&self->positions, flow_key(added.source, added.destination), error);
    if (!position)
        return false;
    if (*position == 0) {
        if (graph->flow_count == MOST_FLOWS)
            return FAIL(error, "more than %s pairs of ranks exchange messages, too many to place",
                        number_grouped(MOST_FLOWS).text);
        if (!ARRAY_RESERVE(graph->flows, graph->flow_capacity, graph->flow_count + 1, error))
            return false;
        graph->flows[graph->flow_count++] = added;
        *position = graph->flow_count;
    }
    RankFlow *flow = &graph->flows[*position - 1];
    flow->bytes += LESSER(message->bytes, UINT64_MAX - flow->bytes);
    flow->messages++;
    return true;
}

/* The messages of a collective count as sent when its last member enters it. */
static bool add_instance(GraphReader *self, const CollectiveCalls *calls, Scheduler *scheduler,
                         const CollectiveInstance *instance, Error *error) {
    const Transfer *transfers;
    size_t count;
    if (!scheduler_list(scheduler, instance, &transfers, &count, error))
        return false;
    Nanos time = 0;
    for (uint32_t member = 0; member < instance->size; member++)
        time = GREATER(time, collective_members(calls, instance)[member].entry);
    for (const Transfer *at = transfers; at < transfers + count; at++) {
        Message message = collectives_message(
            &(ModelledMessage){time, time, at->bytes, at->source, at->destination, instance->comm});
        if (model_selects(self->model, &message) && !add_message(self, &message, error))
            return false;
    }
    return true;
}

static bool add_collectives(GraphReader *self, const Trace *trace, const Progress *progress,
                            Error *error) {
    if (!self->model->model_collectives || trace_info(trace)->collective_count == 0)
        return true;
    CollectiveCalls calls;
    Scheduler *scheduler = collective_calls_read(trace, false, progress, &calls, error)
                               ? scheduler_new(&calls, &self->model->algorithms, NULL, error)
                               : NULL;
    bool ok = scheduler != NULL;
    size_t count = collective_instance_count(&calls);
    for (size_t i = 0; ok && i < count; i++) {
        const CollectiveInstance *instance = collective_instance_at(&calls, i);
        ok = progress_step(progress, "Summing collectives", i, count, error) &&
             (!collective_has_traffic(instance) ||
              add_instance(self, &calls, scheduler, instance, error));
    }
    scheduler_free(scheduler);
    collective_calls_free(&calls);
    return ok;
}

static float load_of(const RankFlow *flow) {
    return flow ? (float)flow->bytes + ENVELOPE_BYTES * (float)flow->messages : 0;
}

static const RankFlow *reverse_of(const GraphReader *self, const RankFlow *flow) {
    const uint64_t *position =
        map_find(&self->positions, flow_key(flow->destination, flow->source));
    return position ? &self->graph->flows[*position - 1] : NULL;
}

/* A counting sort. Of two opposite flows, the earlier makes the arcs of their pair. */
static bool list_arcs(const GraphReader *self, Error *error) {
    RankGraph *graph = self->graph;
    size_t *first = graph->first = memory_new((size_t)graph->rank_count + 1, sizeof *first, error);
    if (!first)
        return false;
    for (size_t i = 0; i < graph->flow_count; i++) {
        const RankFlow *flow = &graph->flows[i], *reverse = reverse_of(self, flow);
        first[flow->source] += !reverse || flow < reverse;
        first[flow->destination] += !reverse || flow < reverse;
    }
    for (uint32_t rank = 0; rank < graph->rank_count; rank++)
        first[rank + 1] += first[rank];
    graph->arcs = memory_new(first[graph->rank_count], sizeof *graph->arcs, error);
    for (size_t i = graph->flow_count; graph->arcs && i-- > 0;) {
        const RankFlow *flow = &graph->flows[i], *reverse = reverse_of(self, flow);
        if (reverse && reverse < flow)
            continue;
        float forth = load_of(flow), back = load_of(reverse);
        graph->arcs[--first[flow->source]] = (RankArc){flow->destination, forth, back};
        graph->arcs[--first[flow->destination]] = (RankArc){flow->source, back, forth};
    }
    return graph->arcs != NULL;
}

bool rank_graph_read(const Trace *trace, const Model *model, const Progress *progress,
                     RankGraph *graph, Error *error) {
    *graph = (RankGraph){.rank_count = trace_info(trace)->rank_count};
    GraphReader self = {model, graph};
    bool ok = selection_messages(trace, model, add_message, &self, progress, error) &&
              add_collectives(&self, trace, progress, error) && list_arcs(&self, error);
    map_free(&self.positions);
    return ok;
}

void rank_graph_free(RankGraph *graph) {
    free(graph->flows);
    free(graph->first);
    free(graph->arcs);
    *graph = (RankGraph){0};
}
