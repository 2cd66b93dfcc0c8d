/* The fuzz targets for networks from files. */
#ifndef SEECUBE_TESTS_FUZZ_NETWORKS_H
#define SEECUBE_TESTS_FUZZ_NETWORKS_H

#include "fuzz/targets.h"

/* The files are a network, then perhaps forwarding tables, and then a map of names. */
Verdict fuzz_network(const FuzzCase *sample, Error *fault);

/* The input is the body of a stored network, before it is compressed. */
Verdict fuzz_stored_network(const FuzzCase *sample, Error *fault);

#endif
