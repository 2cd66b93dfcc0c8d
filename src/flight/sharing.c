#include "flight/sharing.h"

#include "base/heap.h"
#include "base/hints.h"
#include "base/minmax.h"
#include "base/storage/pages.h"
#include "base/storage/scratch.h"
#include "flight/fair_rates.h"
#include "network/route_tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Work is counted in hops visited. Each start or end of a flow earns some for each of its hops,
 * and solving spends it. */
enum {
    LEAST_WORK_A_HOP = 12,
    SPARE_WORK = 2000000, /* shared out over the expected flows, for each hop of their routes */
    MOST_SPARE_HOPS = 64, /* more hops earn none of it, or long routes would multiply the total */
    MOST_HOPS_SOLVED = 1 << 24, /* with more under way, flows keep the rates that they have */
};

/* Solving goes over each route many times, and on a network with switches a hop is slow to find. */
enum { MOST_KEPT_HOPS = 7 };

#define NO_FLOW UINT32_MAX

typedef struct {
    FlowResult result; /* `bytes_left` holds at `since` */
    Nanos since;
    double rate; /* as a multiple of the link speed; 0 until it starts */
    float most;  /* the least capacity on its route */
    uint32_t next_free;
    uint32_t kept_hops; /* its whole route is in `channels`; 0 if it has to be walked again */
    ChannelId channels[MOST_KEPT_HOPS];
} FlowState;

struct Sharing {
    const Network *network;
    double nanos_a_byte;
    Nanos now;
    Scratch flows; /* FlowState */
    uint32_t free_flow;
    Heap due;           /* each flow's start or, after that, its end */
    uint32_t *crossing; /* by ChannelId: the flows on it */
    RouteTree *tree;    /* takes the place of `crossing` while long routes are too many to solve */
    uint64_t hops;      /* of the flows under way */
    bool unfair;        /* a flow has joined or left others since the rates were solved */
    int64_t work, spare_a_hop;
    uint64_t work_done;
    FairRates rates;
    RateWatcher *watcher;
    void *watcher_context;
};

Sharing *sharing_new(const Network *network, double bandwidth, uint64_t expected_flows,
                     Error *error) {
    Sharing *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    *self = (Sharing){
        .network = network,
        .nanos_a_byte = NANOS_PER_SECOND / bandwidth,
        .free_flow = NO_FLOW,
        .crossing = pages_new(network->channel_slots, sizeof(uint32_t), expected_flows, error),
        .spare_a_hop = (int64_t)(SPARE_WORK / GREATER(expected_flows, 1)),
        .rates = {memory_new(network->channel_slots, sizeof(uint32_t), error)},
    };
    if (self->crossing && self->rates.local_of)
        return self;
    sharing_free(self);
    return NULL;
}

void sharing_free(Sharing *sharing) {
    if (!sharing)
        return;
    scratch_free(&sharing->flows);
    heap_free(&sharing->due);
    fair_rates_free(&sharing->rates);
    free(sharing->crossing);
    route_tree_free(sharing->tree);
    free(sharing);
}

uint64_t sharing_flow_count(const Sharing *sharing) {
    return sharing->due.count;
}

void sharing_watch(Sharing *sharing, RateWatcher *watcher, void *context) {
    sharing->watcher = watcher;
    sharing->watcher_context = context;
}

uint64_t sharing_work_done(const Sharing *sharing) {
    return sharing->work_done;
}

static inline int64_t work_earned(const Sharing *self, int64_t hops) {
    return LEAST_WORK_A_HOP * hops + self->spare_a_hop * LESSER(hops, MOST_SPARE_HOPS);
}

static inline FlowState *flow_at(const Sharing *self, uint32_t number) {
    return (FlowState *)self->flows.bytes + number;
}

static inline Route route_of(const Sharing *self, const FlowState *state) {
    return route_between(self->network, state->result.flow.from, state->result.flow.to);
}

/* When its bytes are through, at the rate that it has now. */
static inline Nanos time_through(const Sharing *self, const FlowState *state) {
    double needed = state->result.bytes_left * self->nanos_a_byte / state->rate + 0.5;
    return needed < (double)(NANOS_LIMIT - state->since) ? state->since + (Nanos)needed
                                                         : NANOS_LIMIT;
}

static inline Nanos end_of(const Sharing *self, const FlowState *state) {
    Nanos through = time_through(self, state);
    return GREATER(LESSER(through, state->result.flow.deadline), state->since);
}

static inline double bytes_left_now(const Sharing *self, const FlowState *state) {
    double moved = (double)(self->now - state->since) * state->rate / self->nanos_a_byte;
    return GREATER(state->result.bytes_left - moved, 0);
}

