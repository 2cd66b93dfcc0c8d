#include "inspect/sheet.h"

#include "base/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

SheetRow *sheet_add(Sheet *sheet, RowStyle style, const SheetColumns *columns, const char *format,
                    ...) {
    char text[ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    Error error;
    char *copy = memory_copy_text(text, strlen(text), &error);
    if (!copy || !ARRAY_RESERVE(sheet->rows, sheet->capacity, sheet->count + 1, &error)) {
        free(copy);
        sheet->failed = true;
        return &sheet->spare;
    }
    sheet->rows[sheet->count] = (SheetRow){.style = style,
                                           .text = copy,
                                           .columns = columns,
                                           .message = MESSAGE_NONE,
                                           .time = NANOS_NEVER};
    return &sheet->rows[sheet->count++];
}

void sheet_add_more(Sheet *sheet, uint64_t count, uint64_t shown) {
    if (count > shown)
        sheet_add(sheet, ROW_FAINT, NULL, "and %s more", number_grouped(count - shown).text)
            ->is_more = true;
}

const char *const sheet_side_names[2] = {"Left", "Right"};

SheetColumns sheet_columns_fitted(SheetColumns columns, const double needed[SHEET_MOST_COLUMNS]) {
    double lacking = 0, spare = 0;
    for (size_t i = 0; i < SHEET_MOST_COLUMNS; i++) {
        lacking += fmax(needed[i] - columns.share[i], 0);
        spare += fmax(columns.share[i] - needed[i], 0);
    }
    double moved = fmin(lacking, spare);
    for (size_t i = 0; moved > 0 && i < SHEET_MOST_COLUMNS; i++) {
        double lack = needed[i] - columns.share[i];
        columns.share[i] += lack * moved / (lack > 0 ? lacking : spare);
    }
    return columns;
}

void sheet_add_side(Sheet *sheet, size_t side, const char *title) {
    sheet_add(sheet, ROW_TITLE, NULL, "%s: %s", sheet_side_names[side], title);
}

void sheet_give_side(Sheet *sheet, size_t first, size_t side) {
    for (size_t i = first; i < sheet->count; i++)
        sheet->rows[i].side = side;
}

bool sheet_check(const Sheet *sheet, Error *error) {
    return !sheet->failed || FAIL(error, "out of memory");
}

void sheet_clear(Sheet *sheet) {
    for (size_t i = 0; i < sheet->count; i++)
        free(sheet->rows[i].text);
    sheet->count = 0;
    sheet->failed = false;
}

void sheet_free(Sheet *sheet) {
    sheet_clear(sheet);
    free(sheet->rows);
    *sheet = (Sheet){0};
}

bool sheet_row_leads_somewhere(const SheetRow *row) {
    return row->target.kind != TARGET_NONE || row->time != NANOS_NEVER;
}
