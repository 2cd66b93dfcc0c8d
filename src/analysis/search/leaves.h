/* Finds which region a leave with no name closes. That depends on all events before it, so those
 * are read, but only once and only as far as needed. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_SEARCH_LEAVES_H
#define SEECUBE_ANALYSIS_SEARCH_LEAVES_H

#include "base/scratch.h"
#include "trace/occupation.h"
#include "trace/scan.h"

/* The caller sets the scan's trace and stage, and zeroes the rest. */
typedef struct {
    Scan scan;
    Occupations ranks;
    Scratch found; /* a position and a name for each so far */
} Leaves;

/* `position` is that of a leave with no name. `*name` is NAME_NONE if no region was open. */
bool leaves_name(Leaves *leaves, uint64_t position, const Progress *progress, NameId *name,
                 Error *error);
void leaves_free(Leaves *leaves);

#endif
