/* Recognizes the names of MPI calls, which tracers record as regions among the program's own. */
#ifndef SEECUBE_TRACE_CALL_NAME_H
#define SEECUBE_TRACE_CALL_NAME_H

#include "base/span.h"

#include <string.h>

/* SimGrid's replay calls its MPI calls actions. */
#define CALL_REPLAY_PREFIX "action_"

/* The length of the "MPI_" or the like, in any letter case, that the name of a call starts with; 0
 * for any other name. */
static inline size_t call_prefix_length(Span name) {
    static const char *const prefixes[] = {"mpi_", "pmpi_", CALL_REPLAY_PREFIX};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (span_starts_with(name, prefixes[i]))
            return strlen(prefixes[i]);
    return 0;
}

#endif
