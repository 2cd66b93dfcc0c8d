#include "network/topology.h"

#include "base/memory.h"
#include "network/files/network_file.h"
#include "network/files/packed.h"
#include "network/files/site.h"
#include "network/topologies/cartesian.h"
#include "network/topologies/dragonfly.h"
#include "network/topologies/fat_tree.h"
#include "network/topologies/single_switch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const Topology topologies[] = {
    {"hypercube", "Hypercube", "4", hypercube_build},
    {"torus", "Torus", "4x4x2", torus_build},
    {"mesh", "Mesh", "8x8", mesh_build},
    {"switch", "One switch", "16", single_switch_build},
    {"fattree", "Fat tree", "6x4/1x3", fat_tree_build},
    {"dragonfly", "Dragonfly", "4x5x2", dragonfly_build},
};

size_t topology_count(void) {
    return COUNT_OF(topologies);
}

const Topology *topology_at(size_t position) {
    return &topologies[position];
}

Network *topology_build(const char *spec, uint32_t least_nodes, Error *error) {
    Span name = span_trim(span_of(spec)), sizes = {NULL, 0};
    if (name.length == 0)
        return hypercube_build(sizes, least_nodes, error);
    const char *colon = memchr(name.start, ':', name.length);
    if (colon) {
        size_t before = (size_t)(colon - name.start);
        sizes = span_trim((Span){colon + 1, name.length - before - 1});
        name = span_trim((Span){name.start, before});
    }
    char choices[256] = "";
    for (size_t i = 0; i < COUNT_OF(topologies); i++) {
        if (span_is(name, topologies[i].name))
            return topologies[i].build(sizes, least_nodes, error);
        text_append(choices, sizeof choices, "%s%s:%s", i ? ", " : "", topologies[i].name,
                    topologies[i].example);
    }
    error_set(error, ERROR_USAGE, "unknown topology '%.*s'; write, say, %s", SPAN_SHOWN(name),
              choices);
    return NULL;
}

bool topology_check(const char *spec, Error *error) {
    Network *network = topology_build(spec, 1, error);
    bool ok = network != NULL;
    network_release(network);
    return ok;
}

bool topology_is_path(const char *spec) {
    Span rest = span_of(spec), name;
    if (!spec || !span_next_field(&rest, ':', &name) || name.length == 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(topologies); i++)
        if (span_is(name, topologies[i].name))
            return false;
    return memchr(name.start, '/', name.length) || memchr(name.start, '.', name.length) ||
           access(spec, F_OK) == 0;
}

static const char *unless_empty(const char *text) {
    return text && *text ? text : NULL;
}

Network *topology_open(const TopologyRequest *request, Error *error) {
    NetworkFiles files = {request->spec,
                          unless_empty(request->routes),
                          unless_empty(request->host_names),
                          request->hosts,
                          request->host_count,
                          .for_run = request->least_nodes > 1 || request->host_count > 0};
    if (topology_is_path(request->spec))
        return network_file_read(&files, error);
    Network *network = topology_build(request->spec, request->least_nodes, error);
    if (!network && strstr(error->text, "unknown topology"))
        text_append(error->text, sizeof error->text, ", or the path of a file");
    if (!network || (!files.routes && !files.host_names))
        return network;
    network_release(network);
    error_set(error, ERROR_USAGE, "--%s needs --topology with a file that ibnetdiscover printed",
              files.routes ? "routes" : "host-names");
    return NULL;
}

bool topology_find_host(const Network *network, Span name, NodeId *node, Error *error) {
    const ClusterSite *site = network_site(network);
    HostIndex own = {0};
    if (!site && !host_index_init(&own, (const char *const *)network->names,
                                  network->names ? network->node_count : 0, error))
        return false;
    NodeId found[2];
    size_t count = host_index_find(site ? &site->hosts : &own, name, found);
    free(own.entries);
    if (count == 1) {
        *node = found[0];
        return true;
    }
    if (count > 1)
        return FAIL(error, "the host '%.*s' could be '%s' or '%s' of %s", SPAN_SHOWN(name),
                    network_name(network, found[0]).text, network_name(network, found[1]).text,
                    network->spec);
    return FAIL(error, "%s has no host '%.*s'%s", network->spec, SPAN_SHOWN(name),
                site && site->listed.nameless_adapters
                    ? "; some of its adapters name no host, so give --host-names FILE"
                    : "");
}

bool topology_check_reach(const Network *network, const NodeId *nodes, size_t count, Error *error) {
    return !network->from_file || site_check_reach(network, nodes, count, error);
}

uint8_t *topology_pack(const Network *network, size_t *size, Error *error) {
    return packed_write(network, size, error);
}

Network *topology_unpack(const uint8_t *bytes, size_t size, Error *error) {
    return packed_read(bytes, size, topology_build, error);
}
