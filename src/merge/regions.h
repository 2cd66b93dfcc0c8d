/* What both mergers know of regions. */
#ifndef SEECUBE_MERGE_REGIONS_H
#define SEECUBE_MERGE_REGIONS_H

#include "trace/call.h"

/* Tracers record the MPI call as a region too. The one around it says more about a message. */
static inline bool region_is_call(const char *name) {
    return call_prefix_length(span_of(name)) > 0;
}

#endif
