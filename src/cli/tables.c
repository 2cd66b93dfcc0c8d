#include "cli/tables.h"

#include "analysis/print.h"
#include "base/memory.h"
#include "cli/terminal.h"
#include "flight/describe.h"
#include "text/choice.h"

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

/* Of several tables, an empty one is left out unless it is the primary one. */
static void print_as_text(const Table *tables, size_t count, size_t primary) {
    for (size_t i = 0, shown = 0; i < count; i++) {
        if (tables[i].row_count == 0 && i != primary && count > 1)
            continue;
        fputs(shown++ > 0 ? "\n" : "", stdout);
        table_print_text(&tables[i], stdout);
    }
}

static bool list_span(const RunSpan *span, Table *table, Error *error) {
    static const TableColumn columns[] = {{"from"}, {"to"}, {"startup"}, {"shutdown"}};
    static const TableLayout layout = {"span", "", "", TABLE_COLUMNS(columns), true};
    Datum cells[] = {TIME_DATUM(span->range.from), TIME_DATUM(span->range.to),
                     TIME_DATUM(span->startup), TIME_DATUM(span->shutdown)};
    table->layout = &layout;
    return table_add_row(table, cells, NO_LINK, error);
}

static bool list_flights(const FlightBasis *basis, Table *table, Error *error) {
    static const TableColumn columns[] = {
        {"bandwidth"}, {"bandwidth_source"}, {"ends_observed"}, {"ends_inferred"}};
    static const TableLayout layout = {"flights", "", "", TABLE_COLUMNS(columns), true};
    Datum cells[] = {COUNT_DATUM(basis->speed.bandwidth + 0.5),
                     TEXT_DATUM(speed_source_names[basis->speed.source]),
                     COUNT_DATUM(flight_ends_observed(basis)),
                     COUNT_DATUM(basis->ends[END_INFERRED])};
    table->layout = &layout;
    return table_add_row(table, cells, NO_LINK, error);
}

/* The objects "span" and "flights" follow the tables. */
static bool print_as_json(const Table *tables, size_t count, TableNotes notes, Error *error) {
    Table all[MOST_TABLES + 2] = {0};
    size_t total = count;
    memcpy(all, tables, count * sizeof *tables);
    char inferred[256];
    if (notes.index)
        model_describe_inferences(index_model(notes.index), trace_info(index_trace(notes.index)),
                                  inferred, sizeof inferred);
    const KeyedText texts[] = {{"inferred", notes.index ? inferred : NULL}, {"cause", notes.cause}};
    bool ok = (!notes.span || list_span(notes.span, &all[total++], error)) &&
              (!notes.index || list_flights(index_flight_basis(notes.index), &all[total++], error));
    if (ok)
        tables_print_json(texts, COUNT_OF(texts), all, total, stdout);
    tables_free(all + count, total - count);
    return ok;
}

void tables_print_notes(const char *lead, TableNotes notes) {
    if (notes.index) {
        const Model *model = index_model(notes.index);
        const TraceInfo *info = trace_info(index_trace(notes.index));
        char inferred[256];
        model_describe_inferences(model, info, inferred, sizeof inferred);
        printf("\n%s%s; %s.\n", lead, model_network_title(model).text, inferred);
        if (info->message_count > 0)
            printf("Flights: %s.\n", describe_flights(index_flight_basis(notes.index)).text);
        if (info->message_count > 0 && model->on_one_host)
            puts("All ranks ran on one host and used no network: the channels are a what-if.");
    }
    char left_out[RUN_SPAN_TEXT_SIZE] = "";
    if (notes.span)
        run_span_describe(notes.span, left_out);
    print_wrapped(left_out, "", stdout);
}

bool tables_print(const TableChoice *choice, const Table *tables, size_t count, size_t primary,
                  TableNotes notes, Error *error) {
    if (choice->only && !find_table(choice->only, tables, count, &primary, error))
        return false;
    if (choice->only || choice->format == TABLES_AS_CSV) {
        tables += primary;
        count = 1;
    }
    terminal_clear_progress();
    if (choice->format == TABLES_AS_JSON)
        return print_as_json(tables, count, notes, error);
    if (choice->format == TABLES_AS_CSV) {
        table_print_csv(tables, stdout);
    } else {
        print_as_text(tables, count, primary);
        tables_print_notes("Network: ", notes);
    }
    return true;
}

bool tables_run(const Invocation *invocation, TablePrinter print_tables, Error *error) {
    TableChoice choice;
    if (!tables_choose(invocation, &choice, error))
        return false;
    Replay *replay = command_open_excerpt(invocation, error);
    bool ok = replay && print_tables(replay->indexed->index, &choice, invocation->progress, error);
    replay_close(replay);
    return ok;
}
