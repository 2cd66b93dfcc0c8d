/* Counts the calls that move data but have no messages in the trace, so that no channel shows their
 * traffic. Times are nanoseconds, summed over ranks. */
#ifndef SEECUBE_ANALYSIS_MISSING_TRAFFIC_H
#define SEECUBE_ANALYSIS_MISSING_TRAFFIC_H

#include "analysis/run_span.h"
#include "analysis/table.h"
#include "model/collectives/unseen_calls.h"

typedef struct {
    int64_t calls; /* that begin in the model's range */
    Nanos time;    /* within the span */
    double share;  /* of the span, for all ranks */
    int64_t bytes; /* sent or received; 0 if the trace does not say */
} MissingCalls;

typedef struct {
    MissingCalls by_kind[MISSING_KIND_COUNT];
} MissingTraffic;

bool missing_traffic_measure(const Index *index, const RunSpan *span, const Progress *progress,
                             MissingTraffic *missing, Error *error);

/* The table "missing_traffic": kind, calls, time, share, bytes. The second layout adds `side`. */
extern const TableLayout missing_traffic_layout, missing_traffic_sides_layout;

/* Adds a row for each kind that has calls. `side` is borrowed, and NULL for the first layout. */
bool missing_traffic_list(const MissingTraffic *missing, const char *side, Table *table,
                          Error *error);

#endif
