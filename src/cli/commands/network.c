/* seecube network: a network's size, its channels or its routes, with no trace. */
#include "base/memory.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "network/bandwidth.h"
#include "network/fabric.h"
#include "network/files/site.h"
#include "network/topology.h"
#include "text/csv.h"
#include "text/json.h"

#include <math.h>
#include <stdlib.h>

enum { OPTION_TOPOLOGY, OPTION_ROUTES, OPTION_HOST_NAMES, OPTION_JSON, OPTION_CSV, OPTION_ROUTE };

static const Option options[] = {
    [OPTION_TOPOLOGY] = {"topology", 0, "T", "a kind with its sizes, or a file"},
    [OPTION_ROUTES] = {"routes", 0, "FILE", "InfiniBand forwarding tables"},
    [OPTION_HOST_NAMES] = {"host-names", 0, "FILE", "the hosts of InfiniBand adapters, by GUID"},
    [OPTION_JSON] = {"json", 0, NULL, "write the summary as JSON"},
    [OPTION_CSV] = {"csv", 0, NULL, "list the channels as CSV"},
    [OPTION_ROUTE] = {"route", 0, "FROM,TO", "list one route as CSV, or with 'all' every route"},
};

typedef struct {
    uint32_t channels;
    double least, most; /* capacities */
} LevelSummary;

typedef struct {
    const Network *network;
    const ClusterSite *site; /* NULL unless it is from a file */
    LevelSummary levels[NETWORK_MOST_DIMENSIONS];
    uint32_t links;
    bool connected;
    Error fault; /* if it is not connected */
} NetworkSummary;

/* Bytes a second, or "" if that is not known. A capacity has only seven good digits. */
static ShortText speed_text(const Network *network, double capacity) {
    ShortText text = {""};
    double speed = network->bandwidth * capacity;
    if (speed > 0) {
        double step = capacity == 1 ? 1 : fmax(1, pow(10, floor(log10(speed)) - 6));
        snprintf(text.text, sizeof text.text, "%.0f", round(speed / step) * step);
    }
    return text;
}

static ShortText level_name(const Network *network, uint32_t level) {
    if (network->switch_count > 0)
        return fabric_level_name(network, level);
    ShortText name = {"links"};
    if (!network_is_fabric(network))
        snprintf(name.text, sizeof name.text, "dimension %u", level);
    return name;
}

static bool summarize(NetworkSummary *summary, Error *error) {
    const Network *network = summary->network;
    summary->site = network_site(network);
    summary->links = network->channel_count / 2;
    for (ChannelId channel = 0; channel < network->channel_slots; channel++) {
        if (!network_has_channel(network, channel))
            continue;
        LevelSummary *level = &summary->levels[network_channel_dimension(network, channel)];
        double capacity = network_capacity(network, channel);
        level->least = level->channels++ ? fmin(level->least, capacity) : capacity;
        level->most = fmax(level->most, capacity);
    }
    NodeId *nodes = memory_new(network->node_count, sizeof *nodes, error);
    if (!nodes)
        return false;
    for (NodeId node = 0; node < network->node_count; node++)
        nodes[node] = node;
    summary->connected = topology_check_reach(network, nodes, network->node_count, &summary->fault);
    free(nodes);
    return true;
}

static void print_level(const Network *network, uint32_t number, const LevelSummary *level) {
    printf("  %-22s %s", level_name(network, number).text,
           number_grouped(level->channels / 2).text);
    if (network->bandwidth > 0) {
        printf(" at %s", bandwidth_brief(network->bandwidth * level->least).text);
        if (level->most > level->least)
            printf(" to %s", bandwidth_brief(network->bandwidth * level->most).text);
    } else if (level->most != 1) {
        printf(" at %s times a host link's speed", number_exact(level->most).text);
    }
    putchar('\n');
}

