/* Writes pieces of the report's page. Every text is escaped. Private to src/report. */
#ifndef SEECUBE_REPORT_HTML_H
#define SEECUBE_REPORT_HTML_H

#include "analysis/table.h"
#include "draw/canvas.h"

#include <stdio.h>

void html_style(FILE *page);

/* Safe between tags and in a quoted attribute. */
void html_text(FILE *page, const char *text);

/* <tag>text</tag> */
void html_element(FILE *page, const char *tag, const char *text);

/* One entry of a <dl>. */
void html_fact(FILE *page, const char *title, Datum datum);

/* Writes the table with its title and note, or nothing if it has no rows. The column with the key
 * `bar_key` gets bars, unless that is NULL. */
void html_table(FILE *page, const Table *table, const char *bar_key);

/* An embedded PNG. */
bool html_figure(FILE *page, const Canvas *canvas, const char *caption, Error *error);

#endif
