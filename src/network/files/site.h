/* A site is what a network from a file has beyond its cables: its routes, an index of its hosts,
 * and some facts about the file. */
#ifndef SEECUBE_NETWORK_FILES_SITE_H
#define SEECUBE_NETWORK_FILES_SITE_H

#include "network/files/forwarding.h"
#include "network/files/host_index.h"
#include "network/files/shortest_paths.h"
#include "network/files/wiring.h"

typedef struct {
    WiringFormat format;
    AdapterCounts listed;
    uint8_t *ports;       /* by channel: the InfiniBand port that it leaves by; may be NULL */
    Forwarding *tables;   /* NULL if the routes are guessed */
    ShortestPaths *paths; /* NULL if they are not */
    HostIndex hosts;
} ClusterSite;

/* Gives a fabric with names its router, title and key. `given` has the first four fields set. The
 * network takes their memory, also if this fails. */
bool site_attach(Network *network, ClusterSite given, Error *error);

/* NULL unless the network is from a file. */
const ClusterSite *network_site(const Network *network);

/* As "Slurm tree". */
const char *site_format_name(const ClusterSite *site);

/* As topology_check_reach. */
bool site_check_reach(const Network *network, const NodeId *nodes, size_t count, Error *error);

#endif
