#include "place/partition.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/topologies/cartesian.h"
#include "place/hierarchy.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include <scotch/scotch.h>

_Static_assert(sizeof(SCOTCH_Num) == sizeof(int32_t), "Scotch must be built with 32-bit numbers");

enum {
    MOST_SCOTCH_AXES = 5,
    MOST_COST = 1 << 29, /* Scotch sums weight times distance in 32 bits, and does not check */
    MOST_TRIED_PARTS = 512,
};

/* Scotch leaves these two to the program. Its calls also return their failures. */
void SCOTCH_errorPrint(const char *const format, ...) {
    (void)format;
}

void SCOTCH_errorPrintW(const char *const format, ...) {
    (void)format;
}

struct Partitioner {
    MappingProblem problem;
    Hierarchy hierarchy;
    SCOTCH_Arch whole, part; /* the network, and the allocated part of a cube, torus or mesh */
    SCOTCH_Arch *top;        /* one of those; NULL if the highest groups are equidistant */
    double diameter;         /* at least the greatest distance in `top` */
};

/* A graph for Scotch, tied to one thread and to random numbers of its own, so that results repeat.
 */
typedef struct {
    SCOTCH_Context context;
    SCOTCH_Graph plain, bound;
} SeededGraph;

/* The graph borrows the arrays. Call seeded_graph_end also after a failure. */
static bool seeded_graph_begin(SeededGraph *self, int32_t count, const int32_t *first,
                               const int32_t *peers, const int32_t *vertex_weights,
                               const int32_t *arc_weights, uint32_t seed) {
    SCOTCH_contextInit(&self->context);
    SCOTCH_graphInit(&self->plain);
    SCOTCH_graphInit(&self->bound);
    if (SCOTCH_contextRandomClone(&self->context) != 0)
        return false;
    SCOTCH_contextRandomSeed(&self->context, (SCOTCH_Num)seed + 1);
    SCOTCH_contextRandomReset(&self->context);
    return SCOTCH_contextThreadSpawn(&self->context, 1, NULL) == 0 &&
           SCOTCH_graphBuild(&self->plain, 0, count, first, NULL, vertex_weights, NULL,
                             first[count], peers, arc_weights) == 0 &&
           SCOTCH_contextBindGraph(&self->context, &self->plain, &self->bound) == 0;
}

static void seeded_graph_end(SeededGraph *self) {
    SCOTCH_graphExit(&self->bound);
    SCOTCH_graphExit(&self->plain);
    SCOTCH_contextExit(&self->context);
}

static bool fail_in_scotch(const Network *network, Error *error) {
    return FAIL(error, "Scotch could not map the ranks onto %s", network->spec);
}

static bool describe_cartesian(Partitioner *self, Error *error) {
    const Allocation *allocation = self->problem.allocation;
    const Network *network = allocation->network;
    SCOTCH_Num sizes[NETWORK_MOST_DIMENSIONS], axes = (SCOTCH_Num)network->dimensions;
    bool wraps = false;
    for (uint32_t axis = 0; axis < network->dimensions; axis++) {
        sizes[axis] = (SCOTCH_Num)cartesian_size(network, axis);
        wraps |= cartesian_wraps(network, axis);
        self->diameter += sizes[axis];
    }
    int failed = network->is_hypercube ? SCOTCH_archHcub(&self->whole, axes)
                 : wraps               ? SCOTCH_archTorusX(&self->whole, axes, sizes)
                                       : SCOTCH_archMeshX(&self->whole, axes, sizes);
    self->top = allocation->node_count < network->node_count ? &self->part : &self->whole;
    if (!failed && self->top == &self->part)
        failed = SCOTCH_archSub(&self->part, &self->whole, (SCOTCH_Num)allocation->node_count,
                                (const SCOTCH_Num *)allocation->ids);
    return !failed || fail_in_scotch(network, error);
}

