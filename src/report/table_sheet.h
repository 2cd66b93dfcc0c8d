/* Lays an analysis table out as rows of a sheet, which select and seek as the table's rows do.
 * The sheet gets copies of all texts, so it may outlive the table and the trace. */
#ifndef SEECUBE_REPORT_TABLE_SHEET_H
#define SEECUBE_REPORT_TABLE_SHEET_H

#include "analysis/table.h"
#include "inspect/sheet.h"

typedef struct {
    const char *key;   /* of the table's column */
    const char *title; /* NULL for that column's own */
    const char *to;    /* a second key, for a cell such as "0 → 1"; may be NULL */
} SheetCell;

/* A panel is narrower than a terminal, so it shows some of a table's columns. */
typedef struct {
    SheetCell cells[SHEET_MOST_COLUMNS];
    SheetColumns columns;
} TableDesign;

/* Adds the row of column titles. In all these functions, `design` must be static. */
void table_sheet_titles(Sheet *sheet, const Table *table, const TableDesign *design);

/* The result is valid until the next row is added. */
SheetRow *table_sheet_row(Sheet *sheet, const Table *table, size_t row, const TableDesign *design);

/* Adds the titles, the rows, and how many were left out. Each row has a bar as long as its share of
 * the greatest value under `bar_key`, unless that is NULL. */
void table_sheet(Sheet *sheet, const Table *table, const TableDesign *design, const char *bar_key);

/* A record's titles and values, one to a row. */
void table_sheet_record(Sheet *sheet, const Table *table);

#endif
