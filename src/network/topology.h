/* The table of the kinds of network, and how the text of --topology becomes a network. */
#ifndef SEECUBE_NETWORK_TOPOLOGY_H
#define SEECUBE_NETWORK_TOPOLOGY_H

#include "network/network.h"

typedef struct {
    const char *name;    /* before the colon, as "torus" */
    const char *title;   /* for menus */
    const char *example; /* of what follows the colon */

    /* `sizes` is what follows the colon, and has no start if there is none. A kind that can choose
     * its own size then takes one of at least `least_nodes` nodes. A bad text is a usage error. */
    Network *(*build)(Span sizes, uint32_t least_nodes, Error *error);
} Topology;

size_t topology_count(void);
const Topology *topology_at(size_t position);

/* Builds the kind of network that `spec` names, as "torus:4x4". NULL and "" mean "hypercube". It
 * never reads a file, so it is safe for text from a trace. The caller releases the network. */
Network *topology_build(const char *spec, uint32_t least_nodes, Error *error);

/* Whether topology_build accepts the text. */
bool topology_check(const char *spec, Error *error);

/* Whether topology_open takes `spec` for a file: it names no kind, and it is a file that exists or
 * has a slash or a dot. A file called "torus" is written "./torus". */
bool topology_is_path(const char *spec);

/* Everything is borrowed, and each pointer may be NULL. */
typedef struct {
    const char *spec;       /* a kind with its sizes, or a path */
    const char *routes;     /* the path of InfiniBand forwarding tables */
    const char *host_names; /* the path of a map from adapters to hosts */
    uint32_t least_nodes;   /* for a kind that chooses its size; above 1, it joins Slurm's blocks */

    /* The hosts that the trace names. A table of links takes them for nodes. */
    const char *const *hosts;
    size_t host_count;
} TopologyRequest;

/* As topology_build, but it also reads files, so the request must come from the user. Routes or
 * host names with a network that cannot use them are a usage error. */
Network *topology_open(const TopologyRequest *request, Error *error);

/* Finds the node that is called `name`, in any letter case. Failing that, a short name matches a
 * fully qualified one, either way round. The error names the host and the network. */
bool topology_find_host(const Network *network, Span name, NodeId *node, Error *error);

/* Checks that there is a route from each of these nodes to each other. They may repeat. The error
 * names a pair and the cause. Only a network from a file can fail. */
bool topology_check_reach(const Network *network, const NodeId *nodes, size_t count, Error *error);

/* The network as bytes that need no other file. The caller frees them. A kind is stored as its
 * spec, without any names that were set later. doc/fabrics.md has the format. */
uint8_t *topology_pack(const Network *network, size_t *size, Error *error);

/* Gives a network with the same key, spec, names and routes. It checks the bytes and reads no file.
 */
Network *topology_unpack(const uint8_t *bytes, size_t size, Error *error);

#endif
