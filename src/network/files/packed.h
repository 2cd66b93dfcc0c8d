/* A network as bytes, which merged files keep for ever. doc/fabrics.md has the format. */
#ifndef SEECUBE_NETWORK_FILES_PACKED_H
#define SEECUBE_NETWORK_FILES_PACKED_H

#include "network/network.h"

uint8_t *packed_write(const Network *network, size_t *size, Error *error);

/* `build` makes a network that was stored as its spec. */
Network *packed_read(const uint8_t *bytes, size_t size,
                     Network *(*build)(const char *spec, uint32_t least_nodes, Error *error),
                     Error *error);

#endif
