/* Reads a placement file: a text table with a rank and its node in each row. */
#ifndef SEECUBE_NETWORK_PLACEMENT_FILE_H
#define SEECUBE_NETWORK_PLACEMENT_FILE_H

#include "network/network.h"

/* Fills in `node_of`, by rank. Every rank must be listed once, on a node below `node_limit`. */
bool placement_file_read(const char *path, uint32_t rank_count, uint32_t node_limit,
                         NodeId *node_of, Error *error);

#endif
