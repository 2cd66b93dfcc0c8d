/* Runs the analysis of waits, from the latest stretch to the earliest, since the critical path is
 * traced backwards. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_SWEEP_H
#define SEECUBE_ANALYSIS_WAITS_SWEEP_H

#include "analysis/waits/result.h"

/* `waits` is zeroed but for its tables' layouts. The caller frees it even on failure. */
bool waits_sweep(const Index *index, const WaitsRequest *request, const Progress *progress,
                 Waits *waits, Error *error);

#endif
