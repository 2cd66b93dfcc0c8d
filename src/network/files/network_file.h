/* Reads a network from a file, whose format it tells by content. */
#ifndef SEECUBE_NETWORK_FILES_NETWORK_FILE_H
#define SEECUBE_NETWORK_FILES_NETWORK_FILE_H

#include "network/network.h"

/* The fields are those of TopologyRequest. */
typedef struct {
    const char *path, *routes, *host_names;
    const char *const *hosts;
    size_t host_count;
    bool for_run; /* ranks will be placed on it, so Slurm's blocks must be joined */
} NetworkFiles;

Network *network_file_read(const NetworkFiles *files, Error *error);

#endif
