#include "network/placement_file.h"

#include "base/memory.h"
#include "text/cells.h"
#include "text/lines.h"
#include "text/notation.h"

#include <stdlib.h>
#include <string.h>

#define UNPLACED UINT32_MAX

enum { MOST_HELD = 16 << 10 }; /* bytes of a row that goes on over several lines */

typedef struct {
    size_t rank, node; /* from 0 */
    size_t count;      /* of the header, or else of the first row; 0 until there is one */
} Columns;

typedef struct {
    uint32_t rank_count, node_limit;
    NodeId *node_of;
    Cells cells; /* of the present row */
    Columns columns;
    Columns packed; /* the same without the header's empty cells */
    char separator; /* the header's, or 0 if there is none */
    bool has_rows;

    /* A row that goes on over several lines, inside quotes. */
    char *held;
    size_t held_length, held_capacity;
    uint64_t line; /* where the present row starts */
} Table;

/* The position of the first `wanted` that is not in quotes, or the text's length. */
static size_t find_unquoted(Span text, char wanted) {
    bool quoted = false;
    size_t at = 0;
    for (; at < text.length && (quoted || text.start[at] != wanted); at++)
        quoted ^= text.start[at] == '"';
    return at;
}

/* The first of these that the row holds separates its fields; with none, blanks do. */
static char separator_of(Span text) {
    for (const char *separator = ";\t|,=:"; *separator; separator++)
        if (find_unquoted(text, *separator) < text.length)
            return *separator;
    return SEPARATOR_BLANKS;
}

static void drop_empty_cells(Cells *cells) {
    size_t kept = 0;
    for (size_t i = 0; i < cells->count; i++)
        if (cells->items[i].length > 0)
            cells->items[kept++] = cells->items[i];
    cells->count = kept;
}

/* If a quote is never closed, the cells before it still count. */
static bool split_row(Table *table, Span text, char separator, Error *error) {
    return cells_split(&table->cells, text, separator, error) != SPLIT_FAILED;
}

/* The first of `names` that is a title wins. The count of the cells if none is. */
static size_t column_named(const Cells *cells, const char *const *names, size_t name_count) {
    for (size_t name = 0; name < name_count; name++)
        for (size_t column = 0; column < cells->count; column++)
            if (span_is(span_trim(cells->items[column]), names[name]))
                return column;
    return cells->count;
}

/* False, with `columns` as they were, unless the cells are a header. */
static bool find_columns(const Cells *cells, Columns *columns) {
    static const char *const ranks[] = {"rank",     "rank_id", "rank id", "mpi_rank",
                                        "mpi rank", "process", "task"};
    static const char *const nodes[] = {"node", "node_id", "node id"};
    Columns found = {column_named(cells, ranks, COUNT_OF(ranks)),
                     column_named(cells, nodes, COUNT_OF(nodes)), cells->count};
    if (found.rank == found.count || found.node == found.count)
        return false;
    *columns = found;
    return true;
}

static bool take_header(Table *table, char separator) {
    if (!find_columns(&table->cells, &table->columns))
        return false;
    table->separator = separator;
    drop_empty_cells(&table->cells);
    return find_columns(&table->cells, &table->packed);
}

/* A comment of just the two titles, as "# node rank", gives the order of the columns. */
static bool read_comment(Table *table, Span text, Error *error) {
    if (!split_row(table, text, separator_of(span_trim(text)), error))
        return false;
    drop_empty_cells(&table->cells);
    if (table->cells.count == 2 && take_header(table, 0))
        table->columns.count = 0;
    return true;
}

/* Tabs may be doubled to line columns up, and bars may frame the row. Such empty cells do not
 * count, unless the row has a cell for each of the header's. */
static const Columns *align_row(Table *table, char separator) {
    const Columns *columns = &table->columns;
    Cells *cells = &table->cells;
    if ((separator != '\t' && separator != '|') ||
        (table->separator && cells->count == columns->count && cells->items[columns->rank].length &&
         cells->items[columns->node].length))
        return columns;
    drop_empty_cells(cells);
    return &table->packed;
}

static bool read_number(const Cells *cells, size_t column, const char *what, int64_t *value,
                        Error *error) {
    if (column >= cells->count || cells->items[column].length == 0)
        return FAIL(error, "no %s; each row needs a rank and a node", what);
    if (notation_parse_integer(cells->items[column], 0, INT64_MAX, value, error))
        return true;
    error_prefix(error, "%s", what);
    return false;
}

/* An unquoted 1,024 between commas makes its row one cell too long. */
static bool check_row_length(const Cells *cells, const Columns *columns, Error *error) {
    return cells->count <= columns->count ||
           !(cells_look_grouped(cells, columns->rank) ||
             cells_look_grouped(cells, columns->node)) ||
           FAIL(error,
                "the row has %zu fields, not %zu; a number with a thousands separator needs quotes "
                "around it",
                cells->count, columns->count);
}

