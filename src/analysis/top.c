#include "analysis/top.h"

#include "analysis/hosts.h"
#include "analysis/moments.h"
#include "analysis/sums.h"
#include "base/memory.h"
#include "network/fabric.h"

#include <stdlib.h>

const char *const channel_order_names[CHANNEL_ORDER_COUNT] = {"flight_time", "bytes", "busy_time",
                                                              "peak", "messages"};

/* In each list, the columns after a blank line are only for networks with switches. */
static const TableColumn totals_columns[] = {
    {"duration", "Duration"},
    {"messages", "Messages"},
    {"bytes", "Bytes"},
    {"hop_bytes", "Hop-bytes"},
    {"mean_hops", "Mean hops"},
    {"mean_flight", "Mean flight"},
    {"channels_used", "Channels used"},
    {"channels_shared", "Channels ever shared"},
    {"peak", "Most at once on a channel"},
    {"shared", "Flight time on shared channels"},
    {"compute_time", "Compute time"},
    {"wait_time", "Wait time"},
    {"load_balance", "Load balance"},
    {"communication_efficiency", "Communication efficiency"},
    {"parallel_efficiency", "Parallel efficiency"},
    {"startup", "Start-up"},
    {"shutdown", "Shut-down"},

    {"within_hosts", "Bytes that stayed within hosts"},
};
static const TableColumn channel_columns[] = {
    {"from", "From"},
    {"to", "To"},
    {"flight_time", "Flight time"},
    {"bytes", "Bytes"},
    {"messages", "Messages"},
    {"busy_time", "Busy time"},
    {"peak", "Most at once"},
    {"peak_at", "First at"},
    {"from_name"},
    {"to_name"},

    {"utilization", "Of capacity"},
    {"level"},
    {"cable"},
};
static const TableColumn pair_columns[] = {
    {"from", "From"},   {"to", "To"},
    {"bytes", "Bytes"}, {"messages", "Messages"},
    {"hops", "Hops"},   {"mean_flight", "Mean flight"},

    {"from_name"},      {"to_name"},
};
static const TableColumn node_columns[] = {
    {"node", "Node"},
    {"wait_time", "Wait time"},
    {"waiting", "Of the run"},
    {"compute_time", "Compute time"},
    {"sent_bytes", "Sent"},
    {"received_bytes", "Received"},

    {"name"},
};
static const TableColumn rank_columns[] = {
    {"rank", "Rank"},
    {"node", "Host"},
    {"wait_time", "Wait time"},
    {"waiting", "Of the run"},
    {"compute_time", "Compute time"},
    {"name"},
};
static const TableColumn dimension_columns[] = {
    {"dimension", "Dimension"}, {"flight_time", "Flight time"}, {"bytes", "Bytes"},
    {"messages", "Messages"},   {"channels", "Channels used"},  {"load", "Load"},
    {"peak", "Most at once"},
};
static const TableColumn moment_columns[] = {
    {"moment", "Moment"},
    {"time", "Time"},
    {"from", "From"},
    {"to", "To"},
    {"in_flight", "In flight"},
    {"bytes", "Bytes"},
    {"lasts", "Lasts"},
    {"all_from", "All from"},
    {"all_to", "All to"},

    {"from_name"},
    {"to_name"},
};
static const TableColumn message_columns[] = {
    {"moment", "Moment"},
    {"source", "Source"},
    {"destination", "Destination"},
    {"tag", "Tag"},
    {"bytes", "Bytes"},
    {"send", "Sent at"},
    {"flight_time", "Flight time"},
    {"region", "Region", true},

    {"source_rank", "From rank"},
    {"destination_rank", "To rank"},
    {"source_name"},
    {"destination_name"},
};

static const char channels_note[] = "Flight time sums every message's time on the channel. Where "
                                    "it exceeds busy time, messages overlapped.";
static const char moments_note[] =
    "The most messages in flight at once on one channel, at times that are well apart.";

