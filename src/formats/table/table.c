/* Seecube's own text format: a header row, then an event a row. See doc/formats.md. */
#include "formats/table/table.h"

#include "base/memory.h"
#include "formats/context/line_loop.h"
#include "formats/filename.h"
#include "formats/table/comment.h"
#include "formats/table/fast_path.h"
#include "formats/table/survey.h"
#include "text/digits.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TITLE_ROWS = 100 };

struct TableParser {
    RecordRules rules;
    Cells cells;
    TableHeader header;
    FastPath fast_path;
    uint64_t header_line; /* 0 until there is one */
    char named_separator; /* by a "sep=;" line */
    Error header_fault;   /* of the first row that was nearly a header; kind ERROR_NONE if none */
    Span fields[FIELD_COUNT];
    Field present[FIELD_COUNT]; /* those that have a column */
    size_t present_count;
    bool awaits_end; /* a "# alive" has come, and no "# end" after it */
    Nanos heartbeat; /* if so, its time, or NANOS_NEVER */
    uint64_t row_count, short_row_count;
    DecimalSurvey survey;
    SizesVerdict sizes;

    /* A row that goes on over several lines, inside quotes. */
    char *held;
    size_t held_length, held_capacity;
    uint64_t held_line;
    bool last_line_unfinished;
};

/* Excel's way to name the separator. */
static bool is_separator_line(Span row, char *separator) {
    size_t quoted = span_starts_with(row, "\"");
    if (row.length < quoted + 5 || !span_starts_with((Span){row.start + quoted, 4}, "sep="))
        return false;
    *separator = row.start[quoted + 4];
    return true;
}

/* A header may be written as a comment, as NumPy and gnuplot do, if all its titles are known. */
static HeaderVerdict parse_header(Span row, char separator, Cells *cells, TableHeader *header,
                                  Error *error) {
    Span comment;
    if (!table_comment_text(row, &comment))
        return table_header_parse(row, separator, cells, header, error);
    HeaderVerdict verdict = table_header_parse(comment, separator, cells, header, error);
    if (verdict == HEADER_FAILED ||
        (verdict == HEADER_GOOD && header->known_count == header->column_count))
        return verdict;
    return HEADER_NONE;
}

/* Between blanks, "2024-12-31 14:03:07" arrives as two cells. */
static void join_calendar_cells(Cells *cells, const TableHeader *header) {
    size_t column = header->column_of[FIELD_TIME];
    while (header->separator == SEPARATOR_BLANKS && column + 1 < cells->count &&
           calendar_join(&cells->items[column], cells->items[column + 1])) {
        cells->count--;
        memmove(&cells->items[column + 1], &cells->items[column + 2],
                (cells->count - column - 1) * sizeof *cells->items);
    }
}

/* Whether a row below the header holds an event. Many tables that are not traces have columns such
 * as "time" and "type". */
static bool has_event_below(LineReader *lines, const TableHeader *header, Cells *cells) {
    Error ignored;
    Line line;
    for (size_t rows = 0; rows < MOST_TITLE_ROWS && lines_next(lines, &line, &ignored) == NEXT_ITEM;
         rows++) {
        EventKind kind;
        if (cells_split(cells, line.text, header->separator, &ignored) != SPLIT_DONE)
            continue;
        join_calendar_cells(cells, header);
        if (header->column_of[FIELD_EVENT] < cells->count &&
            record_parse_kind(cells->items[header->column_of[FIELD_EVENT]], &kind, &ignored))
            return true;
    }
    return false;
}

/* The comments may be longer than the probe's head, so this reads the file itself. */
static Claim probe_table(const Probe *probe) {
    Error error;
    LineReader *lines = lines_open(probe->path, &error);
    Cells cells = {0};
    HeaderVerdict verdict = HEADER_NONE;
    char separator = 0;
    Line line;
    for (size_t titles = 0; lines && verdict == HEADER_NONE && titles <= MOST_TITLE_ROWS &&
                            lines_next(lines, &line, &error) == NEXT_ITEM;) {
        TableHeader header;
        Span comment;
        if (cells_row_is_blank(line.text) || is_separator_line(line.text, &separator))
            continue;
        verdict = parse_header(line.text, separator, &cells, &header, &error);
        titles += !table_comment_text(line.text, &comment); /* while the line is still valid */
        if (verdict == HEADER_GOOD && table_header_is_inferred(&header) && header.own_count < 3 &&
            !has_event_below(lines, &header, &cells))
            verdict = HEADER_NONE;
    }
    cells_free(&cells);
    lines_close(lines);
    return verdict == HEADER_GOOD || verdict == HEADER_FAULTY ? CLAIM_TRACE : CLAIM_NONE;
}

static void infer_decimal(RecordRules *rules, char mark, Field field) {
    TableParser *table = rules->context;
    rules->decimal = table_decimal_infer(&table->survey, rules->path, &table->header, mark, field);
}

