/* The computers that the ranks of a job ran on, and the nodes that they are on a network. */
#ifndef SEECUBE_NETWORK_PLACEMENTS_HOSTS_H
#define SEECUBE_NETWORK_PLACEMENTS_HOSTS_H

#include "network/network.h"

#define HOST_NONE UINT32_MAX

/* It owns its arrays, and borrows the names. */
typedef struct {
    const char **names; /* each once, in natural order: n2 comes before n10 */
    uint32_t count;
    uint32_t *of_rank;       /* a position in `names`, or HOST_NONE */
    uint32_t hostless_ranks; /* how many have HOST_NONE */
} HostList;

/* `host_of` gives each rank's host. It may be NULL, as may its entries. Free the list also after a
 * failure. */
bool host_list_build(const char *const *host_of, uint32_t rank_count, HostList *hosts,
                     Error *error);
void host_list_free(HostList *hosts);

/* The position of the host with exactly this name, or HOST_NONE. */
uint32_t host_list_find(const HostList *hosts, const char *name);

/* Gives each host a node of a network that has no names of its own. Hosts whose names differ only
 * in a number keep that number if all are below `node_count`, unless they run from 1 without a gap.
 * Otherwise a host's node is its position. */
void host_list_number(const HostList *hosts, uint32_t node_count, NodeId *node_of_host);

#endif
