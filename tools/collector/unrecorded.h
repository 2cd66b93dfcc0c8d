/* Calls that move data which the recording cannot show. */
#ifndef SEECUBE_COLLECTOR_UNRECORDED_H
#define SEECUBE_COLLECTOR_UNRECORDED_H

#include "call.h"

/* Counts one such call for the health report. src/formats/mpi/unrecorded.c lists the names. */
static inline void unrecorded_note(const char *function) {
    call_write_comment("unrecorded: %s", function);
}

#endif