/* The collector writes "# alive" below its header, and "# end" when its rank finishes. */
static bool check_recording_ended(TableParser *table, Error *error) {
    bool ended = !table->awaits_end;
    table->awaits_end = false;
    return ended ||
           reader_note_unfinished_rank(table->rules.reader, RANK_NONE, table->heartbeat, error);
}

static void take_heartbeat(TableParser *table, Span comment) {
    Span key;
    span_next_field(&comment, ':', &key);
    table->awaits_end = true;
    if (!number_parse_integer(span_trim(comment), -NANOS_LIMIT, NANOS_LIMIT, &table->heartbeat))
        table->heartbeat = NANOS_NEVER;
}

/* Where sizes are lacking, one of these columns may well hold them. */
static bool name_ignored_columns(TableParser *table, Error *error) {
    const TableHeader *header = &table->header;
    bool has_sizes = header->column_of[FIELD_BYTES] != COLUMN_NONE;
    return !header->ignored[0] ||
           reader_report(table->rules.reader, has_sizes ? FINDING_NOTE : FINDING_WARNING, error,
                         "Columns that are not read: %s.%s", header->ignored,
                         has_sizes ? "" : " If one holds the sizes of messages, call it 'bytes'.");
}

/* If the node column has a nonstandard title, the number in the file's name is used for rows that
 * give no node. */
static bool take_file_rank(TableParser *table, uint64_t line, Error *error) {
    const TableHeader *header = &table->header;
    bool has_node = header->column_of[FIELD_NODE] != COLUMN_NONE;
    table->rules.file_rank = RANK_NONE;
    if (has_node && !(header->inferred_fields & 1U << FIELD_NODE))
        return true;
    if (!has_node && header->column_of[COLUMN_SOURCE] == COLUMN_NONE)
        return record_take_node_from_name(&table->rules, 0, line, error);
    int64_t node = filename_node(table->rules.path);
    if (node < NETWORK_MOST_NODES)
        table->rules.file_rank = (Rank)node;
    return true;
}

static LineVerdict use_header(TableParser *table, const TableHeader *header, uint64_t line,
                              Error *error) {
    if (table->header_line && !check_recording_ended(table, error))
        return LINE_FATAL;
    table->header = *header;
    table_fast_init(&table->fast_path, header);
    table->fast_path.trusts_sizes = table->sizes == SIZES_WHOLE;
    table->header_line = line;
    table->rules.time_scale = header->time_scale;
    table->rules.size_unit = header->size_unit;
    table->rules.inferred_fields = header->inferred_fields;
    table->present_count = 0;
    for (Field field = 0; field < FIELD_COUNT; field++) {
        table->fields[field] = span_of("");
        if (header->column_of[field] != COLUMN_NONE)
            table->present[table->present_count++] = field;
    }
    return line_fatal_unless(take_file_rank(table, line, error) &&
                             name_ignored_columns(table, error));
}

static Span cell_of(const TableParser *table, unsigned kind) {
    size_t column = table->header.column_of[kind];
    Span cell = column < table->cells.count ? table->cells.items[column] : (Span){"", 0};
    /* Between blanks a field cannot be empty, so a dash stands for that. */
    if (table->header.separator == SEPARATOR_BLANKS && cell.length == 1 && cell.start[0] == '-')
        cell.length = 0;
    return cell;
}

/* A row of the receiving side has its node in the destination, and its peer in the source. */
static void pick_ends(TableParser *table) {
    Span *fields = table->fields, event = fields[FIELD_EVENT];
    bool has_node = table->header.column_of[FIELD_NODE] != COLUMN_NONE;
    bool receives = span_is(event, "recv") || span_is(event, "arrive") || span_is(event, "post") ||
                    (has_node && span_is(event, "state"));
    bool reversed = receives && table->header.column_of[COLUMN_SOURCE] != COLUMN_NONE;
    fields[FIELD_PEER] = cell_of(table, reversed ? COLUMN_SOURCE : COLUMN_DESTINATION);
    if (!has_node)
        fields[FIELD_NODE] = cell_of(table, reversed ? COLUMN_DESTINATION : COLUMN_SOURCE);
}

static void pick_fields(TableParser *table) {
    for (size_t i = 0; i < table->present_count; i++)
        table->fields[table->present[i]] = cell_of(table, table->present[i]);
    if (table_header_has_ends(&table->header))
        pick_ends(table);
}

/* Empty cells at the end are harmless, unless an unquoted 4,096 has pushed them there. */
static bool has_surplus_cells(const TableParser *table) {
    const Cells *cells = &table->cells;
    if (!cells_are_empty(cells, table->header.column_count))
        return true;
    return table->header.separator == ',' &&
           cells_look_grouped(cells, table->header.column_of[FIELD_BYTES]);
}