static void print_text(const NetworkSummary *summary) {
    const Network *network = summary->network;
    const ClusterSite *site = summary->site;
    printf("%-24s %s\n", "Network", network->title.text);
    printf("%-24s %s\n", "Nodes", number_grouped(network->node_count).text);
    printf("%-24s %s\n", "Switches", number_grouped(network->switch_count).text);
    printf("%-24s %s\n", "Links", number_grouped(summary->links).text);
    for (uint32_t level = 0; level < network->dimensions; level++)
        if (summary->levels[level].channels > 0)
            print_level(network, level, &summary->levels[level]);
    if (!site)
        return;
    if (site->format == WIRING_INFINIBAND) {
        printf("%-24s %s\n", "Adapters", number_grouped(site->listed.adapters).text);
        if (site->listed.aggregation_nodes > 0)
            printf("  %-22s %s, left out with their cables\n", "aggregation nodes",
                   number_grouped(site->listed.aggregation_nodes).text);
        if (site->listed.nameless_adapters > 0)
            printf("  %-22s %s, each taken for a node; --host-names names them\n",
                   "with no host name", number_grouped(site->listed.nameless_adapters).text);
    }
    printf("%-24s %s\n", "Routes",
           network->routes_guessed ? "guessed: shortest paths, spread by destination"
                                   : "from the forwarding tables");
    if (!summary->connected)
        printf("%-24s %s\n", "Not connected", summary->fault.text);
}

static void print_json(const NetworkSummary *summary) {
    const Network *network = summary->network;
    Json json = {stdout};
    json_begin_object(&json, NULL, JSON_LINES);
    json_text(&json, "topology", network->spec);
    json_text(&json, "title", network->title.text);
    json_integer(&json, "nodes", network->node_count);
    json_integer(&json, "switches", network->switch_count);
    json_integer(&json, "links", summary->links);
    json_integer(&json, "channels", network->channel_count);
    json_number(&json, "bandwidth", speed_text(network, 1).text);
    json_bool(&json, "routes_guessed", network->routes_guessed);
    json_bool(&json, "connected", summary->connected);
    json_text(&json, "fault", summary->connected ? NULL : summary->fault.text);
    if (summary->site && summary->site->format == WIRING_INFINIBAND) {
        const AdapterCounts *listed = &summary->site->listed;
        json_integer(&json, "adapters", listed->adapters);
        json_integer(&json, "cables", listed->cables);
        json_integer(&json, "aggregation_nodes", listed->aggregation_nodes);
        json_integer(&json, "nameless_adapters", listed->nameless_adapters);
    }
    json_begin_array(&json, "levels", JSON_LINES);
    for (uint32_t i = 0; i < network->dimensions; i++) {
        json_begin_object(&json, NULL, JSON_INLINE);
        json_integer(&json, "level", i);
        json_text(&json, "name", level_name(network, i).text);
        json_integer(&json, "links", summary->levels[i].channels / 2);
        json_number(&json, "least_bandwidth", speed_text(network, summary->levels[i].least).text);
        json_number(&json, "most_bandwidth", speed_text(network, summary->levels[i].most).text);
        json_end(&json);
    }
    json_end(&json);
    json_end(&json);
}

static void print_ends(const Network *network, VertexId from, VertexId to) {
    printf("%u,%u,", from, to);
    csv_write_text(stdout, network_name(network, from).text);
    putchar(',');
    csv_write_text(stdout, network_name(network, to).text);
}

/* 0 unless the network is InfiniBand's. */
static unsigned port_of(const Network *network, ChannelId channel) {
    const ClusterSite *site = network_site(network);
    return site && site->ports ? site->ports[channel] : 0;
}

static void print_channels(const Network *network) {
    puts("from,to,from_name,to_name,level,bandwidth,capacity,channel,port");
    for (ChannelId channel = 0; channel < network->channel_slots && !ferror(stdout); channel++) {
        if (!network_has_channel(network, channel))
            continue;
        double capacity = network_capacity(network, channel);
        print_ends(network, network_channel_from(network, channel),
                   network_channel_to(network, channel));
        printf(",%u,%s,%.7g,%u,%.0u\n", network_channel_dimension(network, channel),
               speed_text(network, capacity).text, capacity, channel, port_of(network, channel));
    }
}

