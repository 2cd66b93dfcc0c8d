/* The aim is the least sum of each channel's heat to the eighth power, where heat is load over
 * capacity. Unlike the greatest heat alone, that sum falls when one of many equally hot channels
 * cools. A little of the heat itself is added, so that routes stay short where that costs nothing.
 */
#include "place/balance.h"

#include "base/memory.h"
#include "base/minmax.h"

enum { LEAST_SWAPS_A_SWEEP = 256, SWAPS_A_HOT_RANK = 8, MOST_IDLE_SWEEPS = 12 };

static const double hot_share = 0.85, length_share = 0.02, least_gain = 1e-7;

typedef struct {
    MappingProblem problem;
    SlotTable table;
    double *loads, *changes; /* by channel; the changes are those of the swap on trial */
    bool *is_changed;
    ChannelId *changed;
    size_t changed_count;
    double peak;
    uint32_t *hot_ranks; /* the ends of the routes through hot channels */
    uint32_t hot_count;
    Random random;
    uint64_t work;
} Balancer;

static Route route_of(const Balancer *self, uint32_t source, uint32_t destination) {
    const Allocation *allocation = self->problem.allocation;
    return route_between(allocation->network, allocation->ids[self->table.node_of[source]],
                         allocation->ids[self->table.node_of[destination]]);
}

static double heat_of(const Balancer *self, ChannelId channel, double load) {
    return load / network_capacity(self->problem.allocation->network, channel);
}

static void change_route(Balancer *self, uint32_t source, uint32_t destination, double load) {
    ChannelId channel;
    self->work++;
    if (load == 0)
        return;
    for (Route route = route_of(self, source, destination); route_next(&route, &channel);) {
        if (!self->is_changed[channel])
            self->changed[self->changed_count++] = channel;
        self->is_changed[channel] = true;
        self->changes[channel] += load;
        self->work++;
    }
}

static void end_trial(Balancer *self, bool keep) {
    while (self->changed_count > 0) {
        ChannelId channel = self->changed[--self->changed_count];
        self->loads[channel] += keep ? self->changes[channel] : 0;
        self->changes[channel] = 0;
        self->is_changed[channel] = false;
    }
}

/* Adds or takes away all of a rank's traffic, but for that with `skipped`. */
static void change_rank(Balancer *self, uint32_t rank, uint32_t skipped, double sign) {
    const RankGraph *graph = self->problem.graph;
    for (const RankArc *arc = arcs_begin(graph, rank); arc < arcs_end(graph, rank); arc++) {
        if (arc->peer == skipped)
            continue;
        change_route(self, rank, arc->peer, sign * arc->sent);
        change_route(self, arc->peer, rank, sign * arc->received);
    }
}

static void swap_ranks(Balancer *self, uint32_t one, uint32_t other) {
    change_rank(self, one, UNMAPPED, -1);
    change_rank(self, other, one, -1);
    slot_table_swap(&self->table, one, other);
    change_rank(self, one, UNMAPPED, 1);
    change_rank(self, other, one, 1);
}

static double penalty(const Balancer *self, ChannelId channel, double load) {
    double heat = heat_of(self, channel, load) / self->peak, fourth = heat * heat * heat * heat;
    return fourth * fourth + length_share * heat;
}

static bool trial_pays(const Balancer *self) {
    double change = 0;
    for (size_t i = 0; i < self->changed_count; i++) {
        ChannelId channel = self->changed[i];
        change += penalty(self, channel, self->loads[channel] + self->changes[channel]) -
                  penalty(self, channel, self->loads[channel]);
    }
    return change < -least_gain;
}

/* Swaps two ranks or, now and then, all those of two nodes. That keeps the traffic within the nodes
 * as it is, and changes only the routes. Returns whether the swap was kept. */