static LineVerdict check_cut_size(TableParser *table, uint64_t line, Error *error) {
    if (table->sizes == SIZES_WHOLE || !table_size_may_be_cut(&table->header, &table->cells))
        return LINE_GOOD;
    if (table->sizes == SIZES_UNSURVEYED)
        table->sizes = table_sizes_survey(table->rules.path, &table->header);
    table->fast_path.trusts_sizes = table->sizes == SIZES_WHOLE;
    const Span *size = &table->cells.items[table->header.column_of[FIELD_BYTES]];
    if (table->sizes == SIZES_CUT)
        return BAD_LINE(
            error,
            "'%.*s,%.*s' could be one size with a thousands separator, or two fields; put "
            "quotes around the size",
            SPAN_SHOWN(size[0]), SPAN_SHOWN(size[1]));
    return line_fatal_unless(
        table->sizes == SIZES_WHOLE ||
        reader_tally(table->rules.reader, FINDING_WARNING,
                     "Sizes followed by a comma and three digits",
                     "They are read as two fields. If the comma is a thousands separator, "
                     "the sizes are too small: put quotes around them.",
                     line, error));
}

static LineVerdict refuse_surplus(const TableParser *table, Error *error) {
    return BAD_LINE(
        error, "the row has %zu fields, but the header has %zu; %s", table->cells.count,
        table->header.column_count,
        table->header.separator == ','
            ? "a decimal comma, a thousands separator or a comma in a name needs quotes "
              "around its field"
            : "a field with the separator in it needs quotes");
}

static inline LineVerdict count_row(TableParser *table, size_t cell_count, uint64_t line,
                                    Error *error) {
    table->row_count++;
    if (cell_count >= table->header.column_count)
        return LINE_GOOD;
    bool suspect =
        table->short_row_count++ == 0 && table->row_count > 1 && table->last_line_unfinished;
    if (suspect && !reader_tally(table->rules.reader, FINDING_WARNING,
                                 "Files whose last row is short and has no line end",
                                 "The row is used, but if it was cut off its last value is wrong.",
                                 line, error))
        return LINE_FATAL;
    return LINE_GOOD;
}

static LineVerdict read_cells(TableParser *table, uint64_t line, Error *error) {
    join_calendar_cells(&table->cells, &table->header);
    bool surplus = table->cells.count > table->header.column_count;
    if (surplus && has_surplus_cells(table))
        return refuse_surplus(table, error);
    pick_fields(table);
    LineVerdict verdict = check_cut_size(table, line, error);
    if (verdict != LINE_GOOD)
        return verdict;
    verdict = record_deliver(&table->rules, table->fields, line, error);
    if (verdict == LINE_BAD && surplus && table->header.separator == ',' &&
        digits_only(table->fields[FIELD_TIME]) && digits_only(table->fields[FIELD_EVENT]))
        return refuse_surplus(table, error);
    return verdict == LINE_GOOD ? count_row(table, table->cells.count, line, error) : verdict;
}

/* A row that is no event may be blank, or a header again, as after `cat *.csv`. */
static LineVerdict read_non_event_row(TableParser *table, const Line *line, Error *error) {
    if (cells_row_is_blank(line->text) || is_separator_line(line->text, &table->named_separator))
        return LINE_GOOD;
    Error ignored;
    TableHeader header;
    if (!line->unfinished && parse_header(line->text, table->named_separator, &table->cells,
                                          &header, &ignored) == HEADER_GOOD)
        return use_header(table, &header, line->number, error);
    return LINE_BAD;
}

static bool hold_text(TableParser *table, Span text, Error *error) {
    size_t length = table->held_length + text.length;
    if (!ARRAY_RESERVE(table->held, table->held_capacity, length + 1 + ROW_PADDING, error))
        return false;
    memcpy(table->held + table->held_length, text.start, text.length);
    memset(table->held + length, '\n', 1 + ROW_PADDING);
    table->held_length = length + 1;
    return true;
}

static bool drop_held_row(TableParser *table, bool unfinished, Error *error) {
    table->held_length = 0;
    error_set(error, ERROR_FAILURE, "a quote is opened and never closed");
    return reader_bad_record(table->rules.reader, table->held_line, unfinished, error);
}

static bool looks_like_event(TableParser *table, Span row) {
    Error ignored;
    EventKind kind;
    if (cells_split(&table->cells, row, table->header.separator, &ignored) != SPLIT_DONE)
        return false;
    pick_fields(table);
    return table->fields[FIELD_TIME].length &&
           record_parse_kind(table->fields[FIELD_EVENT], &kind, &ignored);
}