/* Without switches, and with them. */
static const TableLayout layouts[TOP_MISSING][2] = {
    [TOP_TOTALS] = {{"totals", "Totals", "", TABLE_COLUMNS_BUT(totals_columns, 1), true},
                    {"totals", "Totals", "", TABLE_COLUMNS(totals_columns), true}},
    [TOP_CHANNELS] = {{"channels", "Hottest channels", channels_note,
                       TABLE_COLUMNS_BUT(channel_columns, 3)},
                      {"channels", "Hottest channels", channels_note,
                       TABLE_COLUMNS(channel_columns)}},
    [TOP_PAIRS] = {{"pairs", "Pairs that talk most", "", TABLE_COLUMNS_BUT(pair_columns, 2)},
                   {"pairs", "Pairs of hosts that talk most", "", TABLE_COLUMNS(pair_columns)}},
    [TOP_NODES] = {{"nodes", "Nodes that wait longest", "Times are summed over a node's ranks.",
                    TABLE_COLUMNS_BUT(node_columns, 1)},
                   {"nodes", "Hosts that wait longest",
                    "Times and bytes are summed over a host's ranks.",
                    TABLE_COLUMNS(node_columns)}},
    [TOP_DIMENSIONS] = {{"dimensions", "Load by dimension",
                         "Load is the mean number in flight on a used channel, over the run.",
                         TABLE_COLUMNS(dimension_columns)},
                        {"dimensions", "Load by dimension", "", TABLE_COLUMNS(dimension_columns)}},
    [TOP_MOMENTS] = {{"moments", "Worst moments", moments_note,
                      TABLE_COLUMNS_BUT(moment_columns, 2)},
                     {"moments", "Worst moments", moments_note, TABLE_COLUMNS(moment_columns)}},
    [TOP_MESSAGES] = {{"messages", "Messages at the worst moments", "",
                       TABLE_COLUMNS_BUT(message_columns, 4)},
                      {"messages", "Messages at the worst moments", "",
                       TABLE_COLUMNS(message_columns)}},
};

static const TableLayout ranks_layout = {
    "ranks", "Waiting by rank",
    "Ranks are grouped by host, and the hosts that wait longest come first.",
    TABLE_COLUMNS(rank_columns)};

typedef struct {
    const Model *model;
    const Network *network;
    TopRequest request;
    Traffic traffic;
    Sampler *sampler;
    RankTime *rank_times;
    Top *top;
} Ranking;

static Datum mean_time(Nanos sum, int64_t count) {
    return count > 0 ? TIME_DATUM(sum / count) : NO_DATUM;
}

static double span_length(const Ranking *self) {
    return (double)run_span_length(&self->top->totals.efficiency.span);
}

static bool list_channel(Ranking *self, ChannelId channel, Error *error) {
    const Network *network = self->network;
    VertexId from = network_channel_from(network, channel),
             to = network_channel_to(network, channel);
    const ChannelUse *use = &self->traffic.channels[channel];
    Nanos peak_at = use->figures[BY_PEAK] > 0 ? use->peak_at : NANOS_NEVER;
    Datum cells[] = {
        datum_vertex(network, from),
        datum_vertex(network, to),
        TIME_DATUM(use->figures[BY_FLIGHT_TIME]),
        BYTES_DATUM(use->figures[BY_BYTES]),
        COUNT_DATUM(use->figures[BY_MESSAGES]),
        TIME_DATUM(use->figures[BY_BUSY_TIME]),
        COUNT_DATUM(use->figures[BY_PEAK]),
        datum_moment(peak_at),
        datum_vertex_name(network, from),
        datum_vertex_name(network, to),
        datum_share((double)use->figures[BY_BYTES],
                    self->top->load.room * network_capacity(network, channel)),
        ID_DATUM(network_channel_dimension(network, channel)),
        network_is_fabric(network) ? ID_DATUM(levels_cable_of(network, channel).number) : NO_DATUM,
    };
    RowLink link = {{TARGET_CHANNEL, .channel = channel}, peak_at};
    return table_add_row(&self->top->tables[TOP_CHANNELS], cells, link, error);
}

typedef struct {
    KeyedTotal figure; /* by from << 32 | to */
    ChannelId channel; /* which tells parallel cables apart */
} RankedChannel;

