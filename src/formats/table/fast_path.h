/* A fast path for the rows that programs write: plain digits, lower-case words and no quotes. It
 * reads such a row in one pass, and leaves every other row, good or bad, to text/cells.h and
 * fields/record.h. Without it, merging a table takes about half as many instructions again. */
#ifndef SEECUBE_FORMATS_TABLE_FAST_PATH_H
#define SEECUBE_FORMATS_TABLE_FAST_PATH_H

#include "formats/table/header.h"

enum { FAST_MOST_COLUMNS = 32, FAST_TAIL_WORDS = 5, FAST_CACHE_BITS = 8 };

/* A parsed row, keyed by its tail: the text after its time. */
typedef struct {
    uint64_t tail[FAST_TAIL_WORDS];
    size_t length; /* of the tail */
    Rank file_rank;
    uint32_t cell_count; /* 0 if there is no such row */
    Event event;
} CachedRow;

typedef struct {
    size_t column_count; /* 0 if the fast path cannot read this table */
    char separator;
    bool trusts_sizes; /* if false, a size followed by a comma and three digits is not plain */
    uint8_t field_of[FAST_MOST_COLUMNS]; /* FIELD_COUNT for a column that is ignored */

    /* Programs loop, so most rows differ from an earlier one only in their time. */
    CachedRow rows[1 << FAST_CACHE_BITS];
} FastPath;

void table_fast_init(FastPath *fast, const TableHeader *header);

/* `line` is a row as lines_next gives it. If it is plain, this delivers its event and sets
 * `*cell_count`. Otherwise it sets that to 0. */
bool table_fast_read(FastPath *fast, const RecordRules *rules, const Line *line, size_t *cell_count,
                     Error *error);

#endif
