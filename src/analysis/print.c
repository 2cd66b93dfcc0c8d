#include "analysis/print.h"

#include "base/minmax.h"
#include "text/csv.h"
#include "text/json.h"

#include <string.h>

enum { LINE_WIDTH = 96, WIDEST_COLUMN = 80 };

static size_t characters_in(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

void print_wrapped(const char *text, const char *indent, FILE *stream) {
    size_t column = 0;
    for (Span rest = span_of(text), word; span_next_word(&rest, &word); column += word.length) {
        if (column > 0 && column + 1 + word.length > LINE_WIDTH) {
            fprintf(stream, "\n%s", indent);
            column = strlen(indent);
        } else if (column > 0) {
            fputc(' ', stream);
            column++;
        }
        fwrite(word.start, 1, word.length, stream);
    }
    if (column > 0)
        fputc('\n', stream);
}

/* `*blanks` counts padding that is printed only when text follows, so that no line ends in it. */
static void print_cell(const char *text, size_t width, bool align_left, size_t *blanks,
                       FILE *stream) {
    size_t padding = width - LESSER(width, characters_in(text));
    *blanks += 2 + (align_left ? 0 : padding);
    if (*text) {
        fprintf(stream, "%*s%s", (int)*blanks, "", text);
        *blanks = 0;
    }
    *blanks += align_left ? padding : 0;
}

/* Line 0 holds the titles. */
static const char *text_at(const Table *table, size_t line, size_t column, ShortText *buffer) {
    if (line == 0)
        return table->layout->columns[column].title;
    Datum datum = table_row(table, line - 1)[column];
    return datum.type == DATUM_NONE ? "-" : datum_brief(datum, buffer);
}

/* Most traces have no source lines, and people are spared two empty columns. */
static bool is_shown(const Table *table, size_t column) {
    const TableColumn *about = &table->layout->columns[column];
    bool is_source = strcmp(about->key, "file") == 0 || strcmp(about->key, "line") == 0;
    for (size_t row = 0; is_source && row < table->row_count; row++)
        if (table_row(table, row)[column].type != DATUM_NONE)
            return about->title != NULL;
    return about->title && !is_source;
}

static void print_grid(const Table *table, FILE *stream) {
    const TableLayout *layout = table->layout;
    size_t widths[TABLE_MOST_COLUMNS] = {0};
    bool shown[TABLE_MOST_COLUMNS] = {0};
    ShortText buffer;
    for (size_t i = 0; i < layout->column_count; i++)
        shown[i] = is_shown(table, i);
    for (size_t line = 0; line <= table->row_count; line++)
        for (size_t i = 0; i < layout->column_count; i++) {
            if (!shown[i])
                continue;
            size_t width = characters_in(text_at(table, line, i, &buffer));
            widths[i] = CLAMPED(width, widths[i], WIDEST_COLUMN);
        }
    for (size_t line = 0; line <= table->row_count; line++) {
        size_t blanks = 0;
        for (size_t i = 0; i < layout->column_count; i++)
            if (shown[i])
                print_cell(text_at(table, line, i, &buffer), widths[i], layout->columns[i].is_text,
                           &blanks, stream);
        fputc('\n', stream);
    }
}

static void print_record(const Table *table, FILE *stream) {
    const TableLayout *layout = table->layout;
    size_t width = 0;
    for (size_t i = 0; i < layout->column_count; i++)
        width = GREATER(width, characters_in(layout->columns[i].title));
    for (size_t i = 0; i < layout->column_count; i++) {
        ShortText buffer;
        size_t blanks = 0;
        print_cell(layout->columns[i].title, width, true, &blanks, stream);
        print_cell(text_at(table, 1, i, &buffer), 0, true, &blanks, stream);
        fputc('\n', stream);
    }
}

void table_print_text(const Table *table, FILE *stream) {
    fprintf(stream, "%s\n", table->layout->title);
    if (table->row_count == 0) {
        fputs("  none\n", stream);
        return;
    }
    print_wrapped(table->layout->note, "", stream);
    if (table->layout->is_record)
        print_record(table, stream);
    else
        print_grid(table, stream);
    if (table->omitted > 0)
        fprintf(stream, "  and %s more\n", number_grouped(table->omitted).text);
}

void table_print_csv(const Table *table, FILE *stream) {
    size_t columns = table->layout->column_count;
    for (size_t i = 0; i < columns; i++)
        fprintf(stream, "%s%c", table->layout->columns[i].key, i + 1 < columns ? ',' : '\n');
    for (size_t row = 0; row < table->row_count; row++)
        for (size_t i = 0; i < columns; i++) {
            ShortText buffer;
            Datum datum = table_row(table, row)[i];
            if (datum.type == DATUM_TEXT || datum.type == DATUM_NAME)
                csv_write_text(stream, datum_exact(datum, &buffer));
            else
                fputs(datum_exact(datum, &buffer), stream);
            fputc(i + 1 < columns ? ',' : '\n', stream);
        }
}

static void write_json_row(Json *json, const char *key, const Table *table, size_t row) {
    json_begin_object(json, key, JSON_INLINE);
    for (size_t i = 0; i < table->layout->column_count; i++) {
        ShortText buffer;
        Datum datum = table_row(table, row)[i];
        if (datum.type == DATUM_TEXT)
            json_text(json, table->layout->columns[i].key, datum.text ? datum.text : "");
        else if (datum.type == DATUM_NAME)
            json_text(json, table->layout->columns[i].key, datum_exact(datum, &buffer));
        else
            json_number(json, table->layout->columns[i].key, datum_exact(datum, &buffer));
    }
    json_end(json);
}

static void write_json_table(Json *json, const Table *table) {
    if (table->layout->is_record && table->row_count == 1) {
        write_json_row(json, table->layout->name, table, 0);
        return;
    }
    json_begin_array(json, table->layout->name, JSON_LINES);
    for (size_t row = 0; row < table->row_count; row++)
        write_json_row(json, NULL, table, row);
    json_end(json);
}

void tables_print_json(const KeyedText *texts, size_t text_count, const Table *tables, size_t count,
                       FILE *stream) {
    Json json = {stream};
    json_begin_object(&json, NULL, JSON_LINES);
    for (size_t i = 0; i < text_count; i++)
        if (texts[i].text)
            json_text(&json, texts[i].key, texts[i].text);
    for (size_t i = 0; i < count; i++)
        write_json_table(&json, &tables[i]);
    json_end(&json);
}
