#include "fuzz/networks.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/varint.h"
#include "network/topology.h"

#include <stdlib.h>
#include <zlib.h>

enum { MOST_WALKED = 24 }; /* nodes */

/* Each route must be a path to its end, or else be empty and reported. */
static bool check_routes(const Network *network, Error *fault) {
    uint32_t count = LESSER(network->node_count, (uint32_t)MOST_WALKED);
    for (uint32_t i = 0; i < count * count; i++) {
        const NodeId pair[] = {i / count, i % count};
        Route route = route_between(network, pair[0], pair[1]);
        VertexId at = pair[0];
        uint32_t hops = 0;
        for (ChannelId channel; route_next(&route, &channel); at = route.at)
            if (network_channel_from(network, channel) != at ||
                ++hops > network_vertex_count(network))
                return FAIL(fault, "the route from %u to %u is no path", pair[0], pair[1]);
        if (at != pair[1] && (hops > 0 || topology_check_reach(network, pair, 2, fault)))
            return FAIL(fault, "the route from %u to %u stops unnoticed", pair[0], pair[1]);
    }
    return true;
}

static Verdict exercise(Network *network, Error *fault) {
    if (!network)
        return FUZZ_REFUSED;
    size_t size;
    uint8_t *bytes = check_routes(network, fault) ? topology_pack(network, &size, fault) : NULL;
    Network *copy = bytes ? topology_unpack(bytes, size, fault) : NULL;
    bool ok = copy && (copy->key == network->key || FAIL(fault, "storing changed the network"));
    free(bytes);
    network_release(copy);
    network_release(network);
    return ok ? FUZZ_ACCEPTED : FUZZ_FAULT;
}

Verdict fuzz_network(const FuzzCase *sample, Error *fault) {
    TopologyRequest request = {sample->paths[0], sample->file_count > 1 ? sample->paths[1] : NULL,
                               sample->file_count > 2 ? sample->paths[2] : NULL,
                               .least_nodes = 1 + sample->input.length % 2};
    return exercise(topology_open(&request, fault), fault);
}

Verdict fuzz_stored_network(const FuzzCase *sample, Error *fault) {
    uLongf size = compressBound(sample->input.length);
    uint8_t *bytes = memory_new(size + 1 + VARINT_MOST_BYTES, 1, fault);
    if (!bytes)
        return FUZZ_FAULT;
    uint8_t *out = varint_put(varint_put(bytes, 1), sample->input.length);
    compress(out, &size, (const uint8_t *)sample->input.start, sample->input.length);
    Network *network = topology_unpack(bytes, (size_t)(out - bytes) + size, fault);
    free(bytes);
    return exercise(network, fault);
}
