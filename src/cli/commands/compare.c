/* seecube compare: how two runs differ, or two models of one. */
#include "analysis/compare/compare.h"
#include "analysis/print.h"
#include "base/memory.h"
#include "cli/tables.h"
#include "cli/terminal.h"
#include "replay/versus.h"

static const Option options[] = {TABLE_OPTIONS};

static bool print_comparison(const CompareSide sides[2], const TableChoice *choice,
                             const Progress *progress, Error *error) {
    Comparison comparison;
    if (!compare_analyse(sides, choice->limit, progress, &comparison, error))
        return false;
    bool prose = choice->format == TABLES_AS_TEXT && !choice->only;
    terminal_clear_progress();
    for (size_t i = 0; prose && i < comparison.sentence_count; i++)
        print_wrapped(comparison.sentences[i], "  ", stdout);
    fputs(prose ? "\n" : "", stdout);
    size_t first = prose ? COMPARE_FIGURES : COMPARE_FINDINGS;
    TableNotes notes = {prose ? NULL : sides[0].index,
                        .cause = compare_cause_names[comparison.cause]};
    bool ok = tables_print(choice, comparison.tables + first, COMPARE_TABLE_COUNT - first,
                           COMPARE_FIGURES - first, notes, error);
    for (size_t i = 0; ok && prose && i < 2; i++)
        tables_print_notes(i ? "B is on a " : "A is on a ",
                           (TableNotes){sides[i].index, &comparison.spans[i]});
    compare_free(&comparison);
    return ok;
}

static bool run(Invocation *invocation, Error *error) {
    Settings *settings = &invocation->settings;
    TableChoice choice;
    if (invocation->inputs.count > 2)
        return FAIL_USAGE(error, "name two traces at most; for a trace of many files, its folder");
    if (!tables_choose(invocation, &choice, error) ||
        (invocation->inputs.count == 2 &&
         !settings_set(settings, "versus", invocation->inputs.paths[1], error)))
        return false;
    if (!versus_is_wanted(settings))
        return FAIL_USAGE(error, "name a second trace, or give --versus-topology, "
                                 "--versus-placement or --versus-machine");
    invocation->inputs.count = 1;
    Replay *replay = command_open_replay(invocation, error);
    Versus *versus = replay ? command_open_versus(invocation, replay, error) : NULL;
    bool ok =
        versus && print_comparison((CompareSide[]){{replay->indexed->index, versus->titles[0]},
                                                   {versus_index(versus), versus->titles[1]}},
                                   &choice, invocation->progress, error);
    versus_close(versus);
    replay_close(replay);
    return ok;
}

const Command compare_command = {
    .name = "compare",
    .arguments = "A [B] [--versus-placement HOW] [--versus-topology SPEC] [--csv | --json]",
    .summary = "Tell how two runs differ, or one run under two models.",
    .details =
        "The tables are findings, figures, channels and missing_traffic. The model's options\n"
        "hold for both sides, unless a --versus option gives B its own.\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL | SETTINGS_VERSUS,
    .run = run,
};
