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

/* Prints to standard output. CSV holds one table: the chosen one, or else tables[usual].
 * `index` gives the line on what is inferred, and `span` that on what is set apart. Both may be
 * NULL. */
bool tables_print(const TableChoice *choice, const Table *tables, size_t count, size_t usual,
                  const Index *index, const RunSpan *span, Error *error);

typedef bool (*TableAnswer)(const Index *index, const TableChoice *choice, const Progress *progress,
                            Error *error);

/* Reads the options, opens the trace, and has `answer` print. */
bool tables_run(const Invocation *invocation, TableAnswer answer, Error *error);

#endif
