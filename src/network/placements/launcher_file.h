/* Reads the files that tell launchers where to start ranks: Open MPI's rankfile, and the lists of
 * hosts of Slurm, MPICH and Open MPI. */
#ifndef SEECUBE_NETWORK_PLACEMENTS_LAUNCHER_FILE_H
#define SEECUBE_NETWORK_PLACEMENTS_LAUNCHER_FILE_H

#include "network/placements/hosts.h"
#include "network/placements/rank_table.h"

/* A rankfile's "+n2" is the third of the job's hosts or, if it has none, node 2. A list that is too
 * short starts again, as in MPICH, and the rest of one that is too long is not used. */
bool launcher_file_read(const char *path, const HostList *job, uint32_t node_limit,
                        RankTable *table, Error *error);

#endif