static bool place_rank(Table *table, const Columns *columns, Error *error) {
    int64_t rank, node;
    if (!read_number(&table->cells, columns->rank, "rank", &rank, error) ||
        !read_number(&table->cells, columns->node, "node", &node, error))
        return false;
    if (rank >= table->rank_count)
        return FAIL(error, "rank %lld is not in the trace, which has %u rank%s", (long long)rank,
                    table->rank_count, number_plural(table->rank_count));
    if (node >= table->node_limit)
        return FAIL(error, "node %lld is outside the network, whose last node is %u",
                    (long long)node, table->node_limit - 1);
    if (table->node_of[rank] != UNPLACED && table->node_of[rank] != node)
        return FAIL(error, "rank %lld is on node %u already", (long long)rank,
                    table->node_of[rank]);
    table->node_of[rank] = (NodeId)node;
    return true;
}

static char row_separator(const Table *table, Span text) {
    bool as_header = table->separator && table->separator != SEPARATOR_BLANKS &&
                     memchr(text.start, table->separator, text.length);
    return as_header ? table->separator : separator_of(text);
}

static bool read_row(Table *table, Span line, Error *error) {
    size_t comment = find_unquoted(line, '#');
    Span text = span_trim((Span){line.start, comment});
    if (text.length == 0)
        return comment == line.length || table->has_rows || table->separator ||
               read_comment(table, (Span){line.start + comment + 1, line.length - comment - 1},
                            error);
    char separator = row_separator(table, text);
    if (!split_row(table, (Span){line.start, comment}, separator, error))
        return false;
    if (cells_row_is_blank(text) || (!table->has_rows && take_header(table, separator)))
        return true;
    const Columns *columns = align_row(table, separator);
    double number;
    if (!table->has_rows && !table->separator &&
        (table->cells.count == 0 || !number_parse_real(table->cells.items[0], &number)))
        return true; /* a title */
    table->has_rows = true;
    if (!table->columns.count)
        table->columns.count = table->cells.count;
    return (separator != ',' || check_row_length(&table->cells, columns, error)) &&
           place_rank(table, columns, error);
}

static bool hold_text(Table *table, Span text, Error *error) {
    size_t length = table->held_length + text.length;
    if (!ARRAY_RESERVE(table->held, table->held_capacity, length + 1 + ROW_PADDING, error))
        return false;
    memcpy(table->held + table->held_length, text.start, text.length);
    memset(table->held + length, ' ', 1 + ROW_PADDING);
    table->held_length = length + 1;
    return true;
}

static bool read_held_row(Table *table, Error *error) {
    Span row = {table->held, table->held_length};
    table->held_length = 0;
    return row.length == 0 || read_row(table, row, error);
}

static bool has_open_quote(Table *table, Span text) {
    Error ignored;
    text.length = find_unquoted(text, '#');
    return cells_split(&table->cells, text, row_separator(table, text), &ignored) ==
           SPLIT_OPEN_QUOTE;
}

static bool has_rank_and_node(Table *table, Span text) {
    Error ignored;
    int64_t number;
    text.length = find_unquoted(text, '#');
    char separator = row_separator(table, text);
    if (!split_row(table, text, separator, &ignored))
        return false;
    const Columns *columns = align_row(table, separator);
    return read_number(&table->cells, columns->rank, "rank", &number, &ignored) &&
           read_number(&table->cells, columns->node, "node", &number, &ignored);
}

static bool read_line(Table *table, const Line *line, Error *error) {
    /* A stray quote must not swallow the rows after it. */
    if (table->held_length && !memchr(line->text.start, '"', line->text.length) &&
        has_rank_and_node(table, line->text) && !read_held_row(table, error))
        return false;
    if (!table->held_length)
        table->line = line->number;
    if (!hold_text(table, line->text, error))
        return false;
    bool goes_on = (table->separator || table->has_rows) && table->held_length < MOST_HELD &&
                   has_open_quote(table, (Span){table->held, table->held_length});
    return goes_on || read_held_row(table, error);
}

static bool read_rows(Table *table, LineReader *lines, Error *error) {
    Line line;
    Next next = NEXT_END;
    bool ok = true;
    while (ok && (next = lines_next(lines, &line, error)) == NEXT_ITEM)
        ok = read_line(table, &line, error);
    if (ok && next == NEXT_FAILED)
        return false;
    if (ok && read_held_row(table, error))
        return true;
    error_locate(error, lines_path(lines), table->line);
    return false;
}

bool placement_file_read(const char *path, uint32_t rank_count, uint32_t node_limit,
                         NodeId *node_of, Error *error) {
    LineReader *lines = lines_open(path, error);
    if (!lines)
        return false;
    for (uint32_t rank = 0; rank < rank_count; rank++)
        node_of[rank] = UNPLACED;
    Table table = {rank_count, node_limit, node_of, .columns = {0, 1}, .packed = {0, 1}};
    bool ok = read_rows(&table, lines, error);
    lines_close(lines);
    cells_free(&table.cells);
    free(table.held);
    for (uint32_t rank = 0; ok && rank < rank_count; rank++)
        if (node_of[rank] == UNPLACED)
            return FAIL_AT(error, path, 0,
                           "rank %u has no node; the file needs a row of rank and node for each "
                           "of ranks 0 to %u",
                           rank, rank_count - 1);
    return ok;
}
