/* What topology.h does for kinds of network, in a build that has no readers of network files. */
#include "network/topology.h"

#define WEAK __attribute__((weak))

WEAK bool topology_is_path(const char *spec) {
    (void)spec;
    return false;
}
WEAK Network *topology_open(const TopologyRequest *request, Error *error) {
    return topology_build(request->spec, request->least_nodes, error);
}
WEAK bool topology_find_host(const Network *network, Span name, NodeId *node, Error *error) {
    *node = 0;
    return FAIL(error, "%s has no host %.*s", network->spec, SPAN_SHOWN(name));
}
WEAK bool topology_check_reach(const Network *network, const NodeId *nodes, size_t count,
                               Error *error) {
    (void)nodes, (void)count, (void)error;
    return !network->from_file;
}
WEAK uint8_t *topology_pack(const Network *network, size_t *size, Error *error) {
    *size = 0;
    error_set(error, ERROR_FAILURE, "%s cannot be stored", network->spec);
    return NULL;
}
WEAK Network *topology_unpack(const uint8_t *bytes, size_t size, Error *error) {
    (void)bytes, (void)size;
    error_set(error, ERROR_FAILURE, "the stored network cannot be read");
    return NULL;
}