static LineVerdict continue_held_row(TableParser *table, const Line *line, Error *error) {
    if (!hold_text(table, line->text, error))
        return LINE_FATAL;
    if (!memchr(line->text.start, '"', line->text.length))
        return LINE_GOOD;
    Span row = {table->held, table->held_length - 1};
    SplitResult split = cells_split(&table->cells, row, table->header.separator, error);
    if (split != SPLIT_DONE)
        return line_fatal_unless(split == SPLIT_OPEN_QUOTE);
    table->held_length = 0;
    LineVerdict verdict = read_cells(table, table->held_line, error);
    if (verdict == LINE_BAD)
        return line_fatal_unless(
            reader_bad_record(table->rules.reader, table->held_line, line->unfinished, error));
    return verdict;
}

static LineVerdict read_row(TableParser *table, const Line *line, Error *error) {
    SplitResult split = cells_split(&table->cells, line->text, table->header.separator, error);
    if (split == SPLIT_FAILED)
        return LINE_FATAL;
    if (split == SPLIT_OPEN_QUOTE) {
        table->held_line = line->number;
        return line_fatal_unless(hold_text(table, line->text, error));
    }
    LineVerdict verdict = read_cells(table, line->number, error);
    return verdict == LINE_BAD ? read_non_event_row(table, line, error) : verdict;
}

static LineVerdict seek_header(TableParser *table, const Line *line, bool is_comment,
                               Error *error) {
    if (cells_row_is_blank(line->text) || is_separator_line(line->text, &table->named_separator))
        return LINE_GOOD;
    TableHeader header;
    HeaderVerdict verdict =
        parse_header(line->text, table->named_separator, &table->cells, &header, error);
    if (verdict == HEADER_FAILED)
        return LINE_FATAL;
    if (verdict == HEADER_GOOD)
        return use_header(table, &header, line->number, error);
    if (is_comment)
        return LINE_GOOD;
    if (line->unfinished)
        return verdict == HEADER_FAULTY && !table->header_fault.kind ? LINE_BAD : LINE_GOOD;
    if (verdict == HEADER_FAULTY && !table->header_fault.kind) {
        table->header_fault = *error;
        error_locate(&table->header_fault, table->rules.path, line->number);
    }
    return line_fatal_unless(
        reader_tally(table->rules.reader, FINDING_NOTE, "Lines above a table's header",
                     "They are taken for a title, and not read.", line->number, error));
}

static LineVerdict read_any_line(TableParser *table, const Line *line, Error *error) {
    if (table->held_length) {
        /* A stray quote must not swallow the rows after it. */
        if (table->held_length < LINE_LIMIT / 64 && !looks_like_event(table, line->text))
            return continue_held_row(table, line, error);
        if (!drop_held_row(table, false, error))
            return LINE_FATAL;
    }
    Span comment;
    char first = line->text.start[0];
    bool is_comment = (first < '0' || first > '9') && table_comment_text(line->text, &comment);
    if (is_comment) {
        if (span_is(comment, "end"))
            table->awaits_end = false;
        else if (span_starts_with(comment, "alive:"))
            take_heartbeat(table, comment);
        LineVerdict verdict = table_comment_apply(&table->rules, comment, line->number, error);
        if (verdict == LINE_FATAL && line->unfinished)
            return LINE_BAD; /* as "# machine: ips" */
        if (verdict != LINE_GOOD || table->header_line)
            return verdict;
    }
    return table->header_line ? read_row(table, line, error)
                              : seek_header(table, line, is_comment, error);
}

LineVerdict table_read_line(void *context, const Line *line, Error *error) {
    TableParser *table = context;
    table->last_line_unfinished = line->unfinished;
    size_t cell_count = 0;
    if (!table->held_length &&
        !table_fast_read(&table->fast_path, &table->rules, line, &cell_count, error))
        return LINE_FATAL;
    return cell_count > 0 ? count_row(table, cell_count, line->number, error)
                          : read_any_line(table, line, error);
}

TableParser *table_new(ReaderContext *reader, const char *path, Error *error) {
    TableParser *table = memory_new(1, sizeof *table, error);
    if (table)
        table->rules = (RecordRules){
            .reader = reader, .path = path, .infer_decimal = infer_decimal, .context = table};
    return table;
}

void table_free(TableParser *table) {
    if (!table)
        return;
    cells_free(&table->cells);
    day_tracker_free(&table->rules.days);
    free(table->held);
    free(table);
}

static bool read_table(ReaderContext *reader, const char *path, Error *error) {
    TableParser *table = table_new(reader, path, error);
    bool ok = table && reader_read_lines(reader, path, table_read_line, table, error) &&
              (!table->held_length || drop_held_row(table, table->last_line_unfinished, error)) &&
              check_recording_ended(table, error);
    if (ok && !table->header_line && table->header_fault.kind) {
        *error = table->header_fault;
        ok = false;
    }
    table_free(table);
    return ok;
}

const TraceFormat table_format = {
    .name = "table",
    .probe = probe_table,
    .read = read_table,
};
