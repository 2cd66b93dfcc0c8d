#include "network/files/site.h"

#include "base/memory.h"
#include "network/fabric.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static ChannelId next_channel(const void *state, NodeId from, VertexId at, NodeId to) {
    const ClusterSite *site = state;
    return site->tables ? forwarding_next(site->tables, from, at, to)
                        : shortest_paths_next(site->paths, from, at, to);
}

static void free_site(void *state) {
    ClusterSite *site = state;
    free(site->ports);
    forwarding_free(site->tables);
    shortest_paths_free(site->paths);
    free(site->hosts.entries);
    free(site);
}

const ClusterSite *network_site(const Network *network) {
    return network->from_file ? fabric_router(network)->state : NULL;
}

const char *site_format_name(const ClusterSite *site) {
    static const char *const names[WIRING_FORMAT_COUNT] = {
        "Slurm tree", "Slurm blocks", "Slurm blocks, joined", "InfiniBand fabric", "network"};
    return names[site->format];
}

static void extend_key(Network *network, const void *bytes, size_t size) {
    network->key = XXH3_64bits_withSeed(bytes, size, network->key);
}

bool site_attach(Network *network, ClusterSite given, Error *error) {
    ClusterSite *site = memory_new(1, sizeof *site, error);
    if (!site) {
        free(given.ports);
        forwarding_free(given.tables);
        return false;
    }
    *site = given;
    fabric_set_router(network, (Router){next_channel, free_site, site});
    network->from_file = true;
    network->routes_guessed = !site->tables;
    text_append(network->title.text, sizeof network->title.text, "%s-node %s",
                number_grouped(network->node_count).text, site_format_name(site));
    extend_key(network, &network->bandwidth, sizeof network->bandwidth);
    for (VertexId vertex = 0; vertex < network_vertex_count(network); vertex++)
        extend_key(network, network->names[vertex], strlen(network->names[vertex]));
    if (site->tables) {
        extend_key(network, site->tables->exits, site->tables->size);
        forwarding_check(site->tables);
    } else {
        site->paths = shortest_paths_new(network, error);
    }
    return (site->tables || site->paths) &&
           host_index_init(&site->hosts, (const char *const *)network->names, network->node_count,
                           error);
}

static bool fail_pair(const Network *network, NodeId from, NodeId to, Error *error) {
    const ClusterSite *site = network_site(network);
    if (site->tables)
        forwarding_explain(site->tables, from, to, error);
    else
        error_set_at(error, network->spec, 0, "%s",
                     site->format == WIRING_SLURM_BLOCKS ? "it gives no links between blocks"
                     : network->switch_count
                         ? "no chain of switches joins them, and hosts do not forward"
                         : "no chain of links joins them");
    error_prefix(error, "no route from %s to %s", network_name(network, from).text,
                 network_name(network, to).text);
    return false;
}

/* A router refuses a pair at the first hop. */
static bool check_pairs(const Network *network, const NodeId *nodes, size_t count, Error *error) {
    const ClusterSite *site = network_site(network);
    if (site->paths && shortest_paths_join(site->paths, nodes, count))
        return true;
    for (size_t to = 0; to < count; to++) {
        if (site->tables && site->tables->reachable[nodes[to]])
            continue;
        for (size_t from = 0; from < count; from++)
            if (from != to &&
                next_channel(site, nodes[from], nodes[from], nodes[to]) == CHANNEL_NONE)
                return fail_pair(network, nodes[from], nodes[to], error);
    }
    return true;
}

bool site_check_reach(const Network *network, const NodeId *nodes, size_t count, Error *error) {
    NodeId *distinct = memory_new(network->node_count, sizeof *distinct, error);
    if (!distinct)
        return false;
    for (size_t i = 0; i < count; i++)
        if (nodes[i] < network->node_count)
            distinct[nodes[i]] = 1;
    size_t kept = 0;
    for (NodeId node = 0; node < network->node_count; node++)
        if (distinct[node])
            distinct[kept++] = node;
    bool ok = check_pairs(network, distinct, kept, error);
    free(distinct);
    return ok;
}
