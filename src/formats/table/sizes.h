/* Detects sizes that a thousands separator has split. In a comma-separated table, an unquoted 4,096
 * is two cells. If its row leaves out trailing fields, the 096 lands in the next column and the row
 * is not too long. Only the other rows can tell this from a size of 4 beside a real value. */
#ifndef SEECUBE_FORMATS_TABLE_SIZES_H
#define SEECUBE_FORMATS_TABLE_SIZES_H

#include "formats/table/header.h"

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