/* A pair with no route gets empty cells. */
static bool print_route(const Network *network, NodeId from, NodeId to, Error *error) {
    uint32_t hops = network_hops(network, from, to);
    print_ends(network, from, to);
    if (hops == 0 && from != to) {
        puts(",,,");
        return true;
    }
    char *path = NULL;
    size_t size;
    FILE *stream = open_memstream(&path, &size);
    if (!stream)
        return FAIL(error, "out of memory");
    printf(",%u,", hops);
    const char *separator = "";
    ChannelId channel;
    for (Route route = route_between(network, from, to); route_next(&route, &channel);) {
        unsigned port = port_of(network, channel);
        printf("%s%u", separator, channel);
        fprintf(stream, "%s%s%.0u > ",
                network_name(network, network_channel_from(network, channel)).text, port ? ":" : "",
                port);
        separator = " ";
    }
    fputs(network_name(network, to).text, stream);
    bool ok = fclose(stream) == 0 || FAIL(error, "out of memory");
    putchar(',');
    csv_write_text(stdout, ok ? path : "");
    putchar('\n');
    free(path);
    return ok;
}

/* A host's name, or else a node's number. */
static bool find_node(const Network *network, Span text, NodeId *node, Error *error) {
    int64_t number;
    if (topology_find_host(network, text, node, error))
        return true;
    if (!number_parse_integer(text, 0, network->node_count - 1, &number))
        return !network->from_file &&
               FAIL_USAGE(error, "--route: '%.*s' is not a node from 0 to %u", SPAN_SHOWN(text),
                          network->node_count - 1);
    *node = (NodeId)number;
    return true;
}

static bool print_routes(const Network *network, const char *choice, const Progress *progress,
                         Error *error) {
    static const char header[] = "from,to,from_name,to_name,hops,channels,path";
    if (span_is(span_of(choice), "all")) {
        puts(header);
        for (NodeId from = 0; from < network->node_count && !ferror(stdout); from++) {
            if (!progress_step(progress, "Writing", from, network->node_count, error))
                return false;
            terminal_clear_progress_for(stdout);
            for (NodeId to = 0; to < network->node_count; to++)
                if (from != to && !print_route(network, from, to, error))
                    return false;
        }
        return true;
    }
    Span rest = span_of(choice), from, to, extra;
    NodeId ends[2];
    if (!span_next_field(&rest, ',', &from) || !span_next_field(&rest, ',', &to) ||
        span_next_field(&rest, ',', &extra))
        return FAIL_USAGE(error, "--route takes two hosts, as in --route n01,n07, or the word all");
    if (!find_node(network, from, &ends[0], error) || !find_node(network, to, &ends[1], error))
        return false;
    if (network_hops(network, ends[0], ends[1]) == 0 &&
        !topology_check_reach(network, ends, 2, error))
        return false;
    puts(header);
    return print_route(network, ends[0], ends[1], error);
}

static bool run(Invocation *invocation, Error *error) {
    const char *const *values = invocation->values;
    if (!values[OPTION_TOPOLOGY])
        return FAIL_USAGE(error, "give --topology, such as fattree:6x4/1x3 or topology.conf");
    if (values[OPTION_JSON] && (values[OPTION_CSV] || values[OPTION_ROUTE]))
        return FAIL_USAGE(error, "--json gives the summary, so it cannot go with --csv or --route");
    TopologyRequest request = {values[OPTION_TOPOLOGY], values[OPTION_ROUTES],
                               values[OPTION_HOST_NAMES], .least_nodes = 1};
    NetworkSummary summary = {topology_open(&request, error)};
    bool ok = summary.network != NULL;
    if (ok && values[OPTION_ROUTE])
        ok = print_routes(summary.network, values[OPTION_ROUTE], invocation->progress, error);
    else if (ok && values[OPTION_CSV])
        print_channels(summary.network);
    else if (ok && summarize(&summary, error))
        (values[OPTION_JSON] ? print_json : print_text)(&summary);
    else
        ok = false;
    network_release(summary.network);
    return ok;
}

const Command network_command = {
    .name = "network",
    .arguments = "--topology T",
    .summary = "Describe a network, or list its channels or routes.",
    .details =
        "T is a kind, such as torus:4x4 or fattree:6x4/1x3, or a file: Slurm's topology.conf\n"
        "or topology.yaml, what ibnetdiscover prints, or a table from,to[,bandwidth].\n",
    .inputs = INPUTS_NONE,
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run,
};
