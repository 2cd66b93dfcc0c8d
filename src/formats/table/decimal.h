/* Decides whether a table's 1,250 has a decimal mark or a thousands separator in it. */
#ifndef SEECUBE_FORMATS_TABLE_DECIMAL_H
#define SEECUBE_FORMATS_TABLE_DECIMAL_H

#include "formats/table/header.h"

/* What a scan of the file has shown. Zeroed, no scan has been made. */
typedef struct {
    bool done;
    char by_times, by_sizes; /* the decimal mark that some time, or some size, proves; or 0 */
    bool has_small_whole_times;
} DecimalSurvey;

/* The table's decimal mark, or 0 if it cannot be told. `mark` is the one in the doubtful value,
 * and `field` is where that stands. It reads the file at most once. */
char table_decimal_infer(DecimalSurvey *survey, const char *path, const TableHeader *header,
                         char mark, Field field);

#endif
