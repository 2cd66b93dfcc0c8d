#include "network/placement.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/cycles.h"
#include "network/placements/file.h"
#include "network/placements/rule.h"
#include "network/topologies/cartesian.h"
#include "network/topology.h"

#include <stdlib.h>
#include <string.h>

/* One call of placement_build. */
typedef struct {
    const PlacementRequest *request;
    const char *topology; /* with the default filled in */
    PlacementRule rule;
    HostList hosts;       /* the trace's, or those that a placement file names in their place */
    NodeId *node_of_host; /* NULL unless the hosts have been found on the network */
    Network *unnamed;     /* the placement's network, if its nodes may still be given names */
    Placement *placement;
} Placer;

bool placement_is_path(const char *text) {
    return rule_kind_of(text) == RULE_FILE;
}

/* A kind of network is built anew for the number of nodes. A file is read only once. */
static bool open_network(Placer *self, uint32_t least_nodes, Error *error) {
    const PlacementRequest *request = self->request;
    Placement *placement = self->placement;
    if (placement->network && placement->network->from_file)
        return true;
    if (request->network) {
        placement->network = network_retain(request->network);
        return true;
    }
    network_release(placement->network);
    Network *network =
        topology_open(&(TopologyRequest){self->topology, request->routes, request->host_names,
                                         least_nodes, self->hosts.names, self->hosts.count},
                      error);
    placement->network = network;
    self->unnamed =
        network && !network->from_file && !network_is_cartesian(network) ? network : NULL;
    return network != NULL;
}

static bool fail_too_small(const Placer *self, uint32_t needed, Error *error) {
    const Placement *placement = self->placement;
    const Network *network = placement->network;
    uint32_t held = GREATER(network->node_count, 1U);
    bool is_cartesian = network_is_cartesian(network);
    return FAIL(error,
                "%u ranks need %u nodes, but %s has %u; --topology %s:%u or "
                "--placement block:%u would fit",
                placement->rank_count, needed, network->spec, held,
                is_cartesian ? "hypercube" : "switch",
                is_cartesian ? hypercube_dimensions(needed) : needed,
                (placement->rank_count + held - 1) / held);
}

static bool make_room(Placer *self, uint32_t needed, Error *error) {
    return open_network(self, needed, error) &&
           (needed <= self->placement->network->node_count || fail_too_small(self, needed, error));
}

/* The network has room for the hosts. */
static bool find_hosts(Placer *self, Error *error) {
    const Network *network = self->placement->network;
    NodeId *nodes = self->node_of_host = memory_new(self->hosts.count, sizeof *nodes, error);
    if (nodes && !network->from_file)
        host_list_number(&self->hosts, network->node_count, nodes);
    for (uint32_t host = 0; nodes && network->from_file && host < self->hosts.count; host++)
        if (!topology_find_host(network, span_of(self->hosts.names[host]), &nodes[host], error))
            return false;
    return nodes != NULL;
}

/* All nodes in the order in which rules take them: first those of the hosts, of which there are
 * `*host_nodes`, and then the others. The caller frees the list. */
static NodeId *order_nodes(const Placer *self, uint32_t *host_nodes, Error *error) {
    uint32_t count = self->placement->network->node_count, listed = 0;
    bool *is_host = memory_new(count, sizeof *is_host, error);
    NodeId *order = is_host ? memory_new(count, sizeof *order, error) : NULL;
    for (uint32_t host = 0; order && self->node_of_host && host < self->hosts.count; host++)
        is_host[self->node_of_host[host]] = true;
    for (NodeId node = 0; order && node < count; node++)
        if (is_host[node])
            order[listed++] = node;
    *host_nodes = listed;
    for (NodeId node = 0; order && node < count; node++)
        if (!is_host[node])
            order[listed++] = node;
    free(is_host);
    return order;
}

/* On a cube, torus or mesh, hosts become nodes in the order of their lowest ranks. */
static bool place_hosts_by_rank(Placer *self, Error *error) {
    const HostList *hosts = &self->hosts;
    uint32_t *nodes = memory_new(hosts->count, sizeof *nodes, error); /* by host: its node + 1 */
    uint32_t used = 0;
    for (uint32_t rank = 0; nodes && rank < self->placement->rank_count; rank++) {
        uint32_t own = 0;
        uint32_t *node = hosts->of_rank[rank] == HOST_NONE ? &own : &nodes[hosts->of_rank[rank]];
        if (*node == 0)
            *node = ++used;
        self->placement->node_of[rank] = *node - 1;
    }
    bool ok = nodes && make_room(self, used, error);
    free(nodes);
    return ok;
}

/* A rank with no host gets a node of its own. In a run that goes on, it may be that its host is not
 * yet known, so it shares a node where it cannot have one. */
