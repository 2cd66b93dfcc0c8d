#include "network/files/forwarding.h"

#include "base/memory.h"
#include "network/fabric.h"

#include <stdlib.h>

enum { MOST_EXITS = 1 << 28 };
enum { UNKNOWN, FAILS, ARRIVES };

void forwarding_free(Forwarding *tables) {
    if (!tables)
        return;
    free(tables->first_address);
    free(tables->exits);
    free(tables->path);
    free(tables->sources);
    free(tables->outcomes);
    free(tables->reachable);
    free(tables);
}

static bool allocate(Forwarding *tables, Error *error) {
    const Network *network = tables->network;
    uint32_t *first = memory_new(network->node_count + 1, sizeof *first, error), count;
    tables->first_address = first;
    if (!first)
        return false;
    for (NodeId node = 0; node < network->node_count; node++) {
        fabric_channels_of(network, node, &count);
        first[node + 1] = first[node] + count;
    }
    if ((uint64_t)first[network->node_count] * network->switch_count > MOST_EXITS)
        return FAIL(error, "forwarding tables have at most 268,435,456 (2^28) rows in all");
    tables->size = (size_t)first[network->node_count] * network->switch_count;
    tables->exits = memory_new(tables->size, 1, error);
    tables->outcomes = memory_new(tables->size, 1, error);
    tables->sources = memory_new(network->switch_count, sizeof(TableSource), error);
    tables->reachable = memory_new(network->node_count, sizeof(bool), error);
    return tables->exits && tables->outcomes && tables->sources && tables->reachable;
}

Forwarding *forwarding_new(const Network *network, Error *error) {
    Forwarding *tables = memory_new(1, sizeof *tables, error);
    if (!tables)
        return NULL;
    tables->network = network;
    if (allocate(tables, error))
        return tables;
    forwarding_free(tables);
    return NULL;
}

static size_t entry_of(const Forwarding *tables, uint32_t address, VertexId at) {
    return (size_t)address * tables->network->switch_count + (at - tables->network->node_count);
}

static ChannelId exit_of(const Forwarding *tables, uint32_t address, VertexId at) {
    uint32_t count, exit = tables->exits[entry_of(tables, address, at)];
    const ChannelId *channels = fabric_channels_of(tables->network, at, &count);
    return exit == EXIT_MISSING || exit == EXIT_NOWHERE || exit > count ? CHANNEL_NONE
                                                                        : channels[exit - 1];
}

/* Marks each switch on the way as failing, which also ends a loop, and corrects that on arrival. */
static bool arrives(Forwarding *tables, uint32_t address, VertexId start, NodeId to) {
    const Network *network = tables->network;
    VertexId at = start;
    while (at >= network->node_count &&
           tables->outcomes[entry_of(tables, address, at)] == UNKNOWN) {
        tables->outcomes[entry_of(tables, address, at)] = FAILS;
        ChannelId channel = exit_of(tables, address, at);
        if (channel == CHANNEL_NONE)
            return false;
        at = network_channel_to(network, channel);
    }
    if (at < network->node_count ? at != to
                                 : tables->outcomes[entry_of(tables, address, at)] == FAILS)
        return false;
    for (VertexId on = start; on != at;
         on = network_channel_to(network, exit_of(tables, address, on)))
        tables->outcomes[entry_of(tables, address, on)] = ARRIVES;
    return true;
}

/* Whether every node has cables, and all of them lead to switches. */
static bool all_are_on_switches(const Network *network) {
    for (NodeId node = 0; node < network->node_count; node++) {
        uint32_t count;
        const ChannelId *channels = fabric_channels_of(network, node, &count);
        if (count == 0 || network_channel_to(network, channels[0]) < network->node_count)
            return false;
    }
    return true;
}

void forwarding_check(Forwarding *tables) {
    const Network *network = tables->network;
    bool on_switches = all_are_on_switches(network);
    for (NodeId to = 0; to < network->node_count; to++) {
        tables->reachable[to] = on_switches;
        for (uint32_t address = tables->first_address[to]; address < tables->first_address[to + 1];
             address++)
            for (VertexId at = network->node_count; at < network_vertex_count(network); at++)
                if (fabric_vertex_level(network, at) == 1 && !arrives(tables, address, at, to))
                    tables->reachable[to] = false;
    }
}

/* Which of a node's cables a pair uses. Hosts that are wired alike stay on one rail. */
static uint32_t rail_of(const Forwarding *tables, NodeId node, NodeId from, NodeId to) {
    uint32_t count = tables->first_address[node + 1] - tables->first_address[node];
    return count > 1 ? (from + to) % count : 0;
}

/* CHANNEL_NONE if either node has no cable. */
static ChannelId first_hop(const Forwarding *tables, NodeId from, NodeId to) {
    uint32_t count;
    const ChannelId *channels = fabric_channels_of(tables->network, from, &count);
    return count > 0 && tables->first_address[to] < tables->first_address[to + 1]
               ? channels[rail_of(tables, from, from, to)]
               : CHANNEL_NONE;
}

ChannelId forwarding_next(const Forwarding *tables, NodeId from, VertexId at, NodeId to) {
    uint32_t address = tables->first_address[to] + rail_of(tables, to, from, to);
    if (at != from)
        return exit_of(tables, address, at);
    ChannelId channel = first_hop(tables, from, to);
    if (channel == CHANNEL_NONE)
        return channel;
    VertexId next = network_channel_to(tables->network, channel);
    bool works = next < tables->network->node_count
                     ? next == to
                     : tables->outcomes[entry_of(tables, address, next)] == ARRIVES;
    return works ? channel : CHANNEL_NONE;
}

static void blame_table(const Forwarding *tables, VertexId at, const char *fault, Error *error) {
    const TableSource *source = &tables->sources[at - tables->network->node_count];
    VertexName name = network_name(tables->network, at);
    if (tables->path && source->line == 0)
        error_set(error, ERROR_FAILURE, "there is no table for the switch '%s'", name.text);
    else if (source->repeated_lid)
        error_set(error, ERROR_FAILURE,
                  "the table of '%s' is damaged: it repeats LID 0x%04x, and %s", name.text,
                  source->repeated_lid, fault);
    else if (source->damaged_line)
        error_set(error, ERROR_FAILURE, "the table of '%s' has a row that cannot be read, and %s",
                  name.text, fault);
    else
        error_set(error, ERROR_FAILURE, "the table of '%s' %s", name.text, fault);
    if (tables->path)
        error_locate(error, tables->path,
                     source->damaged_line ? source->damaged_line : source->line);
}

void forwarding_explain(const Forwarding *tables, NodeId from, NodeId to, Error *error) {
    const Network *network = tables->network;
    uint32_t address = tables->first_address[to] + rail_of(tables, to, from, to);
    ChannelId channel = first_hop(tables, from, to);
    if (channel == CHANNEL_NONE || network_channel_to(network, channel) < network->node_count) {
        error_set(error, ERROR_FAILURE, "one of them has no cable to a switch");
        return;
    }
    VertexId at = network_channel_to(network, channel);
    const char *fault = "sends it round a loop";
    for (uint32_t hops = 0; hops < network->switch_count; hops++) {
        channel = exit_of(tables, address, at);
        if (channel == CHANNEL_NONE) {
            fault = tables->exits[entry_of(tables, address, at)] == EXIT_MISSING
                        ? "has no row for the destination"
                        : "sends it to a port with no cable";
            break;
        }
        if (network_channel_to(network, channel) < network->node_count) {
            fault = "sends it to another host";
            break;
        }
        at = network_channel_to(network, channel);
    }
    blame_table(tables, at, fault, error);
}
