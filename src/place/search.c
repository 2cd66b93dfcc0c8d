#include "place/search.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "place/anneal.h"
#include "place/balance.h"
#include "place/greedy.h"
#include "place/partition.h"

#include <math.h>
#include <string.h>

/* Where a mapping starts from. Scotch gives all those from START_SCOTCH on. */
enum { START_PRESENT, START_PATH, START_EMBEDDING, START_SCOTCH, MOST_STARTS = START_SCOTCH + 12 };

enum {
    POLISHED = 4, /* the best starts are annealed at length, each at its own heat, and balanced */
    QUICK_DIVISOR = 10,

    /* Work for each arc and rank of the graph, and the most in all. */
    SCOTCH_WORK = 1 << 19,
    EMBED_WORK_EACH = 4000,
    EMBED_WORK = 32 << 20,
    SETTLE_WORK_EACH = 400,
    SETTLE_WORK = 3 << 20,
    ANNEAL_WORK_EACH = 10000,
    ANNEAL_WORK = 40 << 20,
    BALANCE_WORK_EACH = 4000,
    BALANCE_WORK = 8 << 20,
};

static const double settling_heat = 0.05, polishing_heats[POLISHED] = {0.12, 0.25, 0.18, 0.4};

typedef struct {
    uint32_t *mapping; /* NULL if there is none */
    double cost, peak;
    size_t order; /* to settle ties */
} ScoredMapping;

typedef struct {
    MappingProblem problem;
    bool quick;
    Partitioner *partitioner;
    ScoredMapping starts[MOST_STARTS];
    size_t start_count;
    ScoredMapping results[2 * POLISHED + 1]; /* annealed, balanced, and the present one balanced */

    const Progress *progress;
    Progress inner; /* for the methods: it reports how many jobs are done */
    atomic_uint done;
} MappingSearch;

static bool report_jobs(void *context, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    MappingSearch *self = context;
    Error ignored;
    return progress_step(self->progress, "Searching for a placement", self->done,
                         self->start_count + 2 * (POLISHED + 1), &ignored);
}

static uint64_t graph_size(const MappingSearch *self) {
    return rank_graph_arc_count(self->problem.graph) + self->problem.graph->rank_count;
}

static uint64_t work_for(const MappingSearch *self, uint64_t each, uint64_t most) {
    return LESSER(each * graph_size(self), most) / (self->quick ? QUICK_DIVISOR : 1);
}

static bool copy_mapping(const MappingSearch *self, const uint32_t *mapping, ScoredMapping *copy,
                         Error *error) {
    copy->mapping = memory_new(self->problem.graph->rank_count, sizeof *mapping, error);
    if (copy->mapping)
        memcpy(copy->mapping, mapping, self->problem.graph->rank_count * sizeof *mapping);
    return copy->mapping != NULL;
}

static bool make_greedy_starts(MappingSearch *self, Error *error) {
    ScoredMapping *embedding = &self->starts[START_EMBEDDING];
    bool ok = true, found;
    for (size_t i = 0; ok && i < START_SCOTCH; i++)
        ok = copy_mapping(self, self->problem.allocation->present, &self->starts[i], error);
    if (!ok || !greedy_follow_path(self->problem, self->starts[START_PATH].mapping, error) ||
        !greedy_embed(self->problem, work_for(self, EMBED_WORK_EACH, EMBED_WORK),
                      embedding->mapping, &found, error))
        return false;
    if (!found) {
        free(embedding->mapping);
        embedding->mapping = NULL;
    }
    return true;
}

/* Whether each message takes one hop and none can take less. No two pairs then share a channel. */
static bool is_perfect(MappingProblem problem, const uint32_t *mapping) {
    const Allocation *allocation = problem.allocation;
    const RankGraph *graph = problem.graph;
    if (!mapping || allocation->node_count < allocation->slot_count ||
        allocation->network->capacities)
        return false;
    for (const RankFlow *flow = graph->flows; flow < graph->flows + graph->flow_count; flow++)
        if (allocation_distance(allocation, mapping[flow->source], mapping[flow->destination]) > 1)
            return false;
    return true;
}

/* Makes a start if it is one of Scotch's, and anneals it briefly. */
static bool settle_start(void *context, size_t job, size_t worker, Error *error) {
    (void)worker;
    MappingSearch *self = context;
    ScoredMapping *start = &self->starts[job];
    AnnealPlan plan = {job, work_for(self, SETTLE_WORK_EACH, SETTLE_WORK), settling_heat};
    start->order = job;
    if (job >= START_SCOTCH &&
        (!copy_mapping(self, self->problem.allocation->present, start, error) ||
         !partitioner_map(self->partitioner, (uint32_t)job, start->mapping, error)))
        return false;
    if (start->mapping && !anneal(self->problem, plan, &self->inner, start->mapping, error))
        return false;
    start->cost = start->mapping ? mapping_cost(self->problem, start->mapping) : INFINITY;
    self->done++;
    return true;
}

