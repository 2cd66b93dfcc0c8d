#include "network/placement.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "network/cycles.h"
#include "network/placement_file.h"
#include "network/topologies/cartesian.h"
#include "network/topology.h"
#include "text/notation.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool place_blocks(Span text, Placement *placement, Error *error) {
    int64_t size;
    if (!notation_parse_integer(text, 1, INT64_MAX, &size, error)) {
        error_prefix(error, "a block placement needs 1 or more ranks a node, as in block:4");
        return false;
    }
    for (uint32_t rank = 0; rank < placement->rank_count; rank++)
        placement->node_of[rank] = (NodeId)(rank / size);
    return true;
}

/* Hosts become nodes in the order of their lowest ranks. A rank with no host gets its own node. */
static bool place_hosts(const uint32_t *host_of, Placement *placement, Error *error) {
    Map nodes = {0}; /* by host: its node + 1 */
    uint64_t used = 0;
    bool ok = true;
    for (uint32_t rank = 0; host_of && ok && rank < placement->rank_count; rank++) {
        uint64_t own = 0;
        uint64_t *node = host_of[rank] ? map_insert(&nodes, host_of[rank], error) : &own;
        ok = node != NULL;
        if (ok && *node == 0)
            *node = ++used;
        if (ok)
            placement->node_of[rank] = (NodeId)(*node - 1);
    }
    if (ok && nodes.count == 0)
        ok = FAIL(error, "the trace names no hosts; place ranks with block:N or a file instead");
    map_free(&nodes);
    return ok;
}

static bool place_from_file(const PlacementRequest *request, Placement *placement, Error *error) {
    const char *path = request->placement;
    if (!strpbrk(path, "/.") && access(path, F_OK) != 0)
        return FAIL_USAGE(error,
                          "unknown placement '%.80s'; choose from identity, gray, block:N, hosts "
                          "or a file of rank and node",
                          path);
    const Network *largest = topology_build(request->topology, NETWORK_MOST_NODES, error);
    bool ok = largest && placement_file_read(path, placement->rank_count, largest->node_count,
                                             placement->node_of, error);
    network_release(largest);
    return ok;
}

static bool is_block_rule(Span rule) {
    return span_is(rule, "block") || span_starts_with(rule, "block:");
}

bool placement_is_path(const char *text) {
    Span rule = span_trim(span_of(text));
    return rule.length > 0 && !span_is(rule, "identity") && !span_is(rule, "gray") &&
           !span_is(rule, "hosts") && !is_block_rule(rule);
}

/* For `gray` this gives positions along the path, as the network is not yet known. */
static bool place_ranks(const PlacementRequest *request, Span rule, Placement *placement,
                        Error *error) {
    if (placement_is_path(request->placement))
        return place_from_file(request, placement, error);
    if (is_block_rule(rule)) {
        size_t skipped = LESSER(rule.length, strlen("block:"));
        return place_blocks((Span){rule.start + skipped, rule.length - skipped}, placement, error);
    }
    if (span_is(rule, "hosts"))
        return place_hosts(request->host_of, placement, error);
    return place_blocks(span_of("1"), placement, error);
}

/* The path that runs back and forth through the rows. On a hypercube it is the Gray code. */
static NodeId snake_node(const Network *network, uint32_t position) {
    if (network->is_hypercube)
        return gray_encode(position);
    if (!network_is_cartesian(network))
        return position;
    NodeId node = 0;
    for (uint32_t d = 0; d < network->dimensions; d++) {
        uint32_t size = cartesian_size(network, d), along = position % size;
        position /= size;
        node += (position % 2 ? size - 1 - along : along) * cartesian_stride(network, d);
    }
    return node;
}

static bool choose_network(const char *topology, Placement *placement, Error *error) {
    uint32_t needed = 1;
    for (uint32_t rank = 0; rank < placement->rank_count; rank++)
        needed = GREATER(needed, placement->node_of[rank] + 1);
    placement->network = topology_build(topology, needed, error);
    if (!placement->network)
        return false;
    uint32_t held = GREATER(placement->network->node_count, 1U);
    if (needed <= held)
        return true;
    return FAIL(error,
                "%u ranks need %u nodes, but %s has %u; --topology hypercube:%u or "
                "--placement block:%u would fit",
                placement->rank_count, needed, placement->network->spec, held,
                hypercube_dimensions(needed), (placement->rank_count + held - 1) / held);
}

static bool list_ranks_by_node(Placement *placement, Error *error) {
    uint32_t nodes = placement->network->node_count;
    uint32_t *first = memory_new((size_t)nodes + 2, sizeof *first, error);
    placement->first_rank = first;
    placement->ranks = memory_new(placement->rank_count, sizeof *placement->ranks, error);
    if (!first || !placement->ranks)
        return false;

    /* A counting sort, in which filling a node's run moves its start down to first[node]. */
    for (uint32_t rank = 0; rank < placement->rank_count; rank++)
        first[placement->node_of[rank]]++;
    for (uint32_t node = 1; node <= nodes + 1; node++)
        first[node] += first[node - 1];
    placement->identity = true;
    for (uint32_t rank = placement->rank_count; rank-- > 0;) {
        placement->ranks[--first[placement->node_of[rank]]] = (Rank)rank;
        placement->identity = placement->identity && placement->node_of[rank] == rank;
    }
    return true;
}

bool placement_build(const PlacementRequest *request, Placement *placement, Error *error) {
    Span rule = span_trim(span_of(request->placement));
    *placement = (Placement){.rank_count = request->rank_count};
    placement->node_of = memory_new(request->rank_count, sizeof *placement->node_of, error);
    bool ok = placement->node_of && place_ranks(request, rule, placement, error) &&
              choose_network(request->topology, placement, error);
    if (ok && span_is(rule, "gray"))
        for (uint32_t rank = 0; rank < placement->rank_count; rank++)
            placement->node_of[rank] = snake_node(placement->network, rank);
    if (ok && list_ranks_by_node(placement, error))
        return true;
    placement_free(placement);
    return false;
}

void placement_free(Placement *placement) {
    if (!placement)
        return;
    network_release(placement->network);
    free(placement->node_of);
    free(placement->first_rank);
    free(placement->ranks);
    *placement = (Placement){0};
}

uint32_t placement_hops(const Placement *placement, Rank source, Rank destination) {
    Route route = placement_route(placement, source, destination);
    return network_hops(route.network, route.at, route.to);
}
