#include "place/problem.h"

#include "base/memory.h"

double mapping_cost(MappingProblem problem, const uint32_t *mapping) {
    const RankGraph *graph = problem.graph;
    double cost = 0;
    for (uint32_t rank = 0; rank < graph->rank_count; rank++)
        for (const RankArc *arc = arcs_begin(graph, rank); arc < arcs_end(graph, rank); arc++)
            cost += (double)arc->sent *
                    allocation_distance(problem.allocation, mapping[rank], mapping[arc->peer]);
    return cost;
}

bool slot_table_init(SlotTable *table, const Allocation *allocation, uint32_t *mapping,
                     Error *error) {
    uint32_t *filled = memory_new(allocation->node_count, sizeof *filled, error);
    table->node_of = mapping;
    table->slot_of = memory_new(allocation->slot_count, sizeof *table->slot_of, error);
    table->rank_in = memory_new(allocation->slot_count, sizeof *table->rank_in, error);
    bool ok = filled && table->slot_of && table->rank_in;
    for (uint32_t rank = 0; ok && rank < allocation->slot_count; rank++) {
        table->slot_of[rank] = allocation->first_slot[mapping[rank]] + filled[mapping[rank]]++;
        table->rank_in[table->slot_of[rank]] = rank;
    }
    free(filled);
    return ok;
}

void slot_table_free(SlotTable *table) {
    free(table->slot_of);
    free(table->rank_in);
    *table = (SlotTable){0};
}

void slot_table_swap(SlotTable *table, uint32_t one, uint32_t other) {
    uint32_t node = table->node_of[one], slot = table->slot_of[one];
    table->node_of[one] = table->node_of[other];
    table->slot_of[one] = table->slot_of[other];
    table->node_of[other] = node;
    table->slot_of[other] = slot;
    table->rank_in[table->slot_of[one]] = one;
    table->rank_in[slot] = other;
}

static uint32_t pick_near(const Allocation *allocation, uint32_t node, Random *random) {
    uint32_t count = allocation->near_count[node];
    return count ? allocation_near(allocation, node)[random_index(random, count)] : node;
}

uint32_t mapping_pick_partner(MappingProblem problem, const SlotTable *table, uint32_t rank,
                              Random *random) {
    const Allocation *allocation = problem.allocation;
    size_t degree = rank_degree(problem.graph, rank);
    uint32_t choice = random_index(random, 16);
    if (degree == 0 || choice == 0)
        return random_index(random, allocation->slot_count);
    const RankArc *one = arcs_begin(problem.graph, rank) + random_index(random, degree);
    const RankArc *other = arcs_begin(problem.graph, rank) + random_index(random, degree);
    uint32_t node = table->node_of[(arc_weight(one) < arc_weight(other) ? other : one)->peer];
    if (node == table->node_of[rank] || choice < (allocation_slots(allocation, node) > 1 ? 6 : 13))
        node = pick_near(allocation, node, random);
    return table->rank_in[allocation->first_slot[node] +
                          random_index(random, allocation_slots(allocation, node))];
}
