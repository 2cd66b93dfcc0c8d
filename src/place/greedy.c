#include "place/greedy.h"

#include "base/memory.h"
#include "base/minmax.h"

/* The state of both methods. */
typedef struct {
    const RankGraph *graph;
    const Allocation *allocation;
    uint32_t *mapping;
    uint32_t *filled; /* by node */
    uint32_t *order;  /* the ranks that are placed */
    uint32_t placed;
} PartialMapping;

static bool partial_init(PartialMapping *self, MappingProblem problem, uint32_t *mapping,
                         Error *error) {
    *self = (PartialMapping){problem.graph, problem.allocation, mapping,
                             memory_new(problem.allocation->node_count, sizeof(uint32_t), error),
                             memory_new(problem.graph->rank_count, sizeof(uint32_t), error)};
    for (uint32_t rank = 0; rank < problem.graph->rank_count; rank++)
        mapping[rank] = UNMAPPED;
    return self->filled && self->order;
}

static void partial_free(PartialMapping *self) {
    free(self->filled);
    free(self->order);
}

static bool has_room(const PartialMapping *self, uint32_t node) {
    return self->filled[node] < allocation_slots(self->allocation, node);
}

static void put_rank(PartialMapping *self, uint32_t rank, uint32_t node) {
    self->mapping[rank] = node;
    self->filled[node]++;
    self->order[self->placed++] = rank;
}

/* The rank with the least traffic, which is an end of a chain or a corner of a grid. */
static uint32_t lightest_rank(const RankGraph *graph) {
    uint32_t lightest = 0;
    double least = 0;
    for (uint32_t rank = 0; rank < graph->rank_count; rank++) {
        double total = 0;
        for (const RankArc *arc = arcs_begin(graph, rank); arc < arcs_end(graph, rank); arc++)
            total += arc_weight(arc);
        if (total > 0 && (least == 0 || total < least)) {
            least = total;
            lightest = rank;
        }
    }
    return lightest;
}

static uint32_t heaviest_free_peer(const PartialMapping *self, uint32_t rank) {
    const RankArc *best = NULL, *end = arcs_end(self->graph, rank);
    for (const RankArc *arc = arcs_begin(self->graph, rank); arc < end; arc++)
        if (self->mapping[arc->peer] == UNMAPPED && (!best || arc_weight(arc) > arc_weight(best)))
            best = arc;
    return best ? best->peer : UNMAPPED;
}

static uint32_t difference(uint32_t one, uint32_t other) {
    return GREATER(one, other) - LESSER(one, other);
}

/* Of the nearest free nodes, the one whose number differs least. `*lowest` is at or before the
 * first free node. Switches number their nodes in a good order already. */
static uint32_t next_on_path(const PartialMapping *self, uint32_t node, uint32_t *lowest) {
    const Allocation *allocation = self->allocation;
    if (has_room(self, node))
        return node;
    uint32_t best = UNMAPPED;
    for (uint32_t i = 0; i < allocation->near_count[node]; i++) {
        uint32_t near = allocation_near(allocation, node)[i];
        if (has_room(self, near) &&
            (best == UNMAPPED || difference(near, node) < difference(best, node)))
            best = near;
    }
    while (!has_room(self, *lowest))
        ++*lowest;
    return best == UNMAPPED ? *lowest : best;
}

/* A depth-first search of the ranks. */
bool greedy_follow_path(MappingProblem problem, uint32_t *mapping, Error *error) {
    PartialMapping self;
    uint32_t count = problem.graph->rank_count, depth = 0;
    uint32_t *stack = partial_init(&self, problem, mapping, error)
                          ? memory_new(count, sizeof *stack, error)
                          : NULL;
    uint32_t node = 0, lowest_node = 0, root = lightest_rank(problem.graph);
    while (stack && self.placed < count) {
        while (depth == 0 && mapping[root] != UNMAPPED)
            root = (root + 1) % count;
        uint32_t rank = depth ? heaviest_free_peer(&self, stack[depth - 1]) : root;
        if (rank == UNMAPPED) {
            depth--;
            continue;
        }
        node = next_on_path(&self, node, &lowest_node);
        put_rank(&self, rank, node);
        stack[depth++] = rank;
    }
    free(stack);
    partial_free(&self);
    return stack != NULL;
}

/* A try grows from one rank. A rank with two placed peers has little choice, so such ranks go
 * first; the other choices are random. A wrong choice soon leaves some rank with no node, so that
 * most tries are short. The first try makes no random choice: it lays each straight line of ranks
 * along a snake or a Gray code, which folds a long row into several dimensions. */
