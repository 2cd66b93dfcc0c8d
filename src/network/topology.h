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

/* Builds the network that `spec` names, as "torus:4x4". NULL and "" mean "hypercube". The caller
 * releases it. */
Network *topology_build(const char *spec, uint32_t least_nodes, Error *error);

/* Whether topology_build accepts the text. */
bool topology_check(const char *spec, Error *error);

#endif
