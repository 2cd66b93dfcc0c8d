/* Splits a row of text into cells, with the quoting of CSV. This is the one CSV splitter. */
#ifndef SEECUBE_TEXT_CELLS_H
#define SEECUBE_TEXT_CELLS_H

#include "base/error.h"
#include "base/span.h"

enum {
    SEPARATOR_BLANKS = ' ', /* any run of blanks and tabs */
    ROW_PADDING = 16,       /* bytes after a row, and so after each cell, that must be readable */
};

/* Zeroed, it is empty and ready. Cells are trimmed and unquoted. They may point into the row, and
 * are valid until the next split. */
typedef struct {
    Span *items;
    size_t count, capacity;
    char *unquoted;
    size_t unquoted_capacity;
} Cells;

typedef enum { SPLIT_DONE, SPLIT_OPEN_QUOTE, SPLIT_FAILED } SplitResult;

SplitResult cells_split(Cells *cells, Span row, char separator, Error *error);
void cells_free(Cells *cells);

bool cells_are_empty(const Cells *cells, size_t first);

/* Whether a cell and the next could be one number cut at its thousands separator: 4 and 096,
 * with no quotes or blanks between them. */
bool cells_look_grouped(const Cells *cells, size_t first);

/* Whether a row is only empty cells, or a rule or a fence around a table. */
bool cells_row_is_blank(Span row);

#endif