typedef struct {
    PartialMapping partial;
    float *least_weight; /* by rank: of an arc that is heavy for it */
    uint32_t *touches;   /* by rank: its heavy arcs to placed ranks */
    uint32_t *queues[2]; /* the ranks that have come to have one such arc, and two */
    uint32_t queued[2], taken[2];
    uint32_t first_rank, first_node;
    bool in_lines;
    uint32_t line[2]; /* the last two ranks of the line that is being laid */
    Random random;
    uint64_t work;
} Embedder;

static bool is_heavy(const Embedder *self, uint32_t rank, const RankArc *arc) {
    return arc_weight(arc) >= LESSER(self->least_weight[rank], self->least_weight[arc->peer]);
}

/* Sets which arcs are heavy, and starts where ranks and nodes have the fewest neighbours. False if
 * some rank has more heavy arcs than any node has neighbours. */
static bool choose_heavy_arcs(Embedder *self, float share) {
    const RankGraph *graph = self->partial.graph;
    const Allocation *allocation = self->partial.allocation;
    uint32_t most_near = 0, fewest = UINT32_MAX, most = 0;
    for (uint32_t node = 0; node < allocation->node_count; node++) {
        most_near = GREATER(most_near, allocation->near_count[node]);
        if (allocation->near_count[node] < allocation->near_count[self->first_node])
            self->first_node = node;
    }
    for (uint32_t rank = 0; rank < graph->rank_count; rank++) {
        self->least_weight[rank] = 0;
        for (const RankArc *arc = arcs_begin(graph, rank); arc < arcs_end(graph, rank); arc++)
            self->least_weight[rank] = GREATER(self->least_weight[rank], share * arc_weight(arc));
    }
    for (uint32_t rank = 0; rank < graph->rank_count; rank++) {
        uint32_t heavy = 0;
        for (const RankArc *arc = arcs_begin(graph, rank); arc < arcs_end(graph, rank); arc++)
            heavy += is_heavy(self, rank, arc);
        most = GREATER(most, heavy);
        if (heavy > 0 && heavy < fewest) {
            fewest = heavy;
            self->first_rank = rank;
        }
    }
    return most <= most_near;
}

static void settle(Embedder *self, uint32_t rank, uint32_t node) {
    const RankGraph *graph = self->partial.graph;
    put_rank(&self->partial, rank, node);
    self->work += 2 * rank_degree(graph, rank) + 1;
    for (const RankArc *arc = arcs_begin(graph, rank); arc < arcs_end(graph, rank); arc++) {
        if (self->partial.mapping[arc->peer] != UNMAPPED || !is_heavy(self, rank, arc))
            continue;
        uint32_t earlier = self->touches[arc->peer]++;
        if (earlier < 2)
            self->queues[earlier][self->queued[earlier]++] = arc->peer;
    }
}

static uint32_t take_queued(Embedder *self, size_t queue) {
    while (self->taken[queue] < self->queued[queue]) {
        uint32_t rank = self->queues[queue][self->taken[queue]++];
        if (self->partial.mapping[rank] == UNMAPPED)
            return rank;
    }
    return UNMAPPED;
}

static uint32_t count_common_peers(Embedder *self, uint32_t one, uint32_t other) {
    const RankGraph *graph = self->partial.graph;
    uint32_t count = 0;
    for (const RankArc *a = arcs_begin(graph, one); a < arcs_end(graph, one); a++) {
        if (!is_heavy(self, one, a))
            continue;
        for (const RankArc *b = arcs_begin(graph, other); b < arcs_end(graph, other); b++)
            count += a->peer == b->peer && is_heavy(self, other, b);
        self->work += rank_degree(graph, other);
    }
    return count;
}

/* Three ranks that turn a corner of a grid are part of a square. Three in a line are not. */
static uint32_t next_in_line(Embedder *self) {
    const RankGraph *graph = self->partial.graph;
    uint32_t last = self->line[1];
    for (const RankArc *arc = arcs_begin(graph, last); arc < arcs_end(graph, last); arc++)
        if (self->partial.mapping[arc->peer] == UNMAPPED && is_heavy(self, last, arc) &&
            count_common_peers(self, self->line[0], arc->peer) == 1)
            return arc->peer;
    return UNMAPPED;
}

/* The rank has one. */
static uint32_t placed_peer(const Embedder *self, uint32_t rank) {
    const RankArc *arc = arcs_begin(self->partial.graph, rank);
    while (self->partial.mapping[arc->peer] == UNMAPPED || !is_heavy(self, rank, arc))
        arc++;
    return arc->peer;
}

