/* The analysis of waits: who made whom wait, the critical path, and who is blocked at the end. It
 * uses only the facts of the trace, so it does not depend on the network, the placement or the
 * flights. */
#ifndef SEECUBE_ANALYSIS_WAITS_WAITS_H
#define SEECUBE_ANALYSIS_WAITS_WAITS_H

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

/* `limit` bounds the rows of causes, nodes, regions and blocked ranks; 0 means no limit. After a
 * failure there is nothing to free. */
bool waits_analyse(const Index *index, size_t limit, const Progress *progress, Waits *waits,
                   Error *error);

/* Does the same, and also measures contention unless `contention` is NULL. */
bool waits_analyse_contention(const Index *index, size_t limit, const Progress *progress,
                              Waits *waits, Contention *contention, Error *error);
void waits_free(Waits *waits);

/* The path's segments as a table: start, time, kind, rank, peer. The caller frees it. */
bool waits_list_path(const Index *index, const Waits *waits, size_t limit, Table *table,
                     Error *error);

#endif
