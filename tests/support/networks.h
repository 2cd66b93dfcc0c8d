/* Networks for tests. */
#ifndef SEECUBE_TESTS_SUPPORT_NETWORKS_H
#define SEECUBE_TESTS_SUPPORT_NETWORKS_H

#include "network/topology.h"

/* The network that --topology would give. It lives until the program ends. */
const Network *test_network(const char *spec);

#endif
