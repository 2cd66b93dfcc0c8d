/* Recognises the header row of a table, and with it the separator and the unit of time. */
#ifndef SEECUBE_FORMATS_TABLE_HEADER_H
#define SEECUBE_FORMATS_TABLE_HEADER_H

#include "formats/table/title.h"
#include "text/cells.h"

#define COLUMN_NONE SIZE_MAX

typedef struct {
    char separator;
    size_t column_count;
    size_t known_count;                  /* columns that are read */
    size_t own_count;                    /* those of them under the format's own titles */
    size_t column_of[COLUMN_KIND_COUNT]; /* from 0, or COLUMN_NONE */
    int time_scale;                      /* these three as in RecordRules */
    int64_t size_unit;
    unsigned inferred_fields;
    Field repeated;    /* one that has two columns, or FIELD_COUNT */
    char ignored[240]; /* the titles of the other columns, as "'a', 'b'" */
} TableHeader;

/* Whether the table has source and destination columns in place of a peer column. */
static inline bool table_header_has_ends(const TableHeader *header) {
    return header->column_of[COLUMN_DESTINATION] != COLUMN_NONE;
}

/* Whether the time or the event column has a nonstandard title, so that the file may not be a
 * trace. */
static inline bool table_header_is_inferred(const TableHeader *header) {
    return header->inferred_fields & (1U << FIELD_TIME | 1U << FIELD_EVENT);
}

typedef enum {
    HEADER_NONE,
    HEADER_FAULTY, /* it was meant as a header; `error` holds the cause alone */
    HEADER_GOOD,
    HEADER_FAILED,
} HeaderVerdict;

/* `separator` is tried before the usual ones, and may be 0. `cells` is working space. */
HeaderVerdict table_header_parse(Span row, char separator, Cells *cells, TableHeader *header,
                                 Error *error);

#endif