static int compare_channels(const void *one, const void *other) {
    const RankedChannel *a = one, *b = other;
    if (a->figure.amount != b->figure.amount)
        return COMPARED(b->figure.amount, a->figure.amount);
    return a->figure.key != b->figure.key ? COMPARED(a->figure.key, b->figure.key)
                                          : COMPARED(a->channel, b->channel);
}

static bool list_channels(Ranking *self, Error *error) {
    const Traffic *traffic = &self->traffic;
    RankedChannel *order = memory_new(traffic->used_count, sizeof *order, error);
    if (!order)
        return false;
    for (size_t i = 0; i < traffic->used_count; i++) {
        ChannelId channel = traffic->used[i];
        order[i].channel = channel;
        order[i].figure.key = (uint64_t)network_channel_from(self->network, channel) << 32 |
                              network_channel_to(self->network, channel);
        order[i].figure.amount = traffic->channels[channel].figures[self->request.order];
    }
    qsort(order, traffic->used_count, sizeof *order, compare_channels);
    size_t count =
        table_limit(&self->top->tables[TOP_CHANNELS], traffic->used_count, self->request.limit);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = list_channel(self, order[i].channel, error);
    free(order);
    return ok;
}

static bool list_pairs(Ranking *self, Error *error) {
    Table *table = &self->top->tables[TOP_PAIRS];
    KeyedTotals *pairs = &self->traffic.pairs;
    keyed_totals_sort(pairs);
    size_t count = table_limit(table, pairs->count, self->request.limit);
    for (size_t i = 0; i < count; i++) {
        const PairUse *pair = keyed_totals_at(pairs, i);
        NodeId from = (NodeId)(pair->bytes.key >> 32), to = (NodeId)pair->bytes.key;
        Datum cells[] = {
            datum_vertex(self->network, from),
            datum_vertex(self->network, to),
            BYTES_DATUM(pair->bytes.amount),
            COUNT_DATUM(pair->messages),
            COUNT_DATUM(network_hops(self->network, from, to)),
            mean_time(pair->flight_time, pair->messages),
            datum_vertex_name(self->network, from),
            datum_vertex_name(self->network, to),
        };
        if (!table_add_row(table, cells, (RowLink){{TARGET_PAIR, from, to}, pair->slowest_at},
                           error))
            return false;
    }
    return true;
}

static int64_t node_total(Ranking *self, ParameterId parameter, NodeId node) {
    return sampler_value(self->sampler, parameter, node).whole;
}

typedef struct {
    KeyedTotal wait; /* by node */
    Nanos compute;
} NodeTime;

static bool list_ranks_of(Ranking *self, NodeId node, Error *error) {
    const Placement *placement = &self->model->placement;
    Table *table = &self->top->tables[TOP_RANKS];
    for (uint32_t i = placement->first_rank[node]; i < placement->first_rank[node + 1]; i++) {
        const RankTime *time = &self->rank_times[placement->ranks[i]];
        Datum cells[] = {
            ID_DATUM(placement->ranks[i]), datum_vertex(self->network, node),
            TIME_DATUM(time->wait),        datum_share((double)time->wait, span_length(self)),
            TIME_DATUM(time->compute),     datum_vertex_name(self->network, node),
        };
        if (table_has_room(table, self->request.limit) &&
            !table_add_row(table, cells, (RowLink){{TARGET_NODE, node}, NANOS_NEVER}, error))
            return false;
    }
    return true;
}

static bool list_node(Ranking *self, const NodeTime *time, Error *error) {
    NodeId node = (NodeId)time->wait.key;
    const uint32_t *first_rank = &self->model->placement.first_rank[node];
    bool unknown = trace_info(index_trace(sampler_index(self->sampler)))->flags & TRACE_NO_RECEIVES;
    Datum cells[] = {
        datum_vertex(self->network, node),
        TIME_DATUM(time->wait.amount),
        datum_share((double)time->wait.amount, span_length(self) * (first_rank[1] - first_rank[0])),
        TIME_DATUM(time->compute),
        BYTES_DATUM(node_total(self, PARAM_NODE_SENT_BYTES, node)),
        unknown ? NO_DATUM : BYTES_DATUM(node_total(self, PARAM_NODE_RECEIVED_BYTES, node)),
        datum_vertex_name(self->network, node),
    };
    RowLink link = {{TARGET_NODE, node}, NANOS_NEVER};
    return table_add_row(&self->top->tables[TOP_NODES], cells, link, error);
}

