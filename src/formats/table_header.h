/* Recognises the header row of a table, and with it the separator and the unit of time. */
#ifndef SEECUBE_FORMATS_TABLE_HEADER_H
#define SEECUBE_FORMATS_TABLE_HEADER_H

#include "formats/cells.h"
#include "formats/record.h"

#define COLUMN_NONE SIZE_MAX

typedef struct {
    char separator;
    size_t column_count;
    size_t known_count;
    size_t column_of[FIELD_COUNT]; /* from 0, or COLUMN_NONE */
    int time_scale;                /* as in RecordRules */
    Field repeated;                /* one that has two columns, or FIELD_COUNT */
} TableHeader;

typedef enum {
    HEADER_NONE,
    HEADER_FAULTY, /* it was meant as a header; `error` holds the cause alone */
    HEADER_GOOD,
    HEADER_FAILED,
} HeaderVerdict;

/* `separator` is tried before the usual ones, and may be 0. `cells` is room to work in. */
HeaderVerdict table_header_parse(Span row, char separator, Cells *cells, TableHeader *header,
                                 Error *error);

#endif
