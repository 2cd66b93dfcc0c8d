#include "report/table_sheet.h"

#include <string.h>

enum { CELL_SIZE = 256 };

static const char *column_title(const Table *table, const char *key) {
    for (size_t i = 0; i < table->layout->column_count; i++)
        if (strcmp(table->layout->columns[i].key, key) == 0)
            return table->layout->columns[i].title;
    return key;
}

/* A tab in a name from the trace must not start another cell. */
static void append_datum(char *text, size_t size, const char *before, Datum datum) {
    ShortText buffer;
    char clean[CELL_SIZE];
    utf8_clean(span_of(datum_brief(datum, &buffer)), clean, sizeof clean);
    text_append(text, size, "%s%s", before, clean[0] ? clean : "–");
}

void table_sheet_titles(Sheet *sheet, const Table *table, const TableDesign *design) {
    char text[CELL_SIZE] = "";
    for (size_t i = 0; i < SHEET_MOST_COLUMNS && design->cells[i].key; i++) {
        const SheetCell *cell = &design->cells[i];
        text_append(text, sizeof text, "%s%s", i ? "\t" : "",
                    cell->title ? cell->title : column_title(table, cell->key));
    }
    sheet_add(sheet, ROW_HEADING, &design->columns, "%s", text);
}

SheetRow *table_sheet_row(Sheet *sheet, const Table *table, size_t row, const TableDesign *design) {
    char text[SHEET_MOST_COLUMNS * CELL_SIZE] = "";
    for (size_t i = 0; i < SHEET_MOST_COLUMNS && design->cells[i].key; i++) {
        const SheetCell *cell = &design->cells[i];
        append_datum(text, sizeof text, i ? "\t" : "", table_get(table, row, cell->key));
        if (cell->to)
            append_datum(text, sizeof text, " → ", table_get(table, row, cell->to));
    }
    SheetRow *added = sheet_add(sheet, ROW_PLAIN, &design->columns, "%s", text);
    added->target = table->links[row].target;
    added->time = table->links[row].time;
    return added;
}

void table_sheet(Sheet *sheet, const Table *table, const TableDesign *design, const char *bar_key) {
    double most = table_most(table, bar_key);
    table_sheet_titles(sheet, table, design);
    for (size_t row = 0; row < table->row_count; row++)
        table_sheet_row(sheet, table, row, design)->bar =
            most > 0 ? datum_number(table_get(table, row, bar_key)) / most : 0;
    sheet_add_more(sheet, table->omitted, 0);
}

void table_sheet_record(Sheet *sheet, const Table *table) {
    static const SheetColumns columns = {{0.6, 0.4}, {false, true}};
    for (size_t i = 0; table->row_count > 0 && i < table->layout->column_count; i++) {
        char value[CELL_SIZE] = "";
        append_datum(value, sizeof value, "", table_row(table, 0)[i]);
        sheet_add(sheet, ROW_VALUE, &columns, "%s\t%s", table->layout->columns[i].title, value);
    }
}