static bool list_nodes(Ranking *self, Error *error) {
    const Placement *placement = &self->model->placement;
    NodeTime *order = memory_new(self->network->node_count, sizeof *order, error);
    bool ok = order && sampler_seek(self->sampler, self->model->range.to, 1, error);
    for (uint32_t rank = 0; ok && rank < placement->rank_count; rank++) {
        NodeTime *time = &order[placement_node(placement, (Rank)rank)];
        sum_add(&time->wait.amount, (uint64_t)self->rank_times[rank].wait);
        sum_add(&time->compute, (uint64_t)self->rank_times[rank].compute);
    }
    size_t count = 0;
    for (NodeId node = 0; ok && node < self->network->node_count; node++) {
        order[node].wait.key = node;
        if (placement->first_rank[node] < placement->first_rank[node + 1])
            order[count++] = order[node];
    }
    keyed_totals_sort_array(order, count, sizeof *order);
    for (size_t i = 0; ok && network_is_fabric(self->network) && i < count; i++)
        ok = list_ranks_of(self, (NodeId)order[i].wait.key, error);
    count = table_limit(&self->top->tables[TOP_NODES], count, self->request.limit);
    for (size_t i = 0; ok && i < count; i++)
        ok = list_node(self, &order[i], error);
    free(order);
    return ok;
}

typedef struct {
    ChannelUse sum; /* but for the peak, which is that of `hottest` */
    ChannelId hottest;
    int64_t channels;
} DimensionUse;

static void add_to_dimension(DimensionUse *dimension, ChannelId channel, const ChannelUse *use) {
    int64_t *figures = dimension->sum.figures;
    for (size_t i = 0; i < CHANNEL_ORDER_COUNT; i++)
        if (i != BY_PEAK)
            sum_add(&figures[i], (uint64_t)use->figures[i]);
    if (dimension->channels++ == 0 || use->figures[BY_PEAK] > figures[BY_PEAK]) {
        figures[BY_PEAK] = use->figures[BY_PEAK];
        dimension->sum.peak_at = use->figures[BY_PEAK] > 0 ? use->peak_at : NANOS_NEVER;
        dimension->hottest = channel;
    }
}

static bool list_dimensions(Ranking *self, Error *error) {
    DimensionUse dimensions[NETWORK_MOST_DIMENSIONS] = {0};
    for (size_t i = 0; i < self->traffic.used_count; i++) {
        ChannelId channel = self->traffic.used[i];
        add_to_dimension(&dimensions[network_channel_dimension(self->network, channel)], channel,
                         &self->traffic.channels[channel]);
    }
    for (uint32_t i = 0; i < self->network->dimensions; i++) {
        const DimensionUse *use = &dimensions[i];
        const int64_t *figures = use->sum.figures;
        double room = (double)use->channels * span_length(self);
        Datum cells[] = {
            ID_DATUM(i),
            TIME_DATUM(figures[BY_FLIGHT_TIME]),
            BYTES_DATUM(figures[BY_BYTES]),
            COUNT_DATUM(figures[BY_MESSAGES]),
            COUNT_DATUM(use->channels),
            REAL_DATUM(room > 0 ? (double)figures[BY_FLIGHT_TIME] / room : 0),
            COUNT_DATUM(figures[BY_PEAK]),
        };
        RowLink link = {{TARGET_CHANNEL, .channel = use->hottest}, use->sum.peak_at};
        if (!table_add_row(&self->top->tables[TOP_DIMENSIONS], cells,
                           use->channels ? link : NO_LINK, error))
            return false;
    }
    return true;
}

