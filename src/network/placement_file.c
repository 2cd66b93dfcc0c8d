#include "network/placement_file.h"

#include "base/lines.h"

#include <string.h>

#define UNPLACED UINT32_MAX

enum { MOST_FIELDS = 32 };

typedef struct {
    uint32_t rank_count, node_limit;
    NodeId *node_of;
    size_t rank_column, node_column;
    bool has_header, has_rows;
} Table;

typedef struct {
    Span field[MOST_FIELDS];
    size_t count;
} Row;

static Span unquoted(Span field) {
    if (field.length >= 2 && field.start[0] == '"' && field.start[field.length - 1] == '"')
        return span_trim((Span){field.start + 1, field.length - 2});
    return field;
}

/* The first of these that the line holds separates its fields; with none, blanks do. */
static char separator_of(Span text) {
    for (const char *separator = ";\t,=:"; *separator; separator++)
        if (memchr(text.start, *separator, text.length))
            return *separator;
    return 0;
}

static Row split(Span text) {
    const char *comment = memchr(text.start, '#', text.length);
    if (comment)
        text.length = (size_t)(comment - text.start);
    text = span_trim(text);
    Row row = {.count = 0};
    if (text.length == 0)
        return row;
    char separator = separator_of(text);
    Span field;
    while (row.count < MOST_FIELDS &&
           (separator ? span_next_field(&text, separator, &field) : span_next_word(&text, &field)))
        if (field.length > 0 || separator != '\t')
            row.field[row.count++] = unquoted(field);
    while (row.count > 0 && row.field[row.count - 1].length == 0)
        row.count--;
    return row;
}

static size_t column_named(const Row *row, const char *name) {
    size_t column = 0;
    while (column < row->count && !span_is(row->field[column], name))
        column++;
    return column;
}

/* Before the first row of numbers come a header and titles. Returns whether this was one. */
static bool read_heading(Table *table, const Row *row) {
    size_t rank = column_named(row, "rank"), node = column_named(row, "node");
    if (rank < row->count && node < row->count) {
        table->rank_column = rank;
        table->node_column = node;
        table->has_header = true;
        return true;
    }
    double number;
    return !table->has_header && !number_parse_real(row->field[0], &number);
}

static bool read_number(const Row *row, size_t column, const char *what, int64_t *value,
                        Error *error) {
    if (column >= row->count || row->field[column].length == 0)
        return FAIL(error, "no %s; each row needs a rank and a node", what);
    if (!number_parse_integer(row->field[column], 0, INT64_MAX, value))
        return FAIL(error, "%s '%.*s' is not a whole number from 0, with no thousands separators",
                    what, SPAN_SHOWN(row->field[column]));
    return true;
}

static bool read_row(Table *table, const Row *row, Error *error) {
    if (row->count == 0 || (!table->has_rows && read_heading(table, row)))
        return true;
    table->has_rows = true;
    int64_t rank, node;
    if (!read_number(row, table->rank_column, "rank", &rank, error) ||
        !read_number(row, table->node_column, "node", &node, error))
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

static bool read_rows(Table *table, LineReader *lines, Error *error) {
    Line line;
    Next next;
    while ((next = lines_next(lines, &line, error)) == NEXT_ITEM) {
        Row row = split(line.text);
        if (!read_row(table, &row, error)) {
            error_locate(error, lines_path(lines), line.number);
            return false;
        }
    }
    return next == NEXT_END;
}

bool placement_file_read(const char *path, uint32_t rank_count, uint32_t node_limit,
                         NodeId *node_of, Error *error) {
    LineReader *lines = lines_open(path, error);
    if (!lines)
        return false;
    for (uint32_t rank = 0; rank < rank_count; rank++)
        node_of[rank] = UNPLACED;
    Table table = {rank_count, node_limit, node_of, .rank_column = 0, .node_column = 1};
    bool ok = read_rows(&table, lines, error);
    lines_close(lines);
    for (uint32_t rank = 0; ok && rank < rank_count; rank++)
        if (node_of[rank] == UNPLACED)
            return FAIL_AT(error, path, 0,
                           "rank %u has no node; the file needs a row of rank and node for each "
                           "of ranks 0 to %u",
                           rank, rank_count - 1);
    return ok;
}
