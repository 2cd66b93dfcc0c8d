/* Text fields of the CSV that we write. A spreadsheet would run a field such as =1+1 as a formula,
 * so it gets an apostrophe before it, which csv_unguard takes off again. */
#ifndef SEECUBE_TEXT_CSV_H
#define SEECUBE_TEXT_CSV_H

#include "base/span.h"

#include <stdio.h>

/* Writes one field, guarded and quoted as needed, with no separator. */
void csv_write_text(FILE *stream, const char *text);

/* `field` has had its quotes removed. */
Span csv_unguard(Span field);

#endif
