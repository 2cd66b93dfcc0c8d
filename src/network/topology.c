#include "network/topology.h"

#include "base/memory.h"
#include "network/topologies/cartesian.h"
#include "network/topologies/dragonfly.h"
#include "network/topologies/fat_tree.h"
#include "network/topologies/single_switch.h"

#include <string.h>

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
