/* The critical path through a range depends on what follows it. But paths that are traced back from
 * different ranks soon meet. Once those from all ranks at some later time have met, the rest of the
 * trace cannot matter. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_PATH_AHEAD_H
#define SEECUBE_ANALYSIS_WAITS_PATH_AHEAD_H

#include "analysis/waits/path/trace.h"
#include "analysis/waits/stretches.h"

/* Finds where the path is at the end of the run's span, which is before the end of the trace. It is
 * not `*found` if the stretches after it cannot be analysed apart. */
bool path_look_ahead(StretchPool *pool, PathPosition *position, bool *found, Error *error);

#endif
