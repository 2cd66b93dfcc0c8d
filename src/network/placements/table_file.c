#include "network/placements/table_file.h"

#include "base/memory.h"
#include "text/cells.h"
#include "text/lines.h"
#include "text/notation.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HELD = 16 << 10 }; /* bytes of a row that goes on over several lines */

typedef struct {
    size_t rank, node; /* from 0 */
    size_t count;      /* of the header, or else of the first row; 0 until there is one */
} PlacementColumns;

typedef struct {
    uint32_t node_limit;
    RankTable *table;
    Cells cells; /* of the present row */
    PlacementColumns columns;
    PlacementColumns packed; /* the same without the header's empty cells */
    char separator;          /* the header's, or 0 if there is none */
    bool has_rows;
    bool has_nodes; /* the first row gave a number, not the name of a host */

    /* A row that goes on over several lines, inside quotes. */
    char *held;
    size_t held_length, held_capacity;
    uint64_t line; /* where the present row starts */
} PlacementFile;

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
static bool split_row(PlacementFile *file, Span text, char separator, Error *error) {
    return cells_split(&file->cells, text, separator, error) != SPLIT_FAILED;
}

/* Returns the column of the first of `names` that is a title, or the number of cells if none is. */
static size_t column_named(const Cells *cells, const char *const *names, size_t name_count) {
    for (size_t name = 0; name < name_count; name++)
        for (size_t column = 0; column < cells->count; column++)
            if (span_is(span_trim(cells->items[column]), names[name]))
                return column;
    return cells->count;
}

/* False, with `columns` as they were, unless the cells are a header. */
static bool find_columns(const Cells *cells, PlacementColumns *columns) {
    static const char *const ranks[] = {"rank",     "rank_id", "rank id", "mpi_rank",
                                        "mpi rank", "process", "task"};
    static const char *const nodes[] = {"node",      "node_id",   "node id",   "host",
                                        "hostname",  "host_name", "host name", "nodename",
                                        "node_name", "node name"};
    PlacementColumns found = {column_named(cells, ranks, COUNT_OF(ranks)),
                              column_named(cells, nodes, COUNT_OF(nodes)), cells->count};
    if (found.rank == found.count || found.node == found.count)
        return false;
    *columns = found;
    return true;
}

static bool take_header(PlacementFile *file, char separator) {
    if (!find_columns(&file->cells, &file->columns))
        return false;
    file->separator = separator;
    drop_empty_cells(&file->cells);
    return find_columns(&file->cells, &file->packed);
}

/* A comment of just the two titles, as "# node rank", gives the order of the columns. */
static bool read_comment(PlacementFile *file, Span text, Error *error) {
    if (!split_row(file, text, separator_of(span_trim(text)), error))
        return false;
    drop_empty_cells(&file->cells);
    if (file->cells.count == 2 && take_header(file, 0))
        file->columns.count = 0;
    return true;
}

/* Tabs may be doubled to line columns up, and bars may frame the row. Such empty cells do not
 * count, unless the row has a cell for each of the header's. */
