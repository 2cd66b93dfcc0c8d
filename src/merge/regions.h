/* What both mergers know of regions. */
#ifndef SEECUBE_MERGE_REGIONS_H
#define SEECUBE_MERGE_REGIONS_H

#include <stdbool.h>
#include <string.h>

/* Tracers record the MPI call as a region too. The one around it says more about a message. */
static inline bool region_is_call(const char *name) {
    return strncmp(name + (name[0] == 'P'), "MPI_", 4) == 0;
}

#endif