static void start_on_unequal_links(const Sharing *self, FlowState *state) {
    state->rate = HUGE_VAL;
    state->most = HUGE_VALF;
    ChannelId channel;
    for (Route route = route_of(self, state); route_next(&route, &channel);) {
        double capacity = network_capacity(self->network, channel);
        state->rate = LESSER(state->rate, capacity / self->crossing[channel]);
        state->most = LESSER(state->most, (float)capacity);
    }
}

static uint64_t flows_on(const void *crossing, ChannelId channel) {
    return ((const uint32_t *)crossing)[channel];
}

/* Without memory for a tree, routes go on being walked. */
NOT_INLINED void begin_tree(Sharing *self) {
    Error unused;
    if (self->hops / LONG_ROUTE_HOPS > self->due.count && network_suits_route_tree(self->network))
        self->tree = route_tree_new(self->network, flows_on, self->crossing, &unused);
}

NOT_INLINED void end_tree(Sharing *self) {
    for (ChannelId channel = 0; channel < self->network->channel_slots; channel++)
        self->crossing[channel] = (uint32_t)route_tree_get(self->tree, channel);
    route_tree_free(self->tree);
    self->tree = NULL;
}

/* Adds 1 or -1 to the flows on each channel of a route. Returns the most that one then has. */
static inline uint32_t add_to_route(Sharing *self, FlowState *state, int step, uint32_t *hops) {
    Route route = route_of(self, state);
    if (UNLIKELY(self->tree != NULL)) {
        ChannelRun runs[MOST_ROUTE_RUNS];
        *hops = network_hops(self->network, route.from, route.to);
        return (uint32_t)route_tree_add(self->tree, runs, route_runs(route, runs), (uint64_t)step);
    }
    uint32_t most = 0, count = 0, kept = state->kept_hops;
    for (ChannelId channel; kept ? count < kept : route_next(&route, &channel); count++) {
        if (kept)
            channel = state->channels[count];
        else if (count < MOST_KEPT_HOPS)
            state->channels[count] = channel;
        uint32_t crossing = self->crossing[channel] += (uint32_t)step;
        most = GREATER(most, crossing);
    }
    state->kept_hops = count <= MOST_KEPT_HOPS ? count : 0;
    *hops = count;
    return most;
}

/* Puts a flow on its channels, with an equal share of the busiest. */
static inline void start_flow(Sharing *self, FlowState *state) {
    if (UNLIKELY(self->hops > 2 * (uint64_t)MOST_HOPS_SOLVED) && !self->tree)
        begin_tree(self);
    uint32_t hops, most = add_to_route(self, state, 1, &hops);
    most = GREATER(most, 1);
    state->rate = 1.0 / most;
    state->most = 1;
    if (self->network->capacities && hops > 0)
        start_on_unequal_links(self, state);
    self->unfair |= most > 1;
    self->hops += hops;
    self->work += work_earned(self, hops);
}

static void end_flow(Sharing *self, uint32_t number) {
    FlowState *state = flow_at(self, number);
    uint32_t hops, others = add_to_route(self, state, -1, &hops);
    self->unfair |= others > 0;
    self->hops -= hops;
    if (UNLIKELY(self->tree != NULL) && self->hops <= MOST_HOPS_SOLVED)
        end_tree(self);
    self->work += work_earned(self, hops);
    state->result.end = self->now;
    state->result.bytes_left =
        time_through(self, state) > self->now ? bytes_left_now(self, state) : 0;
    state->next_free = self->free_flow;
    self->free_flow = number;
}

static bool add_free_flow(Sharing *self, Error *error) {
    size_t number = self->flows.size / sizeof(FlowState);
    if (number == NO_FLOW)
        return FAIL(error, "more than 2^32 messages are under way at once");
    if (!scratch_resize(&self->flows, self->flows.size + sizeof(FlowState), error))
        return false;
    self->free_flow = (uint32_t)number;
    flow_at(self, self->free_flow)->next_free = NO_FLOW;
    return true;
}

bool sharing_add(Sharing *sharing, const Flow *flow, Error *error) {
    if (sharing->free_flow == NO_FLOW && !add_free_flow(sharing, error))
        return false;
    uint32_t number = sharing->free_flow;
    FlowState *state = flow_at(sharing, number);
    sharing->free_flow = state->next_free;
    state->result.flow = *flow;
    state->result.bytes_left = (double)flow->bytes;
    state->result.change_count = 0;
    state->since = GREATER(flow->start, sharing->now);
    state->rate = 0;
    state->kept_hops = 0;
    if (state->since > sharing->now)
        return heap_add(&sharing->due, number, state->since, error);
    start_flow(sharing, state);
    return heap_add(&sharing->due, number, end_of(sharing, state), error);
}

