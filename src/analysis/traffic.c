#include "analysis/traffic.h"

#include "analysis/sums.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "network/route_tree.h"
#include "query/flights.h"

#include <stdlib.h>

enum { FLIGHTS_PER_REPORT = 1 << 13 };

/* What the messages on long routes add to a channel, less what they add to the position before. */
typedef struct {
    __extension__ __int128 bytes;
    int64_t messages;
} LongRouteSum;

/* The pass over one part of the run. Parts run at once, and are then added to the first. */
typedef struct {
    _Alignas(64) const Index *index;
    const Model *model;
    const Network *network;
    const Progress *progress;
    Nanos end, slice; /* the end of the trace, and the length of one of the TRAFFIC_SLICES */
    TimeRange part;
    Traffic traffic;
    TopTotals totals;
    Nanos *first_changes;    /* by channel: 1 + its first in this part, or 0; NULL in the first */
    LongRouteSum *long_sums; /* by position; NULL until there is a long route */
    bool failed;
    Error *error;
} TrafficPass;

int congestion_compare(const void *a, const void *b) {
    const Congestion *first = a, *second = b;
    if (first->in_flight != second->in_flight)
        return COMPARED(second->in_flight, first->in_flight);
    if (first->lasts != second->lasts)
        return COMPARED(second->lasts, first->lasts);
    int order = COMPARED(first->time, second->time);
    return order ? order : COMPARED(first->channel, second->channel);
}

static void note_congestion(TrafficPass *self, Congestion congestion) {
    Nanos slice = (congestion.time - self->model->range.from) / self->slice;
    Congestion *worst = &self->traffic.worst[CLAMPED(slice, 0, TRAFFIC_SLICES - 1)];
    if (congestion_compare(&congestion, worst) < 0)
        *worst = congestion;
    sum_add_times(&self->totals.shared_time, (uint64_t)congestion.lasts,
                  (uint64_t)congestion.in_flight);
}

/* An OccupancyVisitor. Only intervals of some length count, so the order of changes at one time
 * does not matter. Times are summed here, and not read from the cursor, so that they saturate. */
static void change_channel(void *context, ChannelId channel, Nanos time, uint64_t in_flight) {
    TrafficPass *self = context;
    ChannelUse *use = &self->traffic.channels[channel];
    if (self->first_changes && !self->first_changes[channel])
        self->first_changes[channel] = time + 1;
    Nanos lasts = time - use->since;
    if (lasts > 0 && use->in_flight > 0) {
        sum_add_times(&use->figures[BY_FLIGHT_TIME], (uint64_t)lasts, (uint64_t)use->in_flight);
        use->figures[BY_BUSY_TIME] += lasts;
        if (use->in_flight > use->figures[BY_PEAK]) {
            use->figures[BY_PEAK] = use->in_flight;
            use->peak_at = use->since;
        }
        if (use->in_flight > 1)
            note_congestion(self, (Congestion){use->since, lasts, use->in_flight, channel});
    }
    use->since = time;
    use->in_flight = (int64_t)in_flight;
}

static inline void count_on_channel(Traffic *traffic, ChannelId channel, int64_t messages,
                                    uint64_t bytes) {
    int64_t *figures = traffic->channels[channel].figures;
    if (figures[BY_MESSAGES] == 0)
        traffic->used[traffic->used_count++] = channel;
    figures[BY_MESSAGES] += messages;
    sum_add(&figures[BY_BYTES], bytes);
}

static bool count_on_long_route(TrafficPass *self, Route route, uint64_t bytes) {
    if (!self->long_sums && !(self->long_sums = memory_new((size_t)self->network->channel_slots + 1,
                                                           sizeof *self->long_sums, self->error)))
        return false;
    ChannelRun runs[MOST_ROUTE_RUNS];
    for (size_t i = route_runs(route, runs); i-- > 0;) {
        self->long_sums[runs[i].first].bytes += bytes;
        self->long_sums[runs[i].first].messages++;
        self->long_sums[runs[i].end].bytes -= bytes;
        self->long_sums[runs[i].end].messages--;
    }
    return true;
}

static void add_long_routes(TrafficPass *total, const LongRouteSum *long_sums) {
    LongRouteSum sum = {0};
    for (uint32_t position = 0; long_sums && position < total->network->channel_slots; position++) {
        sum.bytes += long_sums[position].bytes;
        sum.messages += long_sums[position].messages;
        if (sum.messages > 0)
            count_on_channel(&total->traffic, route_tree_channel_at(total->network, position),
                             sum.messages, (uint64_t)LESSER(sum.bytes, INT64_MAX));
    }
}

