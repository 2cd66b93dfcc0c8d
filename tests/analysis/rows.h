/* Tables as CSV with times in whole microseconds, to compare with answers worked by hand. */
#ifndef SEECUBE_TESTS_ANALYSIS_ROWS_H
#define SEECUBE_TESTS_ANALYSIS_ROWS_H

#include "analysis/table.h"

/* The columns whose keys `keys` lists with blanks between; each row ends with a semicolon. The
 * text lives until the program ends. */
const char *rows_text(const Table *table, const char *keys);

#define assert_rows(table, keys, expected) assert_string_equal(rows_text(table, keys), expected)

#define MICROSECONDS(count) ((Nanos)(count)*1000)

#endif
