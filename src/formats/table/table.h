/* The table format's parser, for a caller that finds the lines itself. */
#ifndef SEECUBE_FORMATS_TABLE_TABLE_H
#define SEECUBE_FORMATS_TABLE_TABLE_H

#include "formats/reader.h"

extern const Reader table_reader;

typedef struct Table Table;

/* The intake and the path must outlive it. */
Table *table_new(ReaderContext *intake, const char *path, Error *error);
void table_free(Table *table);

/* A LineParser, whose context is a Table. */
LineVerdict table_read_line(void *context, const Line *line, Error *error);

#endif