static bool balance_result(MappingSearch *self, size_t at, uint64_t work, Error *error) {
    ScoredMapping *result = &self->results[at];
    if (!balance_channels(self->problem, work, &self->inner, result->mapping, &result->peak, error))
        return false;
    result->cost = mapping_cost(self->problem, result->mapping);
    result->order = at;
    self->done++;
    return true;
}

/* The two coolest heats go to the best start, and the others to the next best. The last job keeps
 * the routes of the present mapping as long as they are, which can suit all-to-all traffic. */
static bool polish(void *context, size_t job, size_t worker, Error *error) {
    (void)worker;
    MappingSearch *self = context;
    uint64_t work = work_for(self, BALANCE_WORK_EACH, BALANCE_WORK);
    ScoredMapping *annealed = &self->results[2 * job];
    if (job == POLISHED)
        return copy_mapping(self, self->problem.allocation->present, annealed, error) &&
               balance_result(self, 2 * job, work, error);
    AnnealPlan plan = {MOST_STARTS + job, work_for(self, ANNEAL_WORK_EACH, ANNEAL_WORK),
                       polishing_heats[job]};
    return copy_mapping(self, self->starts[job ? job - 1 : 0].mapping, annealed, error) &&
           anneal(self->problem, plan, &self->inner, annealed->mapping, error) &&
           balance_result(self, 2 * job, 0, error) &&
           copy_mapping(self, annealed->mapping, annealed + 1, error) &&
           balance_result(self, 2 * job + 1, work, error);
}

static int compare_costs(const void *a, const void *b) {
    const ScoredMapping *first = a, *second = b;
    int order = COMPARED(first->cost, second->cost);
    order = order ? order : COMPARED(first->peak, second->peak);
    return order ? order : COMPARED(first->order, second->order);
}

static int compare_peaks(const void *a, const void *b) {
    int order = COMPARED(((const ScoredMapping *)a)->peak, ((const ScoredMapping *)b)->peak);
    return order ? order : compare_costs(a, b);
}

static bool is_new(const MappingSearch *self, const Candidates *candidates,
                   const uint32_t *mapping) {
    size_t size = self->problem.graph->rank_count * sizeof *mapping;
    for (size_t i = 0; i < candidates->count; i++)
        if (memcmp(candidates->mappings[i], mapping, size) == 0)
            return false;
    return memcmp(self->problem.allocation->present, mapping, size) != 0;
}

/* Takes the coolest and the shortest of the results in turn. */
static void choose_candidates(MappingSearch *self, Candidates *candidates) {
    for (size_t left = COUNT_OF(self->results);
         left > 0 && candidates->count < SEARCH_MOST_CANDIDATES; left--) {
        ScoredMapping *rest = self->results + COUNT_OF(self->results) - left;
        qsort(rest, left, sizeof *rest, candidates->count % 2 ? compare_costs : compare_peaks);
        if (!is_new(self, candidates, rest->mapping))
            continue;
        candidates->mappings[candidates->count++] = rest->mapping;
        rest->mapping = NULL;
    }
}

static bool refine_starts(MappingSearch *self, Candidates *candidates, Error *error) {
    for (size_t i = 0; i < START_SCOTCH; i++) {
        if (!is_perfect(self->problem, self->starts[i].mapping))
            continue;
        if (i != START_PRESENT) {
            candidates->mappings[candidates->count++] = self->starts[i].mapping;
            self->starts[i].mapping = NULL;
        }
        return true;
    }
    self->partitioner = partitioner_new(self->problem, error);
    if (!self->partitioner ||
        !parallel_run(self->start_count, parallel_workers(), settle_start, self, error))
        return false;
    qsort(self->starts, self->start_count, sizeof *self->starts, compare_costs);
    if (!parallel_run(POLISHED + 1, parallel_workers(), polish, self, error))
        return false;
    choose_candidates(self, candidates);
    return true;
}

bool search_mappings(MappingProblem problem, bool quick, const Progress *progress,
                     Candidates *candidates, Error *error) {
    *candidates = (Candidates){0};
    if (problem.allocation->node_count < 2 || problem.graph->flow_count == 0)
        return true;
    MappingSearch self = {problem, quick, .progress = progress};
    self.inner = (Progress){report_jobs, &self};
    uint64_t tries = SCOTCH_WORK / graph_size(&self) / (quick ? QUICK_DIVISOR : 1);
    self.start_count = START_SCOTCH + CLAMPED(tries, 1, quick ? 2 : MOST_STARTS - START_SCOTCH);
    bool ok = progress_step(&self.inner, "", 0, 1, error) && make_greedy_starts(&self, error) &&
              refine_starts(&self, candidates, error);
    for (size_t i = 0; i < COUNT_OF(self.starts); i++)
        free(self.starts[i].mapping);
    for (size_t i = 0; i < COUNT_OF(self.results); i++)
        free(self.results[i].mapping);
    partitioner_free(self.partitioner);
    return ok;
}

void candidates_free(Candidates *candidates) {
    for (size_t i = 0; i < candidates->count; i++)
        free(candidates->mappings[i]);
    *candidates = (Candidates){0};
}