/* Ranks go only to the allocated groups, but routes may pass through the others. */
static bool describe_groups(Partitioner *self, const GroupGraph *groups, Error *error) {
    int32_t *targets = memory_new((size_t)groups->allocated, sizeof *targets, error);
    if (!targets)
        return false;
    for (int32_t group = 0; group < groups->allocated; group++)
        targets[group] = group;
    self->top = &self->whole;
    self->diameter = LESSER(groups->count, 1024);
    SeededGraph graph;
    bool ok = seeded_graph_begin(&graph, groups->count, groups->first, groups->peers, groups->slots,
                                 NULL, 0) &&
              SCOTCH_archBuild2(self->top, &graph.bound, groups->allocated, targets) == 0;
    seeded_graph_end(&graph);
    free(targets);
    return ok || fail_in_scotch(self->problem.allocation->network, error);
}

static bool describe_graph(Partitioner *self, Error *error) {
    GroupGraph groups;
    bool ok = group_graph_build(self->problem.allocation, &self->hierarchy, &groups, error) &&
              (groups.equidistant || describe_groups(self, &groups, error));
    group_graph_free(&groups);
    return ok;
}

Partitioner *partitioner_new(MappingProblem problem, Error *error) {
    Partitioner *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->problem = problem;
    SCOTCH_archInit(&self->whole);
    SCOTCH_archInit(&self->part);
    const Network *network = problem.allocation->network;
    bool is_known = network->is_hypercube ||
                    (network_is_cartesian(network) && network->dimensions <= MOST_SCOTCH_AXES);
    if (hierarchy_build(problem.allocation, &self->hierarchy, error) &&
        (is_known ? describe_cartesian : describe_graph)(self, error))
        return self;
    partitioner_free(self);
    return NULL;
}

void partitioner_free(Partitioner *self) {
    if (!self)
        return;
    SCOTCH_archExit(&self->part);
    SCOTCH_archExit(&self->whole);
    hierarchy_free(&self->hierarchy);
    free(self);
}

typedef struct {
    float attachment; /* to its own part */
    int32_t member;
} Attachment;

/* One call of partitioner_map. The ranks are put in order level by level, until the i-th is in the
 * i-th slot of the hierarchy's nodes. A *division* splits the ranks of one group, its *members*,
 * into *parts*: the groups within it. */
typedef struct {
    const Partitioner *partitioner;
    uint32_t seed;
    uint32_t *ranks, *positions; /* the order, and its inverse */

    uint32_t start; /* the position of the division's first member */
    int32_t member_count, part_count;
    int32_t *first, *peers, *weights; /* the graph of the members */
    int32_t *part_of;                 /* by member */
    int32_t *slots, *room, *open;     /* by part, but `open` lists those with room */
    uint32_t *samples;                /* by part: one of its nodes */
    Attachment *attachments;
} Divider;

static bool is_member(const Divider *self, uint32_t rank) {
    return self->positions[rank] - self->start < (uint32_t)self->member_count;
}

static void list_members(Divider *self, double diameter) {
    const RankGraph *graph = self->partitioner->problem.graph;
    const uint32_t *members = self->ranks + self->start;
    double total = 0;
    for (int32_t i = 0; i < self->member_count; i++)
        for (const RankArc *arc = arcs_begin(graph, members[i]); arc < arcs_end(graph, members[i]);
             arc++)
            total += is_member(self, arc->peer) ? arc_weight(arc) : 0;
    double scale = total > 0 ? MOST_COST / diameter / total : 0;
    int32_t count = 0;
    for (int32_t i = 0; i < self->member_count; i++) {
        for (const RankArc *arc = arcs_begin(graph, members[i]); arc < arcs_end(graph, members[i]);
             arc++) {
            int32_t weight = (int32_t)(LESSER(arc_weight(arc) * scale, MOST_COST) + 0.5);
            if (weight == 0 || !is_member(self, arc->peer))
                continue;
            self->peers[count] = (int32_t)(self->positions[arc->peer] - self->start);
            self->weights[count++] = weight;
        }
        self->first[i + 1] = count;
    }
}

/* Cuts are much better if the parts may be a little uneven, so the tries differ in how much. The
 * lock is for Scotch's parser of strategies, which all threads share. */
