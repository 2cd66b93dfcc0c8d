/* Writes tables as aligned text for people, or exactly as CSV or JSON. */
#ifndef SEECUBE_ANALYSIS_PRINT_H
#define SEECUBE_ANALYSIS_PRINT_H

#include "analysis/table.h"

#include <stdio.h>

/* The title, the note and the rows, with units. */
void table_print_text(const Table *table, FILE *stream);

/* A header of keys, and the rows. */
void table_print_csv(const Table *table, FILE *stream);

typedef struct {
    const char *key, *text;
} KeyedText;

/* Prints one object. It holds the texts that are not NULL, and then each table under its name: as
 * an array of rows or, if the table is a single record, as an object. */
void tables_print_json(const KeyedText *texts, size_t text_count, const Table *tables, size_t count,
                       FILE *stream);

/* A paragraph, in lines that suit a terminal. `indent` starts each line but the first. */
void print_wrapped(const char *text, const char *indent, FILE *stream);

#endif
