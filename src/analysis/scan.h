/* A plain pass over events, for analyses that need no regions and so no Walk. Private to
 * src/analysis. */
#ifndef SEECUBE_ANALYSIS_SCAN_H
#define SEECUBE_ANALYSIS_SCAN_H

#include "trace/trace.h"

typedef struct {
    const Trace *trace;
    const Progress *progress;
    const char *stage;
    bool (*visit)(void *context, const Event *event); /* false ends the pass */
    void *context;
} Scan;

/* From the event with the number `first` on. */
bool scan_events(const Scan *scan, uint64_t first, Error *error);

#endif
