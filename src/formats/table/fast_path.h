/* A short cut for the rows that programs write: plain digits, lower-case words and no quotes. It
 * reads such a row in one pass, and leaves any other, good or bad, to cells.h and record.h. */
#ifndef SEECUBE_FORMATS_TABLE_FAST_PATH_H
#define SEECUBE_FORMATS_TABLE_FAST_PATH_H

#include "formats/table/header.h"

enum { QUICK_MOST_COLUMNS = 32, QUICK_TAIL_WORDS = 5, QUICK_MEMORY_BITS = 8 };

/* A row that has been read, by what follows its time. */
typedef struct {
    uint64_t tail[QUICK_TAIL_WORDS];
    size_t length; /* of the tail */
    Rank file_rank;
    uint32_t cell_count; /* 0 if there is no such row */
    Event event;
} QuickRow;

typedef struct {
    size_t column_count; /* 0 if this table has no short cut */
    char separator;
    bool trusts_sizes; /* until then, a size that a comma and three digits follow is not plain */
    uint8_t field_of[QUICK_MOST_COLUMNS]; /* FIELD_COUNT for a column that is ignored */

    /* Programs loop, so most rows differ from an earlier one only in their time. */
    QuickRow rows[1 << QUICK_MEMORY_BITS];
} QuickPlan;

void table_quick_plan(QuickPlan *plan, const TableHeader *header);

/* `line` is a row as lines_next gives it. If it is plain, hands its event to the intake and says
 * how many cells it has; if not, that is 0. */
bool table_quick_read(QuickPlan *plan, const RecordRules *rules, const Line *line,
                      size_t *cell_count, Error *error);

#endif