static bool place_on_hosts(Placer *self, Error *error) {
    const HostList *hosts = &self->hosts;
    Placement *placement = self->placement;
    bool growing = self->request->growing;
    uint32_t needed = hosts->count + hosts->hostless_ranks, next;
    if (!open_network(self, needed, error))
        return false;
    const Network *network = placement->network;
    if (!network->from_file && hosts->count > network->node_count)
        return fail_too_small(self, hosts->count, error);
    NodeId *order = find_hosts(self, error) ? order_nodes(self, &next, error) : NULL;
    bool ok = order != NULL;
    for (uint32_t rank = 0; ok && rank < placement->rank_count; rank++) {
        if (hosts->of_rank[rank] != HOST_NONE)
            placement->node_of[rank] = self->node_of_host[hosts->of_rank[rank]];
        else if (next < network->node_count && !(growing && network->from_file))
            placement->node_of[rank] = order[next++];
        else if (growing)
            placement->node_of[rank] = order[0];
        else
            ok = FAIL(error,
                      "the trace names no host for rank %u, and %s has no node to spare for it; "
                      "give --placement",
                      rank, network->spec);
    }
    free(order);
    return ok;
}

/* A run from another cluster can be tried on a network from a file, which has none of its hosts. */
static bool has_job_hosts(const Placer *self) {
    const Network *network = self->placement->network;
    if (self->hosts.count < 2 || network_is_cartesian(network))
        return false;
    if (!network->from_file)
        return self->hosts.count <= network->node_count;
    NodeId node;
    Error ignored;
    for (uint32_t host = 0; host < self->hosts.count; host++)
        if (topology_find_host(network, span_of(self->hosts.names[host]), &node, &ignored))
            return true;
    return false;
}

/* The path that runs back and forth through the rows. On a hypercube it is the Gray code. */
static NodeId snake_node(const Network *network, uint32_t position) {
    if (network->is_hypercube)
        return gray_encode(position);
    NodeId node = 0;
    for (uint32_t d = 0; d < network->dimensions; d++) {
        uint32_t size = cartesian_size(network, d), along = position % size;
        position /= size;
        node += (position % 2 ? size - 1 - along : along) * cartesian_stride(network, d);
    }
    return node;
}

/* The ranks' nodes so far count from 0. This moves them to the hosts that the job used. */
static bool move_to_job_hosts(Placer *self, Error *error) {
    Placement *placement = self->placement;
    uint32_t host_nodes;
    NodeId *order = order_nodes(self, &host_nodes, error);
    for (uint32_t rank = 0; order && rank < placement->rank_count; rank++)
        placement->node_of[rank] = order[placement->node_of[rank]];
    free(order);
    return order != NULL;
}

static bool place_by_rule(Placer *self, PlacementRule rule, Error *error) {
    Placement *placement = self->placement;
    uint32_t ranks = placement->rank_count, hosts = self->hosts.count;
    bool spreads = rule.kind == RULE_BLOCK || rule.kind == RULE_CYCLIC;
    uint32_t available = hosts > 1 ? hosts : GREATER(ranks, 1U);
    if (spreads && rule.number == 0) {
        if (!open_network(self, available, error))
            return false;
        available = has_job_hosts(self) ? hosts : placement->network->node_count;
    }
    uint32_t needed = rule_apply(rule, ranks, available, placement->node_of);
    if (!make_room(self, needed, error))
        return false;
    const Network *network = placement->network;
    if (rule.kind == RULE_GRAY && network_is_cartesian(network))
        for (uint32_t rank = 0; rank < ranks; rank++)
            placement->node_of[rank] = snake_node(network, rank);
    if (!has_job_hosts(self))
        return true;
    bool moves = network->from_file || (spreads && needed <= hosts);
    return find_hosts(self, error) && (!moves || move_to_job_hosts(self, error));
}

/* If the trace names all of the file's hosts, they keep the nodes that they have without the file.
 */
static bool adopt_hosts(Placer *self, const RankTable *table, Error *error) {
    uint32_t ranks = table->rank_count;
    const char **host_of = memory_new(ranks, sizeof *host_of, error);
    if (!host_of)
        return false;
    bool all_known = true;
    self->hosts.hostless_ranks = 0;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        host_of[rank] = table->names[table->place_of[rank]];
        self->hosts.of_rank[rank] = host_list_find(&self->hosts, host_of[rank]);
        all_known = all_known && self->hosts.of_rank[rank] != HOST_NONE;
    }
    if (!all_known)
        host_list_free(&self->hosts);
    bool ok = all_known || host_list_build(host_of, ranks, &self->hosts, error);
    self->topology = self->topology || self->hosts.count < 2 ? self->topology : "switch";
    free(host_of);
    return ok;
}

static bool place_by_table(Placer *self, const RankTable *table, Error *error) {
    if (table->name_count > 0)
        return adopt_hosts(self, table, error) && place_on_hosts(self, error);
    uint32_t needed = 1;
    for (uint32_t rank = 0; rank < table->rank_count; rank++) {
        self->placement->node_of[rank] = table->place_of[rank];
        needed = GREATER(needed, table->place_of[rank] + 1);
    }
    return make_room(self, needed, error) &&
           (!self->unnamed || !has_job_hosts(self) || find_hosts(self, error));
}

