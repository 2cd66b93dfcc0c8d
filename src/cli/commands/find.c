/* seecube find: the moments at which a breakpoint would stop. */
#include "analysis/search/search.h"
#include "base/memory.h"
#include "cli/tables.h"

enum { OPTION_WINDOW = TABLE_OPTION_COUNT };

static const Option options[] = {
    TABLE_OPTIONS,
    [OPTION_WINDOW] = {"window", 0, "TIME",
                       "rates and fractions are over this long; 1% unless set"},
};

static bool print_hits(const Invocation *invocation, const TableChoice *choice, const Index *index,
                       const char *condition, Error *error) {
    Search *search =
        search_new(index, condition, settings_window(&invocation->settings, index), error);
    command_check_names("condition", condition, index_trace(index));
    Table table = {0};
    bool more = false;
    bool ok = search &&
              search_list(search, choice->limit, invocation->progress, &table, &more, error) &&
              tables_print(choice, &table, 1, 0, (TableNotes){index}, error);
    if (ok && more && choice->format == TABLES_AS_TEXT)
        printf("These are the first %zu; --limit 0 prints all.\n", choice->limit);
    tables_free(&table, 1);
    search_free(search);
    return ok;
}

static bool run(Invocation *invocation, Error *error) {
    TableChoice choice;
    const char *window = invocation->values[OPTION_WINDOW];
    if (invocation->inputs.count < 2)
        return FAIL_USAGE(error,
                          "name a trace and a condition: seecube find TRACE 'node.queue > 10'");
    if (!tables_choose(invocation, &choice, error) ||
        (window && !settings_set(&invocation->settings, "window", window, error)))
        return false;
    const char *condition = invocation->inputs.paths[--invocation->inputs.count];
    Replay *replay = command_open_replay(invocation, error);
    bool ok = replay && print_hits(invocation, &choice, replay->indexed->index, condition, error);
    replay_close(replay);
    return ok;
}

const Command find_command = {
    .name = "find",
    .arguments = "TRACE CONDITION [--csv | --json] [--limit N]",
    .summary = "Print the moments at which a breakpoint would stop.",
    .details =
        "A condition is in the filter's language, and tests one of:\n"
        "  a message     'tag == 3 && bytes > 4k'\n"
        "  a region      'enter == \"solve*\" && node in 0..3', 'leave == solve'\n"
        "  a mark        'mark == checkpoint'\n"
        "  parameters    'channel.messages >= 3 && dimension == 0', 'node.queue > 10'\n"
        "Hosts and switches may be named: 'channel.messages > 2 && to == top', 'source == h1'\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL,
    .run = run,
};
