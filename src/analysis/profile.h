/* Where the time went: the program's own regions, and the MPI calls made from them. */
#ifndef SEECUBE_ANALYSIS_PROFILE_H
#define SEECUBE_ANALYSIS_PROFILE_H

#include "analysis/run_span.h"
#include "analysis/table.h"

/* The first two tables have the columns region, calls, inclusive, exclusive, share, wait_time,
 * messages, bytes, collective_bytes, file and line, summed over ranks and sorted by exclusive time.
 * The line is that of the longest call. A call's time, waiting and traffic also count for the
 * program's region around it. The row with no region is the time outside any. Messages are the
 * observed ones, and `collective_bytes` sums the ranks' own buffers.
 *
 * The sites have the columns call, region, calls, time, share, file and line. */
enum { PROFILE_REGIONS, PROFILE_CALLS, PROFILE_SITES, PROFILE_TABLE_COUNT };

typedef struct {
    RunSpan span; /* the calls and times are within it */
    Table tables[PROFILE_TABLE_COUNT];
} Profile;

/* `limit` bounds each table's rows; 0 means no limit. After a failure there is nothing to free. */
bool profile_analyse(const Index *index, size_t limit, const Progress *progress, Profile *profile,
                     Error *error);
void profile_free(Profile *profile);

#endif
