/* The network "switch[:N]": every node has one link, to the same switch. */
#ifndef SEECUBE_NETWORK_TOPOLOGIES_SINGLE_SWITCH_H
#define SEECUBE_NETWORK_TOPOLOGIES_SINGLE_SWITCH_H

#include "network/network.h"

/* The `build` function of topology.h. */
Network *single_switch_build(Span sizes, uint32_t least_nodes, Error *error);

#endif
