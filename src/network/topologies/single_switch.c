#include "network/topologies/single_switch.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/fabric.h"

#include <stdio.h>

/* Cable n runs from node n to the switch. */
static ChannelId next_channel(const void *state, NodeId from, VertexId at, NodeId to) {
    (void)state;
    return at == from ? fabric_channel(from, false) : fabric_channel(to, true);
}

Network *single_switch_build(Span sizes, uint32_t least_nodes, Error *error) {
    uint64_t count = GREATER(least_nodes, 1U);
    if (sizes.start && network_parse_sizes(sizes, &count, 1) != 1) {
        error_set(error, ERROR_USAGE, "'%.*s' is not a number of nodes; write, say, switch:16",
                  SPAN_SHOWN(sizes));
        return NULL;
    }
    Cable *cables =
        fabric_check_size(count, 1, count, error) ? memory_new(count, sizeof *cables, error) : NULL;
    if (!cables)
        return NULL;
    uint32_t nodes = (uint32_t)count;
    for (NodeId node = 0; node < nodes; node++)
        cables[node] = (Cable){{node, nodes}};
    ShortText spec;
    snprintf(spec.text, sizeof spec.text, "switch:%u", nodes);
    Network *network = fabric_new(&(FabricPlan){spec.text, nodes, 1, cables, nodes}, error);
    if (!network || !network_set_name(network, nodes, span_of("switch"), error)) {
        network_release(network);
        return NULL;
    }
    text_append(network->title.text, sizeof network->title.text, "%s-node switch",
                number_grouped(nodes).text);
    fabric_set_router(network, (Router){next_channel});
    return network;
}
