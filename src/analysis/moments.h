/* Lists the worst moments of contention. One burst of congestion shows on many channels and for a
 * long time, so a moment is listed only if it is well apart from every worse one and shares no
 * message with it. */
#ifndef SEECUBE_ANALYSIS_MOMENTS_H
#define SEECUBE_ANALYSIS_MOMENTS_H

#include "analysis/traffic.h"
#include "query/sampler.h"

/* Adds rows to the tables TOP_MOMENTS and TOP_MESSAGES of top.h. It reorders `traffic->worst`. */
bool moments_list(Traffic *traffic, Sampler *sampler, size_t limit, const Progress *progress,
                  Table *moments, Table *messages, Error *error);

#endif
