#include "cli/tables.h"

#include "analysis/print.h"
#include "base/memory.h"
#include "cli/terminal.h"

#include <string.h>

enum { ROWS_IN_TEXT = 10, MOST_TABLES = 32 };

bool tables_choose(const Invocation *invocation, TableChoice *choice, Error *error) {
    const char *const *values = invocation->values;
    if (values[TABLE_OPTION_JSON] && values[TABLE_OPTION_CSV])
        return FAIL_USAGE(error, "choose one of --json and --csv");
    choice->format = values[TABLE_OPTION_JSON]  ? TABLES_AS_JSON
                     : values[TABLE_OPTION_CSV] ? TABLES_AS_CSV
                                                : TABLES_AS_TEXT;
    choice->only = values[TABLE_OPTION_NAME];
    int64_t limit = choice->format == TABLES_AS_TEXT ? ROWS_IN_TEXT : 0;
    bool ok = command_integer(invocation, TABLE_OPTION_LIMIT, 0, INT32_MAX, &limit, error);
    choice->limit = (size_t)limit;
    return ok;
}

static bool find_table(const char *name, const Table *tables, size_t count, size_t *found,
                       Error *error) {
    const char *names[MOST_TABLES];
    size_t listed = 0;
    for (; listed < count && listed < MOST_TABLES; listed++)
        names[listed] = tables[listed].layout->name;
    return span_choose(span_of(name), names, listed, "table", found, error);
}

/* Of several tables, an empty one is left out unless it is the usual one. */
static void print_as_text(const Table *tables, size_t count, size_t usual) {
    for (size_t i = 0, shown = 0; i < count; i++) {
        if (tables[i].row_count == 0 && i != usual && count > 1)
            continue;
        fputs(shown++ > 0 ? "\n" : "", stdout);
        table_print_text(&tables[i], stdout);
    }
}

/* What was set apart follows the tables, as the object "span". */
static bool print_as_json(const Table *tables, size_t count, const char *inferred,
                          const RunSpan *span, Error *error) {
    static const TableColumn columns[] = {{"from"}, {"to"}, {"startup"}, {"shutdown"}};
    static const TableLayout layout = {"span", "", "", TABLE_COLUMNS(columns), true};
    Table all[MOST_TABLES + 1] = {0};
    memcpy(all, tables, count * sizeof *tables);
    all[count].layout = &layout;
    if (span) {
        Datum cells[] = {TIME_DATUM(span->range.from), TIME_DATUM(span->range.to),
                         TIME_DATUM(span->startup), TIME_DATUM(span->shutdown)};
        if (!table_add_row(&all[count], cells, NO_LINK, error))
            return false;
    }
    tables_print_json(all, count + (span != NULL), inferred, stdout);
    tables_free(&all[count], 1);
    return true;
}

bool tables_print(const TableChoice *choice, const Table *tables, size_t count, size_t usual,
                  const Index *index, const RunSpan *span, Error *error) {
    if (choice->only && !find_table(choice->only, tables, count, &usual, error))
        return false;
    if (choice->only || choice->format == TABLES_AS_CSV) {
        tables += usual;
        count = 1;
    }
    char inferred[256];
    if (index)
        model_describe_inferences(index_model(index), trace_info(index_trace(index)), inferred,
                                  sizeof inferred);
    terminal_clear_progress();
    if (choice->format == TABLES_AS_JSON)
        return print_as_json(tables, count, index ? inferred : NULL, span, error);
    if (choice->format == TABLES_AS_CSV)
        table_print_csv(tables, stdout);
    else
        print_as_text(tables, count, usual);
    if (index && choice->format == TABLES_AS_TEXT)
        printf("\nNetwork: %s; %s.\n", model_network_title(index_model(index)).text, inferred);
    char set_apart[RUN_SPAN_TEXT_SIZE] = "";
    if (span && choice->format == TABLES_AS_TEXT)
        run_span_describe(span, set_apart);
    print_wrapped(set_apart, "", stdout);
    return true;
}

bool tables_run(const Invocation *invocation, TableAnswer answer, Error *error) {
    TableChoice choice;
    if (!tables_choose(invocation, &choice, error))
        return false;
    Replay *replay = command_open_replay(invocation, error);
    bool ok = replay && answer(replay->interpretation->index, &choice, invocation->progress, error);
    replay_close(replay);
    return ok;
}
