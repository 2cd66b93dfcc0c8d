/* A short cut for the rows that programs write: plain digits, lower-case words and no quotes. It
 * reads such a row in one pass, and leaves any other, good or bad, to cells.h and record.h. */
#ifndef SEECUBE_FORMATS_TABLE_QUICK_H
#define SEECUBE_FORMATS_TABLE_QUICK_H

#include "formats/table_header.h"

enum { QUICK_MOST_COLUMNS = 32 };

typedef struct {
    size_t column_count; /* 0 if this table has no short cut */
    char separator;
    uint8_t field_of[QUICK_MOST_COLUMNS]; /* FIELD_COUNT for a column that is ignored */
} QuickPlan;

QuickPlan table_quick_plan(const TableHeader *header);

/* `text` is a row as lines_next gives it. Returns how many cells it has, having filled in `event`
 * but for its name, whose text is `name`; or 0 if the row is not plain. */
size_t table_quick_read(const QuickPlan *plan, const RecordRules *rules, Span text, Event *event,
                        Span *name);

#endif