static uint32_t next_touched_rank(Embedder *self) {
    uint32_t rank = take_queued(self, 1);
    if (rank != UNMAPPED)
        return rank;
    rank = self->in_lines ? next_in_line(self) : UNMAPPED;
    rank = rank == UNMAPPED ? take_queued(self, 0) : rank;
    if (rank != UNMAPPED) {
        self->line[0] = placed_peer(self, rank);
        self->line[1] = rank;
    }
    return rank;
}

static bool is_near(const Allocation *allocation, uint32_t node, uint32_t other) {
    for (uint32_t i = 0; i < allocation->near_count[node]; i++)
        if (allocation_near(allocation, node)[i] == other)
            return true;
    return false;
}

/* A free node next to those of all the rank's placed heavy peers, or UNMAPPED. */
static uint32_t pick_fitting_node(Embedder *self, uint32_t rank) {
    const PartialMapping *partial = &self->partial;
    const Allocation *allocation = partial->allocation;
    uint32_t fitting[ALLOCATION_MOST_NEAR] = {0}, count = 0;
    const RankArc *end = arcs_end(partial->graph, rank);
    for (const RankArc *arc = arcs_begin(partial->graph, rank); arc < end; arc++) {
        uint32_t node = partial->mapping[arc->peer], kept = 0;
        if (node == UNMAPPED || !is_heavy(self, rank, arc))
            continue;
        uint32_t offered = count ? count : allocation->near_count[node];
        for (uint32_t i = 0; i < offered; i++) {
            uint32_t near = count ? fitting[i] : allocation_near(allocation, node)[i];
            if (count ? is_near(allocation, node, near) : has_room(partial, near))
                fitting[kept++] = near;
        }
        self->work += offered;
        if (kept == 0)
            return UNMAPPED;
        count = kept;
    }
    if (!self->in_lines)
        return fitting[random_index(&self->random, count)];
    uint32_t from = partial->mapping[placed_peer(self, rank)], best = fitting[0];
    for (uint32_t i = 1; i < count; i++)
        best = difference(fitting[i], from) < difference(best, from) ? fitting[i] : best;
    return best;
}

static bool try_to_embed(Embedder *self) {
    PartialMapping *partial = &self->partial;
    uint32_t lowest_rank = 0, lowest_node = 0;
    self->line[0] = self->line[1] = self->first_rank;
    settle(self, self->first_rank, self->first_node);
    while (partial->placed < partial->graph->rank_count) {
        uint32_t rank = next_touched_rank(self), node;
        if (rank == UNMAPPED) { /* another component of the graph starts */
            while (partial->mapping[lowest_rank] != UNMAPPED)
                lowest_rank++;
            while (!has_room(partial, lowest_node))
                lowest_node++;
            settle(self, lowest_rank, lowest_node);
        } else if ((node = pick_fitting_node(self, rank)) != UNMAPPED) {
            settle(self, rank, node);
        } else {
            return false;
        }
    }
    return true;
}

static void undo_try(Embedder *self) {
    PartialMapping *partial = &self->partial;
    while (partial->placed > 0) {
        uint32_t rank = partial->order[--partial->placed];
        partial->filled[partial->mapping[rank]] = 0;
        partial->mapping[rank] = UNMAPPED;
    }
    while (self->queued[0] > 0)
        self->touches[self->queues[0][--self->queued[0]]] = 0;
    self->queued[1] = self->taken[0] = self->taken[1] = 0;
}

bool greedy_embed(MappingProblem problem, uint64_t work, uint32_t *mapping, bool *found,
                  Error *error) {
    static const float heavy_shares[] = {0, 0.03F, 0.2F, 0.7F};
    uint32_t count = problem.graph->rank_count;
    *found = false;
    if (problem.allocation->node_count < count || problem.allocation->network->switch_count > 0)
        return true;
    Embedder self = {.least_weight = memory_new(count, sizeof(float), error),
                     .touches = memory_new(count, sizeof(uint32_t), error),
                     .queues = {memory_new(count, sizeof(uint32_t), error),
                                memory_new(count, sizeof(uint32_t), error)}};
    bool ok = partial_init(&self.partial, problem, mapping, error) && self.least_weight &&
              self.touches && self.queues[0] && self.queues[1];
    for (size_t i = 0; ok && !*found && i < COUNT_OF(heavy_shares); i++) {
        if (!choose_heavy_arcs(&self, heavy_shares[i]))
            continue;
        for (self.work = 0; !*found && self.work < work / COUNT_OF(heavy_shares);) {
            undo_try(&self);
            self.in_lines = self.work == 0;
            *found = try_to_embed(&self);
        }
    }
    partial_free(&self.partial);
    free(self.least_weight);
    free(self.touches);
    free(self.queues[0]);
    free(self.queues[1]);
    return ok;
}
