/* A short cut for the rows that programs write: plain digits, lower-case words and no quotes. It
 * reads such a row in one pass, and leaves any other, good or bad, to cells.h and record.h. */
#ifndef SEECUBE_FORMATS_TABLE_FAST_PATH_H
#define SEECUBE_FORMATS_TABLE_FAST_PATH_H

#include "formats/table/header.h"

enum { FAST_MOST_COLUMNS = 32, FAST_TAIL_WORDS = 5, FAST_CACHE_BITS = 8 };

/* A row that has been read, by what follows its time. */
typedef struct {
    uint64_t tail[FAST_TAIL_WORDS];
    size_t length; /* of the tail */
    Rank file_rank;
    uint32_t cell_count; /* 0 if there is no such row */
    Event event;
} CachedRow;

typedef struct {
    size_t column_count; /* 0 if this table has no short cut */
    char separator;
    bool trusts_sizes; /* until then, a size that a comma and three digits follow is not plain */
    uint8_t field_of[FAST_MOST_COLUMNS]; /* FIELD_COUNT for a column that is ignored */

    /* Programs loop, so most rows differ from an earlier one only in their time. */
    CachedRow rows[1 << FAST_CACHE_BITS];
} FastPath;

void table_fast_init(FastPath *fast, const TableHeader *header);

/* `line` is a row as lines_next gives it. If it is plain, hands its event to the intake and says
 * how many cells it has; if not, that is 0. */
bool table_fast_read(FastPath *fast, const RecordRules *rules, const Line *line, size_t *cell_count,
                     Error *error);

#endif