static bool list_loads(Ranking *self, const Index *index, Error *error) {
    Top *top = self->top;
    if (!network_is_fabric(self->network))
        return list_dimensions(self, error);
    return levels_list(index, &self->traffic, span_length(self), &top->load,
                       &top->tables[TOP_LEVELS], error) &&
           hosts_list(&self->model->placement, &self->traffic, self->request.limit,
                      &top->tables[TOP_HOSTS], error);
}

static bool list_totals(Top *top, Error *error) {
    const TopTotals *totals = &top->totals;
    const Efficiency *efficiency = &totals->efficiency;
    int64_t routed = totals->routed_messages;
    Datum cells[] = {
        TIME_DATUM(totals->duration),
        COUNT_DATUM(totals->messages),
        BYTES_DATUM(totals->bytes),
        BYTES_DATUM(totals->hop_bytes),
        routed > 0 ? REAL_DATUM((double)totals->hops / (double)routed) : NO_DATUM,
        mean_time(totals->flight_time, routed),
        COUNT_DATUM(totals->channels_used),
        COUNT_DATUM(totals->channels_shared),
        COUNT_DATUM(totals->peak),
        datum_share((double)totals->shared_time, (double)totals->channel_time),
        TIME_DATUM(totals->compute_time),
        TIME_DATUM(totals->wait_time),
        efficiency_datum(efficiency, efficiency->load_balance),
        efficiency_datum(efficiency, efficiency->communication_efficiency),
        efficiency_datum(efficiency, efficiency->parallel_efficiency),
        TIME_DATUM(efficiency->span.startup),
        TIME_DATUM(efficiency->span.shutdown),
        datum_share((double)totals->local_bytes, (double)totals->bytes),
    };
    return table_add_row(&top->tables[TOP_TOTALS], cells, NO_LINK, error);
}

bool top_measure_times(const Index *index, const Progress *progress, TopTotals *totals,
                       RankTime *by_rank, Error *error) {
    TimeRange range = index_model(index)->range;
    Efficiency *efficiency = &totals->efficiency;
    if (!efficiency_measure(index, progress, efficiency, by_rank, error))
        return false;
    totals->duration = range.to - range.from;
    totals->compute_time = efficiency->time[ACTIVITY_COMPUTE];
    totals->wait_time = efficiency_wait_time(efficiency);
    return missing_traffic_measure(index, &efficiency->span, progress, &totals->missing, error);
}

bool top_analyse(const Index *index, TopRequest request, const Progress *progress, Top *top,
                 Error *error) {
    const Model *model = index_model(index);
    *top = (Top){.tables[TOP_MISSING].layout = &missing_traffic_layout,
                 .tables[TOP_LEVELS].layout = &levels_layout,
                 .tables[TOP_HOSTS].layout = &hosts_layout,
                 .tables[TOP_RANKS].layout = &ranks_layout};
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        top->tables[i].layout = &layouts[i][network_is_fabric(model->placement.network)];
    Ranking self = {model, model->placement.network, request, .top = top};
    self.sampler = sampler_new(index, error);
    self.rank_times = memory_new(model->placement.rank_count, sizeof *self.rank_times, error);
    bool ok = self.sampler && self.rank_times &&
              top_measure_times(index, progress, &top->totals, self.rank_times, error) &&
              missing_traffic_list(&top->totals.missing, NULL, &top->tables[TOP_MISSING], error) &&
              traffic_gather(index, progress, &self.traffic, &top->totals, error) &&
              list_loads(&self, index, error) && list_channels(&self, error) &&
              list_pairs(&self, error) && list_nodes(&self, error) && list_totals(top, error) &&
              moments_list(&self.traffic, self.sampler, request.limit, progress,
                           &top->tables[TOP_MOMENTS], &top->tables[TOP_MESSAGES], error);
    free(self.rank_times);
    sampler_free(self.sampler);
    traffic_free(&self.traffic);
    if (!ok)
        top_free(top);
    return ok;
}

void top_free(Top *top) {
    tables_free(top->tables, TOP_TABLE_COUNT);
}
