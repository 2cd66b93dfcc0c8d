/* What the commands that answer with tables share: their options, and printing. */
#ifndef SEECUBE_CLI_TABLES_H
#define SEECUBE_CLI_TABLES_H

#include "analysis/run_span.h"
#include "analysis/table.h"
#include "cli/command.h"

/* A command's options start with TABLE_OPTIONS; its own follow from TABLE_OPTION_COUNT. */
enum {
    TABLE_OPTION_JSON,
    TABLE_OPTION_CSV,
    TABLE_OPTION_LIMIT,
    TABLE_OPTION_NAME,
    TABLE_OPTION_COUNT
};

#define TABLE_OPTIONS                                                                              \
    [TABLE_OPTION_JSON] = {"json", 0, NULL, "write JSON"},                                         \
    [TABLE_OPTION_CSV] = {"csv", 0, NULL, "write one table as CSV"},                               \
    [TABLE_OPTION_LIMIT] = {"limit", 0, "N", "at most N rows a ranking; 0 for all (text: 10)"},    \
    [TABLE_OPTION_NAME] = {"table", 0, "NAME", "only this table"}

typedef struct {
    enum { TABLES_AS_TEXT, TABLES_AS_CSV, TABLES_AS_JSON } format;
    size_t limit;     /* 0 for none */
    const char *only; /* a table's name, or NULL */
} TableChoice;

bool tables_choose(const Invocation *invocation, TableChoice *choice, Error *error);

/* The notes that are printed with the tables. Each is borrowed, and may be NULL. */
typedef struct {
    const Index *index;  /* for what is inferred, and the evidence for the flights */
    const RunSpan *span; /* for the start-up and shut-down that are left out */
    const char *cause;   /* of a comparison, for JSON */
} TableNotes;

/* Prints to standard output. CSV holds one table: the chosen one, or else tables[primary]. */
bool tables_print(const TableChoice *choice, const Table *tables, size_t count, size_t primary,
                  TableNotes notes, Error *error);

/* Prints the notes as text. `lead` comes before the name of the network. */
void tables_print_notes(const char *lead, TableNotes notes);

typedef bool (*TablePrinter)(const Index *index, const TableChoice *choice,
                             const Progress *progress, Error *error);

/* Reads the options, opens the trace, and has `print_tables` print. */
bool tables_run(const Invocation *invocation, TablePrinter print_tables, Error *error);

#endif
