/* The workload as one table file a rank. */
#include "tools/bench/workload.h"
#include "tools/generate/clocks.h"
#include "tools/generate/tables.h"

typedef struct {
    Spool *spool;
    NodeClock clocks[WORKLOAD_RANKS];
} Tables;

static bool write_row(void *context, const Event *event, Error *error) {
    Tables *tables = context;
    Nanos time = clock_reading(tables->clocks[event->rank], event->time);
    return tables_put_row(tables->spool, event, time,
                          event->kind == EVENT_STATE ? activity_names[event->activity] : "", error);
}

bool workload_write_tables(const char *folder, uint32_t steps, bool bad_clocks, Error *error) {
    /* As on a cluster whose clocks are set, but not kept in step: 50 ms and 50 parts a million. */
    const ClockLimits limits = {.offset = 50000000, .drift = 50000};
    SpoolDestination destination = {.path = folder};
    Tables tables = {spool_open(&destination, WORKLOAD_RANKS, TABLES_HEADER_ROW, error)};
    if (!tables.spool)
        return false;
    for (uint32_t rank = 0; bad_clocks && rank < WORKLOAD_RANKS; rank++)
        tables.clocks[rank] = clock_of_node(limits, 1, rank);
    if (workload_run(steps, (SimulationSink){write_row, &tables}, error))
        return spool_commit(tables.spool, error);
    spool_discard(tables.spool);
    return false;
}
