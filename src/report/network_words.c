#include "report/network_words.h"

#include "analysis/sums.h"
#include "network/bandwidth.h"
#include "network/fabric.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define SAY(...) text_append(text, size, __VA_ARGS__)

enum { MOST_NAME_BYTES = 48, MOST_LEVEL_ROWS = 8 };

/* A channel limits the run if its bytes need this share of the run at its speed. */
static const double limiting_share = 0.6;

static ShortText percent(double share) {
    ShortText text = {"<1%"};
    if (share == 0 || share >= 0.005)
        snprintf(text.text, sizeof text.text, "%.0f%%", 100 * share);
    return text;
}

static double number_at(const Table *table, size_t row, const char *key) {
    return datum_number(table_get(table, row, key));
}

VertexWords words_of_vertex(const Network *network, VertexId vertex) {
    const char *name = network->names ? network->names[vertex] : NULL;
    VertexWords words = {""};
    char start[MOST_NAME_BYTES] = "";
    if (!name) {
        text_append(words.text, sizeof words.text, "%s %" PRIu32,
                    vertex < network->node_count ? "node" : "switch", vertex);
        return words;
    }
    text_append(start, sizeof start, "%s", name);
    text_append(words.text, sizeof words.text, "“%s%s”", start,
                strlen(start) < strlen(name) ? "…" : "");
    return words;
}

LinkWords words_of_channel(const Network *network, ChannelId channel) {
    LinkWords words = {""};
    text_append(words.text, sizeof words.text, "the channel from %s to %s",
                words_of_vertex(network, network_channel_from(network, channel)).text,
                words_of_vertex(network, network_channel_to(network, channel)).text);
    return words;
}

bool network_is_limit(const Analyses *analyses) {
    return !analyses->model->on_one_host && analyses->top.load.full.utilization >= limiting_share;
}

static bool speed_is_given(const Analyses *analyses) {
    uint64_t source = index_flight_basis(analyses->index)->speed.source;
    return source != SPEED_ESTIMATED && source != SPEED_ASSUMED;
}

static uint32_t channels_in_level(const Table *levels, uint32_t level) {
    double count = 0;
    for (size_t row = 0; row < levels->row_count; row++)
        if (table_get(levels, row, "level").whole == level)
            count += number_at(levels, row, "channels");
    return (uint32_t)count;
}

void network_name_limit(const Analyses *analyses, char *text, size_t size) {
    const Network *network = analyses->model->placement.network;
    const FullChannels *full = &analyses->top.load.full;
    uint32_t level = network_channel_dimension(network, full->fullest);
    uint32_t in_level = channels_in_level(&analyses->top.tables[TOP_LEVELS], level);
    bool of_hosts = full->one_level && level == 0;
    if (full->count == 1)
        SAY("%s is", words_of_channel(network, full->fullest).text);
    else if (full->one_link)
        SAY("the link between %s and %s is",
            words_of_vertex(network, network_channel_from(network, full->fullest)).text,
            words_of_vertex(network, network_channel_to(network, full->fullest)).text);
    else if ((full->to_hub || full->from_hub) && !of_hosts)
        SAY("the links %s %s are",
            !full->from_hub ? "to"
            : !full->to_hub ? "from"
                            : "to and from",
            words_of_vertex(network, full->hub).text);
    else if (full->one_level && full->count == in_level)
        SAY("the %s are", fabric_level_name(network, level).text);
    else if (full->one_level)
        SAY("%s of the %s channels of the %s are", number_grouped(full->count).text,
            number_grouped(in_level).text, fabric_level_name(network, level).text);
    else
        SAY("%s of the %s channels are", number_grouped(full->count).text,
            number_grouped(analyses->top.load.channels).text);
    SAY(" the limit, %s%s busy", speed_is_given(analyses) ? "" : "an estimated ",
        percent(full->busy).text);
}

void network_explain_limit(const Analyses *analyses, char *text, size_t size) {
    const Network *network = analyses->model->placement.network;
    const NetworkLoad *load = &analyses->top.load;
    double capacity = network_capacity(network, load->full.fullest);
    SAY("Over the run, %s carried %s, which is %s of what %s%s allows. ",
        words_of_channel(network, load->full.fullest).text,
        number_bytes(load->full.utilization * load->room * capacity).text,
        percent(load->full.utilization).text,
        speed_is_given(analyses) ? "" : "the inferred speed of ",
        bandwidth_brief(index_flight_basis(analyses->index)->speed.bandwidth * capacity).text);
    if (analyses->model->topology_assumed)
        SAY("A link between switches may be the real limit: give the wiring with --topology. ");
    else if (network->routes_guessed)
        SAY("That rests on routes that are a guess. ");
    SAY("Send less, or place ranks that talk much %s.",
        network_channel_dimension(network, load->full.fullest) == 0
            ? "on one host"
            : "on one host or under one switch");
}

void network_describe_levels(const Analyses *analyses, char *text, size_t size) {
    const Table *levels = &analyses->top.tables[TOP_LEVELS];
    const char *previous = NULL;
    for (size_t row = 0; row < LESSER(levels->row_count, MOST_LEVEL_ROWS); row++) {
        const char *name = table_get(levels, row, "level_name").text;
        if (previous && strcmp(previous, name) == 0)
            SAY(" and ");
        else
            SAY(previous ? "; the %s, " : "The %s use this much of their capacity: ", name);
        SAY("%s %s", percent(number_at(levels, row, "utilization")).text,
            table_get(levels, row, "direction").text);
        previous = name;
    }
    SAY(". Messages used %s of the %s channels that the job can use.",
        number_grouped(analyses->top.totals.channels_used).text,
        number_grouped(analyses->top.load.channels).text);
    if (!speed_is_given(analyses))
        SAY(" Capacity rests on an inferred link speed; give the real one with --bandwidth.");
}

void network_describe_hosts(const Analyses *analyses, char *text, size_t size) {
    const Table *hosts = &analyses->top.tables[TOP_HOSTS];
    const TopTotals *totals = &analyses->top.totals;
    double crossing = (double)(totals->bytes - totals->local_bytes);
    if (crossing == 0)
        return;
    SAY("The network carried %s. The busiest host, %s, sent %s and received %s; the mean host sent "
        "%s.",
        number_bytes(crossing).text,
        words_of_vertex(analyses->model->placement.network, hosts->links[0].target.node).text,
        number_bytes(number_at(hosts, 0, "out_bytes")).text,
        number_bytes(number_at(hosts, 0, "in_bytes")).text,
        number_bytes(crossing / (double)(hosts->row_count + hosts->omitted)).text);
}

void network_describe_routes(const Model *model, char *text, size_t size) {
    const Network *network = model->placement.network;
    if (model->topology_assumed)
        SAY("The trace names hosts but no network, so they are put on one switch. Only each host's "
            "own link is a fact. ");
    else if (network->routes_guessed)
        SAY("Routes are a guess: shortest paths through the network (%s), spread by destination. ",
            network->title.text);
    else if (network->from_file)
        SAY("Routes follow the forwarding tables of the network (%s). ", network->title.text);
    else
        SAY("Routes are inferred from the routing of the network (%s). ", network->title.text);
}
