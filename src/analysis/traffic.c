#include "analysis/traffic.h"

#include "analysis/sums.h"
#include "base/memory.h"
#include "query/flights.h"

#include <stdlib.h>

enum { FLIGHTS_PER_REPORT = 1 << 13 };

typedef struct {
    const Model *model;
    const Network *network;
    const Progress *progress;
    Nanos end, slice; /* the end of the trace, and the length of one of the TRAFFIC_SLICES */
    Traffic *traffic;
    TopTotals *totals;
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
    Congestion *worst = &self->traffic->worst[CLAMPED(slice, 0, TRAFFIC_SLICES - 1)];
    if (congestion_compare(&congestion, worst) < 0)
        *worst = congestion;
    sum_add_times(&self->totals->shared_time, (uint64_t)congestion.lasts,
                  (uint64_t)congestion.in_flight);
}

/* An OccupancyVisitor. Only intervals of some length count, so the order of changes at one time
 * does not matter. Times are summed here, and not read from the cursor, so that they saturate. */
static void change_channel(void *context, ChannelId channel, Nanos time, uint64_t in_flight) {
    TrafficPass *self = context;
    ChannelUse *use = &self->traffic->channels[channel];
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

/* Counts it on the channels that it reaches before the trace ends. */
static void count_on_route(TrafficPass *self, const Flight *flight, Route route, uint32_t hops) {
    Traffic *traffic = self->traffic;
    ChannelId channel;
    for (uint32_t hop = 0; route_next(&route, &channel); hop++) {
        if (flight->end > self->end &&
            flight_hop_time(flight, self->model->machine, hop, hops).from > self->end)
            break;
        int64_t *figures = traffic->channels[channel].figures;
        sum_add(&figures[BY_BYTES], flight->message.bytes);
        if (figures[BY_MESSAGES]++ == 0)
            traffic->used[traffic->used_count++] = channel;
    }
}

static bool count_on_pair(TrafficPass *self, const Flight *flight, Route route, Nanos lasts) {
    PairUse *pair =
        keyed_totals_open(&self->traffic->pairs, (uint64_t)route.at << 32 | route.to, self->error);
    if (!pair)
        return false;
    sum_add(&pair->bytes.amount, flight->message.bytes);
    sum_add(&pair->flight_time, (uint64_t)lasts);
    if (pair->messages++ == 0 || lasts > pair->slowest) {
        pair->slowest = lasts;
        pair->slowest_at = flight->start;
    }
    return true;
}

static void note_extremes(TopTotals *totals, const Flight *flight) {
    bool first = totals->routed_messages++ == 0;
    Nanos lasts = flight_time(flight);
    uint64_t bytes = flight->message.bytes;
    totals->quickest = first ? lasts : LESSER(totals->quickest, lasts);
    totals->slowest = GREATER(totals->slowest, lasts);
    totals->smallest = first ? bytes : LESSER(totals->smallest, bytes);
    totals->largest = GREATER(totals->largest, bytes);
}

static bool add_flight(TrafficPass *self, const Flight *flight) {
    const Message *message = &flight->message;
    TopTotals *totals = self->totals;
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
    note_extremes(totals, flight);
    totals->hops += hops;
    sum_add_times(&totals->hop_bytes, message->bytes, hops);
    sum_add(&totals->flight_time, (uint64_t)lasts);
    count_on_route(self, flight, route, hops);
    return true;
}

static bool visit_flight(void *context, const Flight *flight) {
    TrafficPass *self = context;
    TimeRange range = self->model->range;
    self->failed = (self->totals->messages % FLIGHTS_PER_REPORT == 0 &&
                    !progress_step(self->progress, "Ranking channels",
                                   time_within(range, range.from, flight->message.send),
                                   (uint64_t)(range.to - range.from), self->error)) ||
                   !add_flight(self, flight);
    return !self->failed;
}

static void total_channels(TrafficPass *self) {
    const Traffic *traffic = self->traffic;
    TopTotals *totals = self->totals;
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

bool traffic_gather(const Index *index, const Progress *progress, Traffic *traffic,
                    TopTotals *totals, Error *error) {
    const Model *model = index_model(index);
    TrafficPass self = {
        .model = model,
        .network = model->placement.network,
        .progress = progress,
        .end = trace_info(index_trace(index))->duration,
        .slice = (model->range.to - model->range.from) / TRAFFIC_SLICES + 1,
        .traffic = traffic,
        .totals = totals,
        .error = error,
    };
    traffic->pairs.entry_size = sizeof(PairUse);
    traffic->channels = memory_new(self.network->channel_slots, sizeof(ChannelUse), error);
    traffic->used = memory_new(self.network->channel_slots, sizeof(ChannelId), error);
    bool ok = traffic->channels && traffic->used &&
              flights_replay(index, self.end, visit_flight, change_channel, &self, error) &&
              !self.failed;
    if (ok)
        total_channels(&self);
    return ok;
}

void traffic_free(Traffic *traffic) {
    free(traffic->channels);
    free(traffic->used);
    keyed_totals_free(&traffic->pairs);
}
