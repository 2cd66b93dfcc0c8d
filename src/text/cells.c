#include "text/cells.h"

#include "base/memory.h"
#include "text/bytewise.h"
#include "text/digits.h"

#include <stdlib.h>
#include <string.h>

void cells_free(Cells *cells) {
    free(cells->items);
    free(cells->unquoted);
    *cells = (Cells){0};
}

bool cells_are_empty(const Cells *cells, size_t first) {
    for (size_t i = first; i < cells->count; i++)
        if (cells->items[i].length)
            return false;
    return true;
}

bool cells_look_grouped(const Cells *cells, size_t first) {
    if (first >= cells->count || first + 1 == cells->count)
        return false;
    Span lead = cells->items[first], group = cells->items[first + 1];
    return lead.length <= 3 && digits_only(lead) && lead.start[0] != '0' && group.length == 3 &&
           digits_only(group) && group.start == lead.start + lead.length + 1;
}

bool cells_row_is_blank(Span row) {
    row = span_trim(row);
    for (size_t i = 0; i < row.length; i++)
        if (!row.start[i] || !strchr(" \t,;|\"`-=+\x1a", row.start[i]))
            return false;
    return true;
}

/* Most rows have no quotes, blanks or accents. They are scanned eight bytes at a time. */
static bool split_plain(Cells *cells, Span row, char separator) {
    Span *cell = cells->items;
    const char *start = row.start;
    for (size_t at = 0; at < row.length; at += 8) {
        uint64_t word = bytewise_load(row.start + at), inside = EACH_BYTE(0x80);
        if (row.length - at < 8)
            inside >>= 8 * (8 - (row.length - at));
        uint64_t found = bytewise_below(word ^ EACH_BYTE(separator), 1) & inside;
        if ((word | (bytewise_below(word, '"' + 1) & ~found)) & inside)
            return false;
        for (; found; found &= found - 1) {
            const char *end = row.start + at + bytewise_first(found);
            *cell++ = (Span){start, (size_t)(end - start)};
            start = end + 1;
        }
    }
    *cell++ = (Span){start, (size_t)(row.start + row.length - start)};
    cells->count = (size_t)(cell - cells->items);
    return true;
}

typedef struct {
    const char *at, *end;
    char separator;
    char *out; /* where the next unquoted text goes */
} Scanner;

static bool at_separator(const Scanner *scanner) {
    return *scanner->at == scanner->separator ||
           (scanner->separator == SEPARATOR_BLANKS && *scanner->at == '\t');
}

static void skip_blanks(Scanner *scanner) {
    while (scanner->at < scanner->end &&
           (*scanner->at == ' ' || (*scanner->at == '\t' && scanner->separator != '\t')))
        scanner->at++;
}

static Span take_bare(Scanner *scanner) {
    const char *start = scanner->at;
    while (scanner->at < scanner->end && !at_separator(scanner))
        scanner->at++;
    Span text = {start, (size_t)(scanner->at - start)};
    bool trim =
        text.length && ((signed char)start[0] <= ' ' || (signed char)scanner->at[-1] <= ' ');
    return trim ? span_trim(text) : text;
}

/* What follows the closing quote is kept, as spreadsheets keep it. */
static bool take_quoted(Scanner *scanner, Span *cell) {
    char *start = scanner->out;
    for (scanner->at++;; *scanner->out++ = *scanner->at++) {
        if (scanner->at == scanner->end)
            return false;
        if (*scanner->at == '"' && (++scanner->at == scanner->end || *scanner->at != '"'))
            break;
    }
    const char *closed = scanner->at;
    Span rest = take_bare(scanner);
    if (rest.length) {
        size_t length = (size_t)(rest.start + rest.length - closed);
        memcpy(scanner->out, closed, length);
        scanner->out += length;
    }
    *cell = (Span){start, (size_t)(scanner->out - start)};
    return true;
}

static SplitResult split_any(Cells *cells, Span row, char separator) {
    Scanner scanner = {row.start, row.start + row.length, separator, cells->unquoted};
    for (cells->count = 0;; scanner.at++) {
        skip_blanks(&scanner);
        if (scanner.at == scanner.end && separator == SEPARATOR_BLANKS)
            return SPLIT_DONE;
        Span *cell = &cells->items[cells->count];
        if (scanner.at == scanner.end || *scanner.at != '"')
            *cell = take_bare(&scanner);
        else if (!take_quoted(&scanner, cell))
            return SPLIT_OPEN_QUOTE;
        cells->count++;
        if (scanner.at == scanner.end)
            return SPLIT_DONE;
    }
}

SplitResult cells_split(Cells *cells, Span row, char separator, Error *error) {
    if (!ARRAY_RESERVE(cells->items, cells->capacity, row.length + 1, error))
        return SPLIT_FAILED;
    if (separator != SEPARATOR_BLANKS && split_plain(cells, row, separator))
        return SPLIT_DONE;
    if (!ARRAY_RESERVE(cells->unquoted, cells->unquoted_capacity, row.length + ROW_PADDING, error))
        return SPLIT_FAILED;
    return split_any(cells, row, separator);
}