/* The area between the curve of bytes over time with the change at `position`, and without it. */
static double weight_of_change(const FlowResult *result, uint32_t position, RateChange last) {
    RateChange own = result->changes[position];
    RateChange before =
        position > 0 ? result->changes[position - 1] : (RateChange){result->flow.start, 0};
    RateChange after = position + 1 < result->change_count ? result->changes[position + 1] : last;
    return fabs((double)(own.time - before.time) * (after.bytes - before.bytes) -
                (double)(after.time - before.time) * (own.bytes - before.bytes));
}

static void drop_least_change(FlowResult *result, RateChange last) {
    uint32_t least = 0;
    double least_weight = HUGE_VAL;
    for (uint32_t i = 0; i < result->change_count; i++) {
        double weight = weight_of_change(result, i, last);
        least = weight < least_weight ? i : least;
        least_weight = LESSER(weight, least_weight);
    }
    memmove(result->changes + least, result->changes + least + 1,
            (--result->change_count - least) * sizeof *result->changes);
}

static void change_rate(Sharing *self, uint32_t number, double rate) {
    FlowState *state = flow_at(self, number);
    FlowResult *result = &state->result;
    if (fabs(rate - state->rate) <= 1e-9 * rate)
        return;
    result->bytes_left = bytes_left_now(self, state);
    RateChange change = {self->now, (double)result->flow.bytes - result->bytes_left};
    if (self->now > state->since && !result->flow.needs_no_changes)
        result->changes[result->change_count++] = change;
    if (UNLIKELY(self->watcher != NULL) && self->now > state->since)
        self->watcher(self->watcher_context, result->flow.key, change);
    state->since = self->now;
    state->rate = rate;
    if (result->change_count > MOST_RATE_CHANGES)
        drop_least_change(result,
                          (RateChange){time_through(self, state), (double)result->flow.bytes});
    heap_change_key(&self->due, number, end_of(self, state));
}

static inline void pose_flow(Sharing *self, uint32_t number, const FlowState *state) {
    float weight = state->result.flow.weight;
    FairFlow *flow =
        fair_rates_add_flow(&self->rates, number, state->most, weight > 0 ? weight : 1);
    for (uint32_t hop = 0; hop < state->kept_hops; hop++)
        if (self->crossing[state->channels[hop]] > 1)
            fair_rates_add_hop(&self->rates, flow, self->network, state->channels[hop]);
    ChannelId channel;
    for (Route route = route_of(self, state); !state->kept_hops && route_next(&route, &channel);)
        if (self->crossing[channel] > 1)
            fair_rates_add_hop(&self->rates, flow, self->network, channel);
}

static bool pose_problem(Sharing *self, Error *error) {
    if (!fair_rates_reserve(&self->rates, self->due.count, self->hops,
                            LESSER(self->hops, self->network->channel_slots), error))
        return false;
    for (size_t i = 0; i < self->due.count; i++) {
        uint32_t number = self->due.entries[i].item;
        if (flow_at(self, number)->rate > 0)
            pose_flow(self, number, flow_at(self, number));
    }
    return true;
}

static bool make_fair(Sharing *self, Error *error) {
    FairRates *rates = &self->rates;
    if (!pose_problem(self, error))
        return false;
    /* Work that was saved up in a quiet stretch is not spent all at once in a busy one. */
    self->work = LESSER(self->work, SPARE_WORK);
    uint64_t done = fair_rates_solve(rates, (uint64_t)self->work) + self->hops + self->due.count;
    self->work -= (int64_t)done;
    self->work_done += done;
    for (size_t i = 0; i < rates->flow_count; i++)
        change_rate(self, rates->flows[i].flow, rates->flows[i].share * rates->flows[i].weight);
    fair_rates_clear(rates);
    self->unfair = false;
    return true;
}

static inline Nanos next_due(const Sharing *self) {
    return self->due.count > 0 ? self->due.entries[0].key : NANOS_NEVER;
}

Next sharing_next(Sharing *sharing, Nanos until, const FlowResult **result, Error *error) {
    Sharing *self = sharing;
    for (;;) {
        /* Rates matter only once time passes, so all that happens at one moment is solved once. */
        if (self->unfair && LESSER(next_due(self), until) > self->now && self->work >= 0 &&
            self->hops <= MOST_HOPS_SOLVED && !make_fair(self, error))
            return NEXT_FAILED;
        if (self->due.count == 0 || next_due(self) > until) {
            self->now = GREATER(self->now, until);
            return NEXT_END;
        }
        uint32_t number = self->due.entries[0].item;
        FlowState *state = flow_at(self, number);
        self->now = next_due(self);
        if (state->rate > 0) {
            heap_remove_first(&self->due);
            end_flow(self, number);
            *result = &state->result;
            return NEXT_ITEM;
        }
        start_flow(self, state);
        heap_change_key(&self->due, number, end_of(self, state));
    }
}