/* The most nodes that a placement file may use. A kind that chooses its size takes any number. */
static bool find_node_limit(Placer *self, uint32_t *limit, Error *error) {
    const char *topology = self->topology;
    *limit = NETWORK_MOST_NODES;
    if (!self->request->network && !topology_is_path(topology) &&
        !(topology && strchr(topology, ':')))
        return true;
    if (!open_network(self, 1, error))
        return false;
    *limit = self->placement->network->node_count;
    return true;
}

static bool place_by_file(Placer *self, Error *error) {
    Placement *placement = self->placement;
    uint32_t limit;
    return find_node_limit(self, &limit, error) &&
           placement_file_read(self->request->placement, placement->rank_count, &self->hosts, limit,
                               &placement->table, error) &&
           place_by_table(self, &placement->table, error);
}

static bool place_by_default(Placer *self, Error *error) {
    if (!open_network(self, 1, error))
        return false;
    const Network *network = self->placement->network;
    if (!network_is_cartesian(network) && self->hosts.count > (network->from_file ? 0 : 1))
        return place_on_hosts(self, error);
    if (!open_network(self, self->placement->rank_count, error))
        return false;
    network = self->placement->network;
    bool fills = network->from_file || (self->request->growing && !network_is_cartesian(network));
    return place_by_rule(self, (PlacementRule){fills ? RULE_BLOCK : RULE_IDENTITY}, error);
}

static bool place_ranks(Placer *self, Error *error) {
    if (self->request->table)
        return place_by_table(self, self->request->table, error);
    if (self->rule.kind == RULE_FILE)
        return place_by_file(self, error);
    if (self->rule.kind == RULE_DEFAULT ||
        (self->rule.kind == RULE_HOSTS && self->hosts.count == 0 && self->request->growing))
        return place_by_default(self, error);
    if (self->rule.kind != RULE_HOSTS)
        return place_by_rule(self, self->rule, error);
    if (self->hosts.count == 0)
        return FAIL(error, "the trace names no hosts; place ranks with block:N or a file instead");
    return open_network(self, 1, error) &&
           (network_is_cartesian(self->placement->network) ? place_hosts_by_rank(self, error)
                                                           : place_on_hosts(self, error));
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

/* Nodes take the names of hosts, unless a rule has put ranks on more nodes than those. */
static bool name_nodes(Placer *self, Error *error) {
    const Placement *placement = self->placement;
    if (!self->unnamed || !self->node_of_host)
        return true;
    uint32_t ranks = self->hosts.hostless_ranks;
    for (uint32_t host = 0; host < self->hosts.count; host++) {
        const uint32_t *first = &placement->first_rank[self->node_of_host[host]];
        ranks += first[1] - first[0];
    }
    for (uint32_t host = 0; ranks >= placement->rank_count && host < self->hosts.count; host++) {
        VertexName name;
        size_t length = utf8_clean(span_of(self->hosts.names[host]), name.text, sizeof name.text);
        if (!network_set_name(self->unnamed, self->node_of_host[host], (Span){name.text, length},
                              error))
            return false;
    }
    return true;
}

/* The Gray code is a way to lay ranks on a cube, so it keeps the cube as its default. */
static const char *choose_topology(const Placer *self) {
    const char *topology = self->request->topology;
    if (span_trim(span_of(topology)).length > 0)
        return topology;
    return self->hosts.count > 1 && self->rule.kind != RULE_GRAY ? "switch" : NULL;
}

bool placement_build(const PlacementRequest *request, Placement *placement, Error *error) {
    *placement = (Placement){.rank_count = request->rank_count};
    placement->node_of = memory_new(request->rank_count, sizeof *placement->node_of, error);
    Placer self = {request, .placement = placement};
    bool ok = placement->node_of && rule_parse(request->placement, &self.rule, error) &&
              host_list_build(request->host_of, request->rank_count, &self.hosts, error);
    self.topology = choose_topology(&self);
    ok = ok && place_ranks(&self, error) && list_ranks_by_node(placement, error) &&
         name_nodes(&self, error) &&
         topology_check_reach(placement->network, placement->node_of, placement->rank_count, error);
    placement->on_hosts = self.node_of_host && !request->table &&
                          (self.rule.kind == RULE_DEFAULT || self.rule.kind == RULE_HOSTS);
    host_list_free(&self.hosts);
    free(self.node_of_host);
    if (!ok)
        placement_free(placement);
    return ok;
}

bool placement_from_nodes(const Placement *like, const NodeId *node_of, Placement *placement,
                          Error *error) {
    *placement = (Placement){network_retain(like->network), like->rank_count,
                             memory_new(like->rank_count, sizeof *node_of, error)};
    if (placement->node_of)
        memcpy(placement->node_of, node_of, like->rank_count * sizeof *node_of);
    if (placement->node_of && list_ranks_by_node(placement, error))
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
    rank_table_free(&placement->table);
    *placement = (Placement){0};
}

uint32_t placement_hops(const Placement *placement, Rank source, Rank destination) {
    Route route = placement_route(placement, source, destination);
    return network_hops(route.network, route.at, route.to);
}
