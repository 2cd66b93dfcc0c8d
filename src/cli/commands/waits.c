/* seecube waits: who made whom wait, the critical path, and who is blocked at the end. */
#include "analysis/waits/waits.h"
#include "analysis/missing_traffic.h"
#include "base/memory.h"
#include "cli/tables.h"

#include <string.h>

static const Option options[] = {TABLE_OPTIONS};

enum { MISSING_TABLE = WAITS_TABLE_COUNT, SEGMENT_TABLE, TABLE_COUNT };

static bool print_tables(const Index *index, const TableChoice *choice, const Progress *progress,
                         Error *error) {
    Waits waits;
    MissingTraffic missing;
    Table tables[TABLE_COUNT] = {[MISSING_TABLE] = {&missing_traffic_layout}};
    /* The segments may be millions, so they are listed only when a table is asked for by name. */
    size_t count = choice->only ? TABLE_COUNT : SEGMENT_TABLE;
    size_t segment_limit = span_is(span_of(choice->only), "segments") ? choice->limit : 1;
    bool ok = waits_analyse(index, choice->limit, progress, &waits, error) &&
              waits_list_path(index, &waits, segment_limit, &tables[SEGMENT_TABLE], error) &&
              missing_traffic_measure(index, &waits.span, progress, &missing, error) &&
              missing_traffic_list(&missing, NULL, &tables[MISSING_TABLE], error);
    memcpy(tables, waits.tables, sizeof waits.tables);
    ok = ok &&
         tables_print(choice, tables, count, WAITS_CAUSES, (TableNotes){index, &waits.span}, error);
    tables_free(&tables[MISSING_TABLE], TABLE_COUNT - MISSING_TABLE);
    waits_free(&waits);
    return ok;
}

static bool run(Invocation *invocation, Error *error) {
    return tables_run(invocation, print_tables, error);
}

const Command waits_command = {
    .name = "waits",
    .arguments = "TRACE [--json | --csv]",
    .summary = "Explain who made whom wait, and find the critical path and deadlocks.",
    .details = "The tables are kinds, causes, path, path_nodes, path_regions, blocked, cycles,\n"
               "missing_traffic and, only when it is named, segments. CSV holds the causes unless\n"
               "--table names another.\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL,
    .run = run,
};
