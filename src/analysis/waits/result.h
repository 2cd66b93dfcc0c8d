/* What the analysis of waits is asked, and what it gives. See waits.h. */
#ifndef SEECUBE_ANALYSIS_WAITS_RESULT_H
#define SEECUBE_ANALYSIS_WAITS_RESULT_H

#include "analysis/run_span.h"
#include "analysis/table.h"
#include "analysis/waits/path.h"
#include "analysis/waits/totals.h"

enum {
    WAITS_KINDS,        /* kind, time, share, waits; only those that occur */
    WAITS_CAUSES,       /* node, region, kind, time, share, worst_at, rank, file, line */
    WAITS_PATH,         /* part, time, share: the critical path by activity */
    WAITS_PATH_NODES,   /* node, time, share, rank: a row for each rank */
    WAITS_PATH_REGIONS, /* region, time, share, file, line */
    WAITS_BLOCKED,      /* rank, node, activity, region, since, waits_for, which, cycle */
    WAITS_CYCLES,       /* cycle, order, ranks, since, behind */
    WAITS_TABLE_COUNT
};

typedef struct {
    RunSpan span;
    WaitTotals totals;
    Table tables[WAITS_TABLE_COUNT];
    CriticalPath path;
} Waits;

#define STRETCH_WHOLE_TRACE UINT64_MAX

typedef struct {
    size_t limit;           /* as for waits_analyse */
    Contention *contention; /* may be NULL */

    /* How many rank checkpoints a thread takes at a time; 0 for the default. No result depends on
     * it. */
    uint64_t stretch_size;
} WaitsRequest;

#endif
