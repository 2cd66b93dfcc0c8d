/* Reads Slurm's topology.conf: a tree of switches, or blocks. */
#ifndef SEECUBE_NETWORK_FILES_SLURM_H
#define SEECUBE_NETWORK_FILES_SLURM_H

#include "network/files/wiring.h"
#include "text/lines.h"

/* With only `wiring` set, it is ready. */
typedef struct {
    Wiring *wiring;
    Map defined; /* by switch: the line that defines it */
    Map joined;  /* the pairs that have a cable */
    uint64_t names_listed;
} SlurmReader;

/* A switch or a block. The last two are host lists, and may be empty. */
typedef struct {
    uint64_t line;
    bool is_block;
    Span name, nodes, switches;
} SlurmEntry;

bool slurm_recognizes(Span line);
bool slurm_read(SlurmReader *reader, LineReader *lines, Error *error);

/* Adds one entry. The error has the file and the line. */
bool slurm_add(SlurmReader *reader, const SlurmEntry *entry, Error *error);

/* Checks that every switch is defined. The file gives no links between blocks, so `join_blocks`
 * puts one switch above them. */
bool slurm_finish(SlurmReader *reader, bool join_blocks, Error *error);
void slurm_free(SlurmReader *reader);

#endif
