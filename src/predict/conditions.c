#include "predict/conditions.h"

#include "base/memory.h"

#include <stdlib.h>

static bool changes_network(const Model *recorded, const Scenario *scenario) {
    return scenario->placement &&
           scenario->placement->network->key != recorded->placement.network->key;
}

static bool changes_machine(const Model *recorded, const Scenario *scenario) {
    return scenario->machine && scenario->machine != recorded->machine;
}

static Model model_in_scenario(const Model *recorded, const Scenario *scenario) {
    Nanos latency = changes_machine(recorded, scenario) ? NANOS_NEVER : recorded->latency;
    return (Model){.placement = scenario->placement ? *scenario->placement : recorded->placement,
                   .machine = scenario->machine ? scenario->machine : recorded->machine,
                   .bandwidth = scenario->bandwidth,
                   .latency = time_spec_resolve(scenario->latency, 0, latency)};
}

MessageCosts costs_in_scenario(const Model *recorded, MessageCosts costs,
                               const Scenario *scenario) {
    Model model = model_in_scenario(recorded, scenario);
    LinkSpeed own = link_speed_of_model(&model);
    if (changes_machine(recorded, scenario)) {
        costs.speed = own;
        costs.host_latency = own.latency;
        costs.hop_share = costs.burst = 0;
    } else if (own.source == SPEED_GIVEN ||
               (own.source == SPEED_NETWORK && changes_network(recorded, scenario))) {
        costs.speed.bandwidth = own.bandwidth;
        costs.speed.source = own.source;
    }
    if (scenario->latency.kind != TIME_UNSET) {
        costs.speed.latency = model.latency;
        costs.hop_share = 0;
    }
    return costs;
}

/* On the recorded network, a rank that moves to a node is on the host that ran that node's ranks.
 */
static bool find_hosts(const TraceInfo *info, const Model *recorded, Conditions *self,
                       Error *error) {
    self->host_of = memory_new(info->rank_count, sizeof *self->host_of, error);
    if (!self->host_of || self->changes_network || recorded->on_one_host)
        return self->host_of != NULL;
    const Placement *before = &recorded->placement;
    for (uint32_t rank = 0; rank < info->rank_count; rank++) {
        NodeId node = self->model.placement.node_of[rank];
        if (before->first_rank[node] == before->first_rank[node + 1])
            continue;
        size_t there =
            node == before->node_of[rank] ? rank : (size_t)before->ranks[before->first_rank[node]];
        self->host_of[rank] = there < info->host_count ? info->host_of[there] : NAME_NONE;
    }
    return true;
}

bool conditions_make(const TraceInfo *info, const Model *recorded, MessageCosts costs,
                     const Scenario *scenario, Conditions *conditions, Error *error) {
    *conditions = (Conditions){
        model_in_scenario(recorded, scenario), costs_in_scenario(recorded, costs, scenario),
        .unlimited = scenario->unlimited, .changes_network = changes_network(recorded, scenario)};
    const Placement *placement = &conditions->model.placement;
    if (placement->rank_count != info->rank_count)
        return FAIL(error, "the placement has %u ranks, but the trace has %u",
                    placement->rank_count, info->rank_count);
    conditions->forwards = conditions->model.machine->store_and_forward &&
                           placement->network->switch_count == 0 && !scenario->unlimited;
    return find_hosts(info, recorded, conditions, error);
}

void conditions_free(Conditions *conditions) {
    free(conditions->host_of);
    conditions->host_of = NULL;
}

Nanos conditions_latency(const Conditions *conditions, const ProgramMessage *message) {
    const MessageCosts *costs = &conditions->costs;
    const Model *model = &conditions->model;
    if (model->machine == machine_at(0) && conditions_bypass(conditions, message))
        return costs->host_latency;
    if (costs->hop_share == 0)
        return link_latency(model, &costs->speed,
                            &(Message){.source = message->source,
                                       .destination = message->destination,
                                       .bytes = message->bytes});
    double hops = placement_hops(&model->placement, message->source, message->destination);
    double factor = 1 + costs->hop_share * (hops / costs->mean_hops - 1);
    return (Nanos)LESSER((double)costs->speed.latency * factor + 0.5, (double)LONGEST_DELAY);
}

uint64_t conditions_hop_bytes(const Conditions *conditions, const ProgramMessage *message) {
    const Model *model = &conditions->model;
    Nanos startup = model->latency != NANOS_NEVER ? model->latency
                                                  : machine_startup(model->machine, message->bytes);
    double bytes = (double)startup / NANOS_PER_SECOND * conditions->costs.speed.bandwidth + 0.5;
    return message->bytes + (uint64_t)LESSER(bytes, (double)LONGEST_DELAY);
}
