#include "analysis/hosts.h"

#include "analysis/sums.h"
#include "base/memory.h"

#include <stdlib.h>

static const TableColumn columns[] = {
    {"node", "Host"},   {"ranks", "Ranks"},         {"out_bytes", "Out"},
    {"in_bytes", "In"}, {"within_bytes", "Within"}, {"within", "Share within"},
    {"name"},
};

const TableLayout hosts_layout = {
    "hosts", "Traffic of each host",
    "Out and in cross the network. The share is of all the bytes that the host's ranks sent.",
    TABLE_COLUMNS(columns)};

typedef struct {
    KeyedTotal crossing; /* by node: the bytes out and in */
    int64_t out, in, within;
} HostBytes;

static void add_pair(HostBytes *hosts, const PairUse *pair) {
    HostBytes *from = &hosts[pair->bytes.key >> 32], *to = &hosts[(NodeId)pair->bytes.key];
    uint64_t bytes = (uint64_t)pair->bytes.amount;
    if (from == to) {
        sum_add(&from->within, bytes);
        return;
    }
    sum_add(&from->out, bytes);
    sum_add(&to->in, bytes);
    sum_add(&from->crossing.amount, bytes);
    sum_add(&to->crossing.amount, bytes);
}

static bool list_host(const Placement *placement, const HostBytes *host, Table *table,
                      Error *error) {
    NodeId node = (NodeId)host->crossing.key;
    Datum cells[] = {
        datum_vertex(placement->network, node),
        COUNT_DATUM(placement->first_rank[node + 1] - placement->first_rank[node]),
        BYTES_DATUM(host->out),
        BYTES_DATUM(host->in),
        BYTES_DATUM(host->within),
        datum_share((double)host->within, (double)host->within + (double)host->out),
        datum_vertex_name(placement->network, node),
    };
    return table_add_row(table, cells, (RowLink){{TARGET_NODE, node}, NANOS_NEVER}, error);
}

bool hosts_list(const Placement *placement, const Traffic *traffic, size_t limit, Table *table,
                Error *error) {
    HostBytes *hosts = memory_new(placement->network->node_count, sizeof *hosts, error);
    if (!hosts)
        return false;
    for (size_t i = 0; i < traffic->pairs.count; i++)
        add_pair(hosts, keyed_totals_at(&traffic->pairs, i));
    size_t count = 0;
    for (NodeId node = 0; node < placement->network->node_count; node++) {
        hosts[node].crossing.key = node;
        if (placement->first_rank[node] < placement->first_rank[node + 1])
            hosts[count++] = hosts[node];
    }
    keyed_totals_sort_array(hosts, count, sizeof *hosts);
    count = table_limit(table, count, limit);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = list_host(placement, &hosts[i], table, error);
    free(hosts);
    return ok;
}
