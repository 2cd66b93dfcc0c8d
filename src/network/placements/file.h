/* Reads a placement file of any form, which is told by its content. */
#ifndef SEECUBE_NETWORK_PLACEMENTS_FILE_H
#define SEECUBE_NETWORK_PLACEMENTS_FILE_H

#include "network/placements/hosts.h"
#include "network/placements/rank_table.h"

/* The file must place every rank, on a host or on a node below `node_limit`. `job` has the hosts
 * that the trace names. Free the table also after a failure. */
bool placement_file_read(const char *path, uint32_t rank_count, const HostList *job,
                         uint32_t node_limit, RankTable *table, Error *error);

#endif