static bool try_swap(Balancer *self, uint32_t rank) {
    const Allocation *allocation = self->problem.allocation;
    SlotTable *table = &self->table;
    uint32_t partner = mapping_pick_partner(self->problem, table, rank, &self->random);
    uint32_t from = table->node_of[rank], to = table->node_of[partner];
    uint32_t slots = allocation_slots(allocation, from);
    self->work++;
    if (from == to)
        return false;
    bool whole = slots == allocation_slots(allocation, to) &&
                 random_index(&self->random, 2 * (size_t)slots) == 0;
    const uint32_t *ones =
        &table->rank_in[whole ? allocation->first_slot[from] : table->slot_of[rank]];
    const uint32_t *others =
        &table->rank_in[whole ? allocation->first_slot[to] : table->slot_of[partner]];
    uint32_t count = whole ? slots : 1;
    for (uint32_t i = 0; i < count; i++)
        swap_ranks(self, ones[i], others[i]);
    bool pays = trial_pays(self);
    for (uint32_t i = 0; !pays && i < count; i++)
        slot_table_swap(table, ones[i], others[i]);
    end_trial(self, pays);
    return pays;
}

static void find_peak(Balancer *self) {
    uint32_t channels = self->problem.allocation->network->channel_slots;
    self->peak = 0;
    for (ChannelId channel = 0; channel < channels; channel++)
        self->peak = GREATER(self->peak, heat_of(self, channel, self->loads[channel]));
    self->work += channels / 8;
}

static bool route_is_hot(Balancer *self, uint32_t source, uint32_t destination) {
    ChannelId channel;
    for (Route route = route_of(self, source, destination); route_next(&route, &channel);) {
        self->work++;
        if (heat_of(self, channel, self->loads[channel]) >= hot_share * self->peak)
            return true;
    }
    return false;
}

static void list_hot_ranks(Balancer *self) {
    const RankGraph *graph = self->problem.graph;
    self->hot_count = 0;
    for (uint32_t rank = 0; rank < graph->rank_count; rank++) {
        const RankArc *arc = arcs_begin(graph, rank), *end = arcs_end(graph, rank);
        while (arc < end && !(arc->sent > 0 && route_is_hot(self, rank, arc->peer)) &&
               !(arc->received > 0 && route_is_hot(self, arc->peer, rank)))
            arc++;
        if (arc < end)
            self->hot_ranks[self->hot_count++] = rank;
    }
}

/* Returns whether it changed anything. */
static bool sweep(Balancer *self, uint64_t most_work) {
    list_hot_ranks(self);
    bool changed = false;
    size_t swaps = GREATER(LEAST_SWAPS_A_SWEEP, SWAPS_A_HOT_RANK * (size_t)self->hot_count);
    for (size_t i = 0; self->hot_count > 0 && i < swaps && self->work < most_work; i++)
        changed |= try_swap(self, self->hot_ranks[random_index(&self->random, self->hot_count)]);
    find_peak(self);
    return changed;
}

static void load_channels(Balancer *self) {
    const RankGraph *graph = self->problem.graph;
    for (uint32_t rank = 0; rank < graph->rank_count; rank++)
        for (const RankArc *arc = arcs_begin(graph, rank); arc < arcs_end(graph, rank); arc++)
            change_route(self, rank, arc->peer, arc->sent);
    end_trial(self, true);
    find_peak(self);
}

bool balance_channels(MappingProblem problem, uint64_t work, const Progress *progress,
                      uint32_t *mapping, double *peak, Error *error) {
    uint32_t channels = problem.allocation->network->channel_slots;
    Balancer self = {problem,
                     .loads = memory_new(channels, sizeof(double), error),
                     .changes = memory_new(channels, sizeof(double), error),
                     .is_changed = memory_new(channels, sizeof(bool), error),
                     .changed = memory_new(channels, sizeof(ChannelId), error),
                     .hot_ranks = memory_new(problem.graph->rank_count, sizeof(uint32_t), error)};
    bool ok = self.loads && self.changes && self.is_changed && self.changed && self.hot_ranks &&
              slot_table_init(&self.table, problem.allocation, mapping, error);
    if (ok)
        load_channels(&self);
    for (uint32_t idle = 0; ok && self.peak > 0 && idle < MOST_IDLE_SWEEPS && self.work < work;) {
        idle = sweep(&self, work) ? 0 : idle + 1;
        ok = progress_step(progress, "", self.work, work, error);
    }
    *peak = self.peak;
    slot_table_free(&self.table);
    free(self.loads);
    free(self.changes);
    free(self.is_changed);
    free(self.changed);
    free(self.hot_ranks);
    return ok;
}
