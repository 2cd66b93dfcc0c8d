/* seecube profile: time, waiting and traffic by region. */
#include "analysis/profile.h"
#include "base/memory.h"
#include "cli/tables.h"

static const Option options[] = {TABLE_OPTIONS};

static bool print_tables(const Index *index, const TableChoice *choice, const Progress *progress,
                         Error *error) {
    Profile profile;
    bool ok = profile_analyse(index, choice->limit, progress, &profile, error) &&
              tables_print(choice, profile.tables, PROFILE_TABLE_COUNT, PROFILE_REGIONS,
                           (TableNotes){index, &profile.span}, error);
    profile_free(&profile);
    return ok;
}

static bool run(Invocation *invocation, Error *error) {
    return tables_run(invocation, print_tables, error);
}

const Command profile_command = {
    .name = "profile",
    .arguments = "TRACE [--json | --csv]",
    .summary = "List the program's regions with their time, waiting and traffic.",
    .details =
        "The tables are regions, calls and sites. CSV holds the regions unless --table says so.\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL,
    .run = run,
};
