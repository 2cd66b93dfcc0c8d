/* The table format's parser, for a caller that finds the lines itself. */
#ifndef SEECUBE_FORMATS_TABLE_TABLE_H
#define SEECUBE_FORMATS_TABLE_TABLE_H

#include "formats/format.h"

extern const TraceFormat table_format;

typedef struct TableParser TableParser;

/* The reader context and the path must outlive it. */
TableParser *table_new(ReaderContext *reader, const char *path, Error *error);
void table_free(TableParser *table);

/* A LineParser whose context is a TableParser. */
LineVerdict table_read_line(void *context, const Line *line, Error *error);

#endif
