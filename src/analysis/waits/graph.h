/* The wait-for graph: who waits for whom at any one time. Like the rest of the analysis of waits it
 * uses only the facts of the trace. Ranks are numbered as by rank_number. */
#ifndef SEECUBE_ANALYSIS_WAITS_GRAPH_H
#define SEECUBE_ANALYSIS_WAITS_GRAPH_H

#include "analysis/waits/snapshot.h"

typedef struct WaitGraph WaitGraph;

/* The first call on an index reads its whole trace. The result belongs to the index. NULL on
 * failure. */
const WaitGraph *wait_graph_of(const Index *index, const Progress *progress, Error *error);

/* Whether that call would return within a frame or two. */
bool wait_graph_is_ready(const Index *index);

bool wait_graph_is_empty(const WaitGraph *graph); /* the trace records no waiting */

/* When the first deadlock is complete, or NANOS_NEVER. */
Nanos wait_graph_deadlock_time(const WaitGraph *graph);

bool wait_snapshot_take(WaitSnapshot *snapshot, const WaitGraph *graph, Nanos time, Error *error);

#endif
