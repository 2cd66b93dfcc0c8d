/* seecube dump: the global trace as text. */
#include "base/memory.h"
#include "cli/commands/dump_formats.h"
#include "text/choice.h"

enum { OPTION_FORMAT, OPTION_OUTPUT };

static const Option options[] = {
    [OPTION_FORMAT] = {"format", 0, "NAME", "table (the default), or chrome for Perfetto"},
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "write to this file, not to standard output"},
};

static bool run(Invocation *invocation, Error *error) {
    static const char *const names[] = {"table", "chrome"};
    static bool (*const writers[])(TraceListing *, Error *) = {dump_table, dump_chrome};
    const char *name = invocation->values[OPTION_FORMAT];
    size_t format = 0;
    if (name && !span_choose(span_of(name), names, COUNT_OF(names), "format", &format, error))
        return false;
    return listing_run(invocation, invocation->values[OPTION_OUTPUT], writers[format], error);
}

const Command dump_command = {
    .name = "dump",
    .arguments = "TRACE [--format table|chrome] [-o FILE]",
    .summary = "Write the global trace as a table, or as JSON for Perfetto.",
    .details = "Both have the repaired clocks. Merging the table again gives the same state.\n"
               "The chrome format is trace-event JSON, with a flow for each message.\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL,
    .run = run,
};