/* Counts it on the channels that it reaches before the trace ends. */
static bool count_on_route(TrafficPass *self, const Flight *flight, Route route, uint32_t hops) {
    if (hops >= LONG_ROUTE_HOPS && !self->model->machine->store_and_forward &&
        network_suits_route_tree(self->network))
        return flight->start > self->end || count_on_long_route(self, route, flight->message.bytes);
    ChannelId channel;
    for (uint32_t hop = 0; route_next(&route, &channel); hop++) {
        if (flight->end > self->end &&
            flight_hop_time(flight, self->model->machine, hop, hops).from > self->end)
            break;
        count_on_channel(&self->traffic, channel, 1, flight->message.bytes);
    }
    return true;
}

static inline void add_to_pair(PairUse *pair, const PairUse *later) {
    if (pair->messages == 0 || later->slowest > pair->slowest) {
        pair->slowest = later->slowest;
        pair->slowest_at = later->slowest_at;
    }
    pair->messages += later->messages;
    sum_add(&pair->bytes.amount, (uint64_t)later->bytes.amount);
    sum_add(&pair->flight_time, (uint64_t)later->flight_time);
}

static bool count_on_pair(TrafficPass *self, const Flight *flight, Route route, Nanos lasts) {
    PairUse *pair =
        keyed_totals_open(&self->traffic.pairs, (uint64_t)route.at << 32 | route.to, self->error);
    int64_t bytes = (int64_t)LESSER(flight->message.bytes, INT64_MAX);
    if (pair)
        add_to_pair(pair, &(PairUse){{0, bytes}, 1, lasts, lasts, flight->start});
    return pair != NULL;
}

/* Call it before the flight is counted in `routed_messages`. */
static void note_extremes(TopTotals *totals, Nanos lasts, uint64_t bytes) {
    bool first = totals->routed_messages == 0;
    totals->quickest = first ? lasts : LESSER(totals->quickest, lasts);
    totals->slowest = GREATER(totals->slowest, lasts);
    totals->smallest = first ? bytes : LESSER(totals->smallest, bytes);
    totals->largest = GREATER(totals->largest, bytes);
}

static bool add_flight(TrafficPass *self, const Flight *flight) {
    const Message *message = &flight->message;
    TopTotals *totals = &self->totals;
    totals->messages++;
    sum_add(&totals->bytes, message->bytes);
    if (message->source < 0 || message->destination < 0)
        return true;
    Route route = placement_route(&self->model->placement, message->source, message->destination);
    uint32_t hops = network_hops(self->network, route.at, route.to);
    Nanos lasts = GREATER(LESSER(flight->end, self->end) - flight->start, 0);
    if (!count_on_pair(self, flight, route, lasts))
        return false;
    if (route.at == route.to)
        sum_add(&totals->local_bytes, message->bytes);
    if (hops == 0)
        return true;
    note_extremes(totals, flight_time(flight), message->bytes);
    totals->routed_messages++;
    totals->hops += hops;
    sum_add_times(&totals->hop_bytes, message->bytes, hops);
    sum_add(&totals->flight_time, (uint64_t)lasts);
    return count_on_route(self, flight, route, hops);
}

static bool visit_flight(void *context, const Flight *flight) {
    TrafficPass *self = context;
    TimeRange range = {GREATER(self->part.from, self->model->range.from),
                       LESSER(self->part.to, self->model->range.to)};
    self->failed = (self->totals.messages % FLIGHTS_PER_REPORT == 0 &&
                    !progress_step(self->progress, "Ranking channels",
                                   time_within(range, range.from, flight->message.send),
                                   (uint64_t)(range.to - range.from), self->error)) ||
                   !add_flight(self, flight);
    return !self->failed;
}

static void total_channels(TrafficPass *self) {
    const Traffic *traffic = &self->traffic;
    TopTotals *totals = &self->totals;
    totals->channels_used = (uint32_t)traffic->used_count;
    for (size_t i = 0; i < traffic->used_count; i++) {
        change_channel(self, traffic->used[i], self->end, 0);
        const int64_t *figures = traffic->channels[traffic->used[i]].figures;
        sum_add(&totals->channel_time, (uint64_t)figures[BY_FLIGHT_TIME]);
        totals->heaviest = GREATER(totals->heaviest, figures[BY_BYTES]);
        totals->channels_shared += figures[BY_PEAK] > 1;
        totals->peak = GREATER(totals->peak, (uint32_t)figures[BY_PEAK]);
    }
}

static bool gather_part(void *context, size_t job, size_t worker, Error *error) {
    (void)worker;
    TrafficPass *self = (TrafficPass *)context + job;
    uint32_t channels = self->network->channel_slots;
    self->error = error;
    return (self->traffic.channels = memory_new(channels, sizeof(ChannelUse), error)) &&
           (self->traffic.used = memory_new(channels, sizeof(ChannelId), error)) &&
           (job == 0 || (self->first_changes = memory_new(channels, sizeof(Nanos), error))) &&
           flights_replay(self->index, self->part, visit_flight, change_channel, self, error) &&
           !self->failed;
}

