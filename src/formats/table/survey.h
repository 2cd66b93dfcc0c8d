/* Scans a table ahead of the main pass, to decide what one row cannot: whether the mark in 1,250 is
 * a decimal mark or a thousands separator, and whether such a separator has split a size. */
#ifndef SEECUBE_FORMATS_TABLE_SURVEY_H
#define SEECUBE_FORMATS_TABLE_SURVEY_H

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

/* In a comma-separated table, an unquoted size of 4,096 is two cells. If its row leaves out
 * trailing fields, the 096 lands in the next column and the row is not too long. Only the other
 * rows can tell this from a size of 4 beside a real value. */
typedef enum {
    SIZES_UNSURVEYED,
    SIZES_WHOLE,
    SIZES_DOUBTFUL, /* the next column has only values such as 096: padded ones, or thousands */
    SIZES_CUT,
} SizesVerdict;

/* Whether the row is a message whose size could go on in the next cell. */
bool table_size_may_be_cut(const TableHeader *header, const Cells *cells);

/* Judges by the first rows of the file. */
SizesVerdict table_sizes_survey(const char *path, const TableHeader *header);

#endif