static const PlacementColumns *align_row(PlacementFile *file, char separator) {
    const PlacementColumns *columns = &file->columns;
    Cells *cells = &file->cells;
    if ((separator != '\t' && separator != '|') ||
        (file->separator && cells->count == columns->count && cells->items[columns->rank].length &&
         cells->items[columns->node].length))
        return columns;
    drop_empty_cells(cells);
    return &file->packed;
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
static bool check_row_length(const Cells *cells, const PlacementColumns *columns, Error *error) {
    return cells->count <= columns->count ||
           !(cells_look_grouped(cells, columns->rank) ||
             cells_look_grouped(cells, columns->node)) ||
           FAIL(error,
                "the row has %zu fields, not %zu; a number with a thousands separator needs quotes "
                "around it",
                cells->count, columns->count);
}

/* The first row decides whether the table holds hosts or nodes. */
static bool names_host(const PlacementFile *file, const PlacementColumns *columns) {
    if (file->has_nodes || columns->node >= file->cells.count)
        return false;
    Span cell = span_trim(file->cells.items[columns->node]);
    return file->table->name_count > 0 ? cell.length > 0 : looks_like_host(cell);
}

static bool place_rank(PlacementFile *file, const PlacementColumns *columns, Error *error) {
    int64_t rank, node;
    if (!read_number(&file->cells, columns->rank, "rank", &rank, error))
        return false;
    if (names_host(file, columns))
        return rank_table_set_host(file->table, rank, span_trim(file->cells.items[columns->node]),
                                   error);
    if (file->table->name_count > 0)
        return FAIL(error, "no host; each row needs a rank and a host");
    file->has_nodes = true;
    return read_number(&file->cells, columns->node, "node", &node, error) &&
           rank_table_set_node(file->table, rank, node, file->node_limit, error);
}

static char row_separator(const PlacementFile *file, Span text) {
    bool as_header = file->separator && file->separator != SEPARATOR_BLANKS &&
                     memchr(text.start, file->separator, text.length);
    return as_header ? file->separator : separator_of(text);
}

static bool read_row(PlacementFile *file, Span line, Error *error) {
    size_t comment = find_unquoted(line, '#');
    Span text = span_trim((Span){line.start, comment});
    if (text.length == 0)
        return comment == line.length || file->has_rows || file->separator ||
               read_comment(file, (Span){line.start + comment + 1, line.length - comment - 1},
                            error);
    char separator = row_separator(file, text);
    if (!split_row(file, (Span){line.start, comment}, separator, error))
        return false;
    if (cells_row_is_blank(text) || (!file->has_rows && take_header(file, separator)))
        return true;
    const PlacementColumns *columns = align_row(file, separator);
    double number;
    if (!file->has_rows && !file->separator &&
        (file->cells.count == 0 || !number_parse_real(file->cells.items[0], &number)))
        return true; /* a title */
    file->has_rows = true;
    if (!file->columns.count)
        file->columns.count = file->cells.count;
    return (separator != ',' || check_row_length(&file->cells, columns, error)) &&
           place_rank(file, columns, error);
}

static bool hold_text(PlacementFile *file, Span text, Error *error) {
    size_t length = file->held_length + text.length;
    if (!ARRAY_RESERVE(file->held, file->held_capacity, length + 1 + ROW_PADDING, error))
        return false;
    memcpy(file->held + file->held_length, text.start, text.length);
    memset(file->held + length, ' ', 1 + ROW_PADDING);
    file->held_length = length + 1;
    return true;
}

static bool read_held_row(PlacementFile *file, Error *error) {
    Span row = {file->held, file->held_length};
    file->held_length = 0;
    return row.length == 0 || read_row(file, row, error);
}

static bool has_open_quote(PlacementFile *file, Span text) {
    Error ignored;
    text.length = find_unquoted(text, '#');
    return cells_split(&file->cells, text, row_separator(file, text), &ignored) == SPLIT_OPEN_QUOTE;
}

static bool has_rank_and_node(PlacementFile *file, Span text) {
    Error ignored;
    int64_t number;
    text.length = find_unquoted(text, '#');
    char separator = row_separator(file, text);
    if (!split_row(file, text, separator, &ignored))
        return false;
    const PlacementColumns *columns = align_row(file, separator);
    return read_number(&file->cells, columns->rank, "rank", &number, &ignored) &&
           (names_host(file, columns) ||
            read_number(&file->cells, columns->node, "node", &number, &ignored));
}

static bool read_line(PlacementFile *file, const Line *line, Error *error) {
    /* A stray quote must not swallow the rows after it. */
    if (file->held_length && !memchr(line->text.start, '"', line->text.length) &&
        has_rank_and_node(file, line->text) && !read_held_row(file, error))
        return false;
    if (!file->held_length)
        file->line = line->number;
    if (!hold_text(file, line->text, error))
        return false;
    bool goes_on = (file->separator || file->has_rows) && file->held_length < MOST_HELD &&
                   has_open_quote(file, (Span){file->held, file->held_length});
    return goes_on || read_held_row(file, error);
}

static bool read_rows(PlacementFile *file, LineReader *lines, Error *error) {
    Line line;
    Next next = NEXT_END;
    bool ok = true;
    while (ok && (next = lines_next(lines, &line, error)) == NEXT_ITEM)
        ok = read_line(file, &line, error);
    if (ok && next == NEXT_FAILED)
        return false;
    if (ok && read_held_row(file, error))
        return true;
    error_locate(error, lines_path(lines), file->line);
    return false;
}

bool table_file_read(const char *path, uint32_t node_limit, RankTable *table, bool *is_table,
                     Error *error) {
    LineReader *lines = lines_open(path, error);
    if (!lines)
        return false;
    PlacementFile file = {node_limit, table, .columns = {0, 1}, .packed = {0, 1}};
    bool ok = read_rows(&file, lines, error);
    lines_close(lines);
    cells_free(&file.cells);
    free(file.held);
    *is_table = file.separator || file.has_rows;
    return ok;
}
