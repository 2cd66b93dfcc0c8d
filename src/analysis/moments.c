#include "analysis/moments.h"

#include "analysis/sums.h"
#include "base/memory.h"

#include <stdlib.h>

enum { MOST_MOMENTS = 5, LEAST_GAPS_IN_RANGE = 20 };

typedef struct {
    const Model *model;
    const Names *names;
    Congestion listed[MOST_MOMENTS];
    size_t count;
    size_t limit; /* of each moment's messages */
    Table *moments, *messages;
    Flight *crossing; /* the flights on the channels of the listed moments, at those moments */
    size_t crossing_count, crossing_capacity;
} Moments;

static bool is_on_channel_at(const Model *model, const Flight *flight, const Congestion *moment) {
    const Message *message = &flight->message;
    if (flight->start > moment->time || flight->end <= moment->time)
        return false;
    Route route = placement_route(&model->placement, message->source, message->destination);
    uint32_t hops = network_hops(route.network, route.at, route.to);
    ChannelId channel;
    for (uint32_t hop = 0; route_next(&route, &channel); hop++)
        if (channel == moment->channel) {
            TimeRange time = flight_hop_time(flight, model->machine, hop, hops);
            return time.from <= moment->time && moment->time < time.to;
        }
    return false;
}

static bool is_near_listed(const Moments *self, const Congestion *moment) {
    Nanos gap = (self->model->range.to - self->model->range.from) / LEAST_GAPS_IN_RANGE;
    for (size_t i = 0; i < self->count; i++)
        if (llabs(self->listed[i].time - moment->time) <= gap)
            return true;
    return false;
}

static bool shares_a_message(const Moments *self, const Congestion *moment) {
    for (size_t i = 0; i < self->crossing_count; i++)
        if (is_on_channel_at(self->model, &self->crossing[i], moment))
            return true;
    return false;
}

static bool list_message(Moments *self, const Flight *flight, Nanos time, Error *error) {
    const Placement *placement = &self->model->placement;
    const Message *message = &flight->message;
    NodeId from = placement_node(placement, message->source);
    NodeId to = placement_node(placement, message->destination);
    int64_t bytes = 0;
    sum_add(&bytes, message->bytes);
    Datum cells[] = {
        ID_DATUM((int64_t)self->count),
        datum_vertex(placement->network, from),
        datum_vertex(placement->network, to),
        ID_DATUM(message->tag),
        BYTES_DATUM(bytes),
        TIME_DATUM(message->send),
        TIME_DATUM(flight_time(flight)),
        datum_name(self->names, message->region),
        ID_DATUM(message->source),
        ID_DATUM(message->destination),
        datum_vertex_name(placement->network, from),
        datum_vertex_name(placement->network, to),
    };
    RowLink link = {{TARGET_MESSAGE, .flight = *flight}, time};
    return table_add_row(self->messages, cells, link, error);
}

static void keep_common(Datum *common, const Placement *placement, Rank rank, bool first) {
    NodeId node = placement_node(placement, rank);
    if (first)
        *common = datum_vertex(placement->network, node);
    else if (common->whole != node)
        *common = NO_DATUM;
}

static bool list_moment(Moments *self, const Congestion *moment, const Flight *flights,
                        size_t count, Error *error) {
    const Placement *placement = &self->model->placement;
    const Network *network = placement->network;
    self->listed[self->count++] = *moment;
    size_t room = table_limit(self->messages, (size_t)moment->in_flight, self->limit);
    int64_t bytes = 0;
    Datum source = NO_DATUM, destination = NO_DATUM;
    for (size_t i = 0, seen = 0; i < count; i++) {
        if (!is_on_channel_at(self->model, &flights[i], moment))
            continue;
        if (!ARRAY_RESERVE(self->crossing, self->crossing_capacity, self->crossing_count + 1,
                           error))
            return false;
        self->crossing[self->crossing_count++] = flights[i];
        sum_add(&bytes, flights[i].message.bytes);
        keep_common(&source, placement, flights[i].message.source, seen == 0);
        keep_common(&destination, placement, flights[i].message.destination, seen == 0);
        if (seen++ < room && !list_message(self, &flights[i], moment->time, error))
            return false;
    }
    Datum cells[] = {
        ID_DATUM((int64_t)self->count),
        TIME_DATUM(moment->time),
        datum_vertex(network, network_channel_from(network, moment->channel)),
        datum_vertex(network, network_channel_to(network, moment->channel)),
        COUNT_DATUM(moment->in_flight),
        BYTES_DATUM(bytes),
        TIME_DATUM(moment->lasts),
        source,
        destination,
        datum_vertex_name(network, network_channel_from(network, moment->channel)),
        datum_vertex_name(network, network_channel_to(network, moment->channel)),
    };
    RowLink link = {{TARGET_CHANNEL, .channel = moment->channel}, moment->time};
    return table_add_row(self->moments, cells, link, error);
}

bool moments_list(Traffic *traffic, Sampler *sampler, size_t limit, const Progress *progress,
                  Table *moments, Table *messages, Error *error) {
    const Index *index = sampler_index(sampler);
    Moments self = {index_model(index), trace_info(index_trace(index))->names, .limit = limit,
                    .moments = moments, .messages = messages};
    size_t most = limit > 0 ? LESSER(limit, MOST_MOMENTS) : MOST_MOMENTS;
    qsort(traffic->worst, TRAFFIC_SLICES, sizeof *traffic->worst, congestion_compare);
    bool ok = true;
    for (size_t i = 0; ok && i < TRAFFIC_SLICES && self.count < most; i++) {
        const Congestion *moment = &traffic->worst[i];
        const Flight *flights;
        size_t count;
        if (moment->in_flight == 0 || is_near_listed(&self, moment) ||
            shares_a_message(&self, moment))
            continue;
        ok = progress_step(progress, "Finding moments", i, TRAFFIC_SLICES, error) &&
             sampler_seek(sampler, moment->time, 1, error) &&
             sampler_flights(sampler, &flights, &count, error) &&
             list_moment(&self, moment, flights, count, error);
    }
    free(self.crossing);
    return ok;
}
