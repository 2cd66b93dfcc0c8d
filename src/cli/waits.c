/* seecube waits: who made whom wait, the critical path, and who is blocked at the end. */
#include "analysis/waits.h"
#include "base/memory.h"
#include "cli/tables.h"

#include <string.h>

static const Option options[] = {TABLE_OPTIONS};

static bool answer(const Index *index, const TableChoice *choice, const Progress *progress,
                   Error *error) {
    Waits waits;
    Table tables[WAITS_TABLE_COUNT + 1] = {0}, *segments = &tables[WAITS_TABLE_COUNT];
    /* The segments may be millions, so they are listed only when a table is asked for by name. */
    size_t count = WAITS_TABLE_COUNT + (choice->only != NULL);
    size_t segment_limit = span_is(span_of(choice->only), "segments") ? choice->limit : 1;
    bool ok = waits_analyse(index, choice->limit, progress, &waits, error) &&
              waits_list_path(index, &waits, segment_limit, segments, error);
    memcpy(tables, waits.tables, sizeof waits.tables);
    ok = ok && tables_print(choice, tables, count, WAITS_CAUSES, index, error);
    tables_free(segments, 1);
    waits_free(&waits);
    return ok;
}

static bool run(Invocation *invocation, Error *error) {
    return tables_run(invocation, answer, error);
}

const Command waits_command = {
    .name = "waits",
    .arguments = "TRACE [--json | --csv]",
    .summary = "Explain who made whom wait, and find the critical path and deadlocks.",
    .details =
        "The tables are kinds, causes, path, path_nodes, path_regions, blocked and, only when\n"
        "it is named, segments. CSV holds the causes unless --table names another.\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL,
    .run = run,
};