static bool build_strategy(const Divider *self, SCOTCH_Strat *strategy) {
    static const double imbalances[] = {0.03, 0.1, 0.01, 0.05};
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    SCOTCH_Num flags = SCOTCH_STRATRECURSIVE | (self->seed % 3 ? SCOTCH_STRATQUALITY : 0);
    pthread_mutex_lock(&lock);
    int failed = SCOTCH_stratGraphMapBuild(strategy, flags, self->part_count,
                                           imbalances[self->seed % COUNT_OF(imbalances)]);
    pthread_mutex_unlock(&lock);
    return !failed;
}

/* With no `arch`, the parts are equidistant. */
static bool run_scotch(Divider *self, SCOTCH_Arch *arch) {
    SCOTCH_Arch complete;
    SCOTCH_Strat strategy;
    SeededGraph graph;
    SCOTCH_archInit(&complete);
    SCOTCH_stratInit(&strategy);
    bool ok = seeded_graph_begin(&graph, self->member_count, self->first, self->peers, NULL,
                                 self->weights, self->seed) &&
              (arch || SCOTCH_archCmpltw(&complete, self->part_count, self->slots) == 0) &&
              build_strategy(self, &strategy) &&
              SCOTCH_graphMap(&graph.bound, arch ? arch : &complete, &strategy, self->part_of) == 0;
    seeded_graph_end(&graph);
    SCOTCH_stratExit(&strategy);
    SCOTCH_archExit(&complete);
    for (int32_t i = 0; ok && i < self->member_count; i++)
        ok = self->part_of[i] >= 0 && self->part_of[i] < self->part_count;
    return ok;
}

static int compare_attachments(const void *a, const void *b) {
    const Attachment *first = a, *second = b;
    int order = COMPARED(second->attachment, first->attachment);
    return order ? order : COMPARED(first->member, second->member);
}

/* Returns the position in `open` of the part that is nearest to the member's peers. */
static int32_t nearest_open_part(const Divider *self, int32_t member, int32_t open_count) {
    int32_t best = 0;
    double least = 0;
    for (int32_t at = 0; at < LESSER(open_count, MOST_TRIED_PARTS); at++) {
        double cost = 0;
        for (int32_t i = self->first[member]; i < self->first[member + 1]; i++)
            cost += (double)self->weights[i] *
                    allocation_distance(self->partitioner->problem.allocation,
                                        self->samples[self->open[at]],
                                        self->samples[self->part_of[self->peers[i]]]);
        if (at == 0 || cost < least) {
            least = cost;
            best = at;
        }
    }
    return best;
}

/* Scotch may overfill a part. The members with the least traffic within it then move out. */
static void fit_parts(Divider *self) {
    for (int32_t member = 0; member < self->member_count; member++) {
        self->attachments[member] = (Attachment){0, member};
        for (int32_t i = self->first[member]; i < self->first[member + 1]; i++)
            if (self->part_of[self->peers[i]] == self->part_of[member])
                self->attachments[member].attachment += (float)self->weights[i];
    }
    qsort(self->attachments, (size_t)self->member_count, sizeof(Attachment), compare_attachments);
    memcpy(self->room, self->slots, (size_t)self->part_count * sizeof *self->room);
    int32_t moving = 0, open_count = 0;
    for (int32_t i = 0; i < self->member_count; i++)
        if (self->room[self->part_of[self->attachments[i].member]]-- <= 0)
            self->attachments[moving++] = self->attachments[i];
    for (int32_t part = 0; part < self->part_count; part++)
        if (self->room[part] > 0)
            self->open[open_count++] = part;
    for (int32_t i = 0; i < moving; i++) {
        int32_t member = self->attachments[i].member;
        int32_t at = nearest_open_part(self, member, open_count);
        self->part_of[member] = self->open[at];
        if (--self->room[self->open[at]] == 0)
            self->open[at] = self->open[--open_count];
    }
}

static void sort_members(Divider *self) {
    int32_t *next = self->room, start = (int32_t)self->start;
    for (int32_t part = 0; part < self->part_count; start += self->slots[part++])
        next[part] = start;
    for (int32_t member = 0; member < self->member_count; member++) {
        uint32_t rank = self->ranks[self->start + (uint32_t)member];
        self->positions[rank] = (uint32_t)next[self->part_of[member]]++;
        self->part_of[member] = (int32_t)rank;
    }
    for (int32_t member = 0; member < self->member_count; member++)
        self->ranks[self->positions[self->part_of[member]]] = (uint32_t)self->part_of[member];
}