/* The interval that spans the start of the part ends at the channel's first change in it. */
static void add_channels(TrafficPass *total, const TrafficPass *part) {
    for (size_t i = 0; i < part->traffic.used_count; i++) {
        const int64_t *figures = part->traffic.channels[part->traffic.used[i]].figures;
        count_on_channel(&total->traffic, part->traffic.used[i], figures[BY_MESSAGES],
                         (uint64_t)figures[BY_BYTES]);
    }
    for (ChannelId channel = 0; channel < total->network->channel_slots; channel++) {
        if (!part->first_changes[channel])
            continue;
        const ChannelUse *later = &part->traffic.channels[channel];
        ChannelUse *use = &total->traffic.channels[channel];
        change_channel(total, channel, part->first_changes[channel] - 1,
                       (uint64_t)later->in_flight);
        use->since = later->since;
        sum_add(&use->figures[BY_FLIGHT_TIME], (uint64_t)later->figures[BY_FLIGHT_TIME]);
        use->figures[BY_BUSY_TIME] += later->figures[BY_BUSY_TIME];
        if (later->figures[BY_PEAK] > use->figures[BY_PEAK]) {
            use->figures[BY_PEAK] = later->figures[BY_PEAK];
            use->peak_at = later->peak_at;
        }
    }
    for (size_t i = 0; i < TRAFFIC_SLICES; i++)
        if (congestion_compare(&part->traffic.worst[i], &total->traffic.worst[i]) < 0)
            total->traffic.worst[i] = part->traffic.worst[i];
}

static bool add_pairs(KeyedTotals *total, const KeyedTotals *part, Error *error) {
    for (size_t i = 0; i < part->count; i++) {
        const PairUse *later = keyed_totals_at(part, i);
        PairUse *pair = keyed_totals_open(total, later->bytes.key, error);
        if (!pair)
            return false;
        add_to_pair(pair, later);
    }
    return true;
}

static void add_totals(TopTotals *total, const TopTotals *part) {
    total->messages += part->messages;
    total->hops += part->hops;
    sum_add(&total->bytes, (uint64_t)part->bytes);
    sum_add(&total->local_bytes, (uint64_t)part->local_bytes);
    sum_add(&total->hop_bytes, (uint64_t)part->hop_bytes);
    sum_add(&total->flight_time, (uint64_t)part->flight_time);
    sum_add(&total->shared_time, (uint64_t)part->shared_time);
    if (part->routed_messages == 0)
        return;
    note_extremes(total, part->quickest, part->smallest);
    total->routed_messages += part->routed_messages;
    note_extremes(total, part->slowest, part->largest);
}

static bool add_parts(TrafficPass *parts, size_t count, Error *error) {
    for (size_t i = 1; i < count; i++) {
        add_channels(parts, &parts[i]);
        add_totals(&parts->totals, &parts[i].totals);
        if (!add_pairs(&parts->traffic.pairs, &parts[i].traffic.pairs, error))
            return false;
    }
    /* The order of the used channels must not depend on the parts. */
    for (size_t i = 1; i < count; i++) {
        const LongRouteSum *later = parts[i].long_sums;
        if (later && !parts->long_sums) {
            parts->long_sums = parts[i].long_sums;
            parts[i].long_sums = NULL;
            continue;
        }
        for (uint32_t at = 0; later && at < parts->network->channel_slots; at++) {
            parts->long_sums[at].bytes += later[at].bytes;
            parts->long_sums[at].messages += later[at].messages;
        }
    }
    add_long_routes(parts, parts->long_sums);
    total_channels(parts);
    return true;
}

bool traffic_gather(const Index *index, const Progress *progress, Traffic *traffic,
                    TopTotals *totals, Error *error) {
    const Model *model = index_model(index);
    Nanos end = trace_info(index_trace(index))->duration;
    TimeRange ranges[PARALLEL_MOST_WORKERS];
    TrafficPass parts[PARALLEL_MOST_WORKERS];
    size_t count = parallel_workers();
    if (!flights_split(index, end, ranges, &count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        parts[i] = (TrafficPass){
            .index = index,
            .model = model,
            .network = model->placement.network,
            .progress = progress,
            .end = end,
            .slice = (model->range.to - model->range.from) / TRAFFIC_SLICES + 1,
            .part = ranges[i],
            .traffic.pairs.entry_size = sizeof(PairUse),
            .totals = i == 0 ? *totals : (TopTotals){0},
        };
    bool ok =
        parallel_run(count, count, gather_part, parts, error) && add_parts(parts, count, error);
    *traffic = parts->traffic;
    *totals = parts->totals;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            traffic_free(&parts[i].traffic);
        free(parts[i].first_changes);
        free(parts[i].long_sums);
    }
    return ok;
}

void traffic_free(Traffic *traffic) {
    free(traffic->channels);
    free(traffic->used);
    keyed_totals_free(&traffic->pairs);
}
