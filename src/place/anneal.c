#include "place/anneal.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <math.h>
#include <string.h>

enum { STAGES = 64, GREEDY_STAGES = 4, SAMPLES = 255, WORK_OF_A_PICK = 8 };

static const double last_heat = 0.02;

typedef struct {
    MappingProblem problem;
    SlotTable table;
    Random random;
} Annealer;

/* What the cost gains if a rank goes to its partner's node. Their own distance does not change. */
static double move_change(const Annealer *self, uint32_t rank, uint32_t partner) {
    const Allocation *allocation = self->problem.allocation;
    const uint32_t *node_of = self->table.node_of;
    const RankArc *end = arcs_end(self->problem.graph, rank);
    double change = 0;
    for (const RankArc *arc = arcs_begin(self->problem.graph, rank); arc < end; arc++)
        if (arc->peer != partner)
            change += arc_weight(arc) *
                      (allocation_distance(allocation, node_of[partner], node_of[arc->peer]) -
                       allocation_distance(allocation, node_of[rank], node_of[arc->peer]));
    return change;
}

typedef struct {
    uint32_t one, other;
    double change;
    uint64_t work;
} SwapProposal;

static SwapProposal propose(Annealer *self) {
    const RankGraph *graph = self->problem.graph;
    uint32_t one = random_index(&self->random, graph->rank_count);
    uint32_t other = mapping_pick_partner(self->problem, &self->table, one, &self->random);
    if (self->table.node_of[one] == self->table.node_of[other])
        return (SwapProposal){one, one, 0, WORK_OF_A_PICK};
    return (SwapProposal){one, other, move_change(self, one, other) + move_change(self, other, one),
                          WORK_OF_A_PICK +
                              2 * (rank_degree(graph, one) + rank_degree(graph, other))};
}

static int compare_changes(const void *a, const void *b) {
    return COMPARED(*(const double *)a, *(const double *)b);
}

/* The median of the swaps that raise the cost. */
static double typical_loss(Annealer *self) {
    double losses[SAMPLES] = {0};
    size_t count = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        double change = propose(self).change;
        if (change > 0)
            losses[count++] = change;
    }
    qsort(losses, count, sizeof *losses, compare_changes);
    return losses[count / 2];
}

/* Returns the change in cost. */
static double run_stage(Annealer *self, double temperature, uint64_t work) {
    double total = 0;
    for (uint64_t done = 0; done < work;) {
        SwapProposal swap = propose(self);
        done += swap.work;
        if (swap.change > 0 && (swap.change > 16 * temperature ||
                                random_unit(&self->random) >= exp(-swap.change / temperature)))
            continue;
        slot_table_swap(&self->table, swap.one, swap.other);
        total += swap.change;
    }
    return total;
}

bool anneal(MappingProblem problem, AnnealPlan plan, const Progress *progress, uint32_t *mapping,
            Error *error) {
    size_t size = problem.graph->rank_count * sizeof *mapping;
    uint32_t *current = memory_new(1, size, error);
    if (!current)
        return false;
    memcpy(current, mapping, size);
    Annealer self = {problem, .random = {plan.seed}};
    bool ok = slot_table_init(&self.table, problem.allocation, current, error);
    double temperature = ok ? plan.heat * typical_loss(&self) : 0, change = 0, least = 0;
    double cooling = pow(LESSER(last_heat / plan.heat, 1), 1.0 / (STAGES - GREEDY_STAGES));
    for (uint32_t stage = 0; ok && stage < STAGES; stage++) {
        change += run_stage(&self, temperature, plan.work / STAGES);
        temperature = stage + 1 < STAGES - GREEDY_STAGES ? temperature * cooling : 0;
        if (change < least) {
            least = change;
            memcpy(mapping, current, size);
        }
        ok = progress_step(progress, "", stage, STAGES, error);
    }
    slot_table_free(&self.table);
    free(current);
    return ok;
}
