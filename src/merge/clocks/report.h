/* Adds to the health report what clock repair did, and why. In both functions `instances` is the
 * number of collectives that ended too early in the input. */
#ifndef SEECUBE_MERGE_CLOCKS_REPORT_H
#define SEECUBE_MERGE_CLOCKS_REPORT_H

#include "merge/clocks/fit/fit.h"

/* For the leader. Also fills `info->health.clocks`. `delays` gives by stream the most that the
 * logical clock moved a record, by which its uncertainty grows. */
bool report_clocks_repaired(const ClockBounds *bounds, const FittedClocks *fit, const Nanos *delays,
                            uint64_t instances, TraceInfo *info, Error *error);

bool report_clocks_kept(uint64_t instances, bool keep_clocks, TraceInfo *info, Error *error);

#endif