typedef struct {
    Nanos due;
    uint64_t key;
    uint32_t number;
} DueFlow;

static int compare_due_flows(const void *one, const void *other) {
    const DueFlow *a = one, *b = other;
    return a->due != b->due ? COMPARED(a->due, b->due) : COMPARED(a->key, b->key);
}

/* The order in the heap decides between flows of one time, and how sums of rates are rounded. */
bool sharing_settle(Sharing *sharing, Error *error) {
    Heap *due = &sharing->due;
    size_t count = due->count;
    DueFlow *flows = memory_new(count, sizeof *flows, error);
    if (!flows)
        return false;
    for (size_t i = 0; i < count; i++) {
        HeapEntry entry = due->entries[i];
        flows[i] = (DueFlow){entry.key, flow_at(sharing, entry.item)->result.flow.key, entry.item};
    }
    qsort(flows, count, sizeof *flows, compare_due_flows);
    due->count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = heap_add(due, flows[i].number, flows[i].due, error);
    free(flows);
    sharing->work = LESSER(sharing->work, SPARE_WORK);
    return ok;
}

void sharing_start_rested(Sharing *sharing) {
    sharing->work = SPARE_WORK;
}

/* A saved state is this, and then its flows. Neither type has padding, so equal ones are equal
 * bytes. */
typedef struct {
    Nanos now;
    int64_t work;
    uint32_t count, unfair;
} SavedSharing;

typedef struct {
    uint64_t key, bytes;
    NodeId from, to;
    Nanos start, deadline, latency, since, due;
    double bytes_left, rate;
    float weight, most;
    uint32_t needs_no_changes, change_count;
    RateChange changes[MOST_RATE_CHANGES];
} SavedFlow;

bool sharing_save(const Sharing *sharing, Scratch *out, Error *error) {
    SavedSharing head = {sharing->now, sharing->work, (uint32_t)sharing->due.count,
                         sharing->unfair};
    bool ok = scratch_append(out, &head, sizeof head, error);
    for (size_t i = 0; ok && i < sharing->due.count; i++) {
        const FlowState *state = flow_at(sharing, sharing->due.entries[i].item);
        const Flow *flow = &state->result.flow;
        SavedFlow saved = {.key = flow->key,
                           .bytes = flow->bytes,
                           .from = flow->from,
                           .to = flow->to,
                           .start = flow->start,
                           .deadline = flow->deadline,
                           .latency = flow->latency,
                           .since = state->since,
                           .due = sharing->due.entries[i].key,
                           .bytes_left = state->result.bytes_left,
                           .rate = state->rate,
                           .weight = flow->weight,
                           .most = state->rate > 0 ? state->most : 0,
                           .needs_no_changes = flow->needs_no_changes,
                           .change_count = state->result.change_count};
        memcpy(saved.changes, state->result.changes, saved.change_count * sizeof *saved.changes);
        ok = scratch_append(out, &saved, sizeof saved, error);
    }
    return ok;
}

static bool load_flow(Sharing *self, const SavedFlow *saved, Error *error) {
    if (!add_free_flow(self, error))
        return false;
    uint32_t number = self->free_flow;
    FlowState *state = flow_at(self, number);
    self->free_flow = NO_FLOW;
    *state = (FlowState){
        .result = {.flow = {saved->key, saved->bytes, saved->from, saved->to, saved->start,
                            saved->deadline, saved->latency, saved->weight,
                            saved->needs_no_changes},
                   .bytes_left = saved->bytes_left,
                   .change_count = saved->change_count},
        .since = saved->since,
    };
    memcpy(state->result.changes, saved->changes, sizeof saved->changes);
    if (saved->rate > 0)
        start_flow(self, state);
    state->rate = saved->rate;
    state->most = saved->most;
    return heap_add(&self->due, number, saved->due, error);
}

bool sharing_load(Sharing *sharing, Parcel state, Error *error) {
    SavedSharing head;
    parcel_take(&state, &head, sizeof head);
    for (SavedFlow saved; head.count > 0; head.count--) {
        parcel_take(&state, &saved, sizeof saved);
        if (!load_flow(sharing, &saved, error))
            return false;
    }
    sharing->now = head.now;
    sharing->work = head.work;
    sharing->unfair = head.unfair;
    return true;
}
