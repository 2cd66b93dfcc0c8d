/* A sheet: rows of text for people, in columns, where a row may stand for an object and a moment.
 * The window's lists show sheets; nothing here knows a toolkit. */
#ifndef SEECUBE_INSPECT_SHEET_H
#define SEECUBE_INSPECT_SHEET_H

#include "views/view.h"

typedef enum {
    ROW_PLAIN,
    ROW_TITLE,
    ROW_HEADING,
    ROW_FAINT,
    ROW_STRONG,
    ROW_WARNING,
    ROW_VALUE,   /* a faint name, its value, and perhaps a faint remark */
    ROW_SECTION, /* strong, with a gap above it */
    ROW_ALARM,   /* the same, in the colour of a warning */
} RowStyle;

enum { SHEET_MOST_COLUMNS = 6 };

typedef struct {
    double share[SHEET_MOST_COLUMNS]; /* of the width; they add up to 1 */
    bool to_right[SHEET_MOST_COLUMNS];
} SheetColumns;

/* Gives the columns that need more than their share what the others can spare. `needed` is in
 * shares of the width too. */
SheetColumns sheet_columns_fitted(SheetColumns columns, const double needed[SHEET_MOST_COLUMNS]);

typedef struct {
    RowStyle style;
    char *text;                  /* cells, with tabs between them; a single cell is a paragraph */
    const SheetColumns *columns; /* static; NULL for a paragraph */
    Target target;               /* what choosing the row selects, if anything */
    MessageId message;           /* a message to select in its place, or MESSAGE_NONE */
    Nanos time;                  /* where choosing the row seeks to, or NANOS_NEVER */
    double bar;                  /* the share of the width that a bar behind the row fills */
    size_t side;                 /* in a comparison, the side that the row is about: 0 or 1 */
    bool is_more;                /* it stands for rows that a limit has left out */
} SheetRow;

/* Zeroed, it is empty and ready. It owns its rows and their texts. */
typedef struct {
    SheetRow *rows;
    size_t count, capacity;
    unsigned growth; /* how often the user has asked for more rows; clearing keeps it */
    bool failed;     /* memory ran out since it was last cleared, so rows are missing */
    SheetRow spare;  /* returned in place of a missing row, so that callers need not check */
} Sheet;

/* The result is valid until the next row is added. */
SheetRow *sheet_add(Sheet *sheet, RowStyle style, const SheetColumns *columns, const char *format,
                    ...) PRINTF_LIKE(4, 5);

enum { SHEET_MOST_GROWTH = 6 };

/* How many things a list may show: `usual` at first, and four times as many after each growth. */
static inline size_t sheet_limit(const Sheet *sheet, size_t usual) {
    return usual << 2 * sheet->growth;
}

/* Ends a list of `count` things with "and 5 more", if not all were shown. */
void sheet_add_more(Sheet *sheet, uint64_t count, uint64_t shown);

/* "Left" and "Right". */
extern const char *const sheet_side_names[2];

/* Adds the heading of one side of a comparison: "Left: NAME". */
void sheet_add_side(Sheet *sheet, size_t side, const char *title);

/* Marks the rows from `first` on as being about that side. */
void sheet_give_side(Sheet *sheet, size_t first, size_t side);

/* Fails if rows are missing. */
bool sheet_check(const Sheet *sheet, Error *error);

void sheet_clear(Sheet *sheet);
void sheet_free(Sheet *sheet);

/* Whether choosing the row selects or seeks. */
bool sheet_row_leads_somewhere(const SheetRow *row);

#endif