static bool divide(Divider *self, SCOTCH_Arch *arch) {
    if (self->part_count == 1 || (!arch && self->part_count == self->member_count))
        return true;
    list_members(self, arch ? self->partitioner->diameter : 1);
    if (self->first[self->member_count] == 0)
        return true;
    if (!run_scotch(self, arch))
        return false;
    fit_parts(self);
    sort_members(self);
    return true;
}

static bool starts_group(const Partitioner *partitioner, uint32_t level, uint32_t at) {
    const Hierarchy *hierarchy = &partitioner->hierarchy;
    const NodeId *ids = partitioner->problem.allocation->ids;
    return at == 0 || (level < hierarchy->level_count &&
                       hierarchy->groups[level][ids[hierarchy->nodes[at]]] !=
                           hierarchy->groups[level][ids[hierarchy->nodes[at - 1]]]);
}

/* Divides each group of the level above among its groups of this one. */
static bool divide_level(Divider *self, uint32_t level) {
    const Partitioner *partitioner = self->partitioner;
    const Allocation *allocation = partitioner->problem.allocation;
    self->start = 0;
    self->member_count = self->part_count = 0;
    for (uint32_t at = 0; at < allocation->node_count; at++) {
        uint32_t node = partitioner->hierarchy.nodes[at];
        if (starts_group(partitioner, level, at)) {
            self->samples[self->part_count] = node;
            self->slots[self->part_count++] = 0;
        }
        self->slots[self->part_count - 1] += (int32_t)allocation_slots(allocation, node);
        self->member_count += (int32_t)allocation_slots(allocation, node);
        if (at + 1 < allocation->node_count && !starts_group(partitioner, level + 1, at + 1))
            continue;
        if (!divide(self,
                    level + 1 == partitioner->hierarchy.level_count ? partitioner->top : NULL))
            return false;
        self->start += (uint32_t)self->member_count;
        self->member_count = self->part_count = 0;
    }
    return true;
}

static bool map_ranks(Divider *self, uint32_t *mapping) {
    const Hierarchy *hierarchy = &self->partitioner->hierarchy;
    const Allocation *allocation = self->partitioner->problem.allocation;
    for (uint32_t rank = 0; rank < allocation->slot_count; rank++)
        self->ranks[rank] = self->positions[rank] = rank;
    for (uint32_t level = hierarchy->level_count; level-- > 0;)
        if (!divide_level(self, level))
            return false;
    const uint32_t *rank = self->ranks;
    for (uint32_t at = 0; at < allocation->node_count; at++)
        for (uint32_t i = 0; i < allocation_slots(allocation, hierarchy->nodes[at]); i++)
            mapping[*rank++] = hierarchy->nodes[at];
    return true;
}

bool partitioner_map(const Partitioner *self, uint32_t seed, uint32_t *mapping, Error *error) {
    size_t ranks = (size_t)self->problem.graph->rank_count + 1;
    size_t arcs = rank_graph_arc_count(self->problem.graph);
    int32_t *numbers = memory_new(8 * ranks + 2 * arcs, sizeof *numbers, error);
    Attachment *attachments = numbers ? memory_new(ranks, sizeof *attachments, error) : NULL;
    bool ok =
        attachments &&
        (map_ranks(&(Divider){self, seed, .attachments = attachments, .ranks = (uint32_t *)numbers,
                              .positions = (uint32_t *)numbers + ranks,
                              .samples = (uint32_t *)numbers + 2 * ranks,
                              .first = numbers + 3 * ranks, .part_of = numbers + 4 * ranks,
                              .slots = numbers + 5 * ranks, .room = numbers + 6 * ranks,
                              .open = numbers + 7 * ranks, .peers = numbers + 8 * ranks,
                              .weights = numbers + 8 * ranks + arcs},
                   mapping) ||
         fail_in_scotch(self->problem.allocation->network, error));
    free(numbers);
    free(attachments);
    return ok;
}
