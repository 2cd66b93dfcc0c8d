/* The comment lines of a table. Some are directives, such as "# machine: ipsc860". */
#ifndef SEECUBE_FORMATS_TABLE_COMMENT_H
#define SEECUBE_FORMATS_TABLE_COMMENT_H

#include "formats/fields/record.h"

enum { TABLE_VERSION = 1 };

/* Whether the row is a comment. If so, `text` is what follows the #, without the quotes and the
 * empty cells that a spreadsheet adds. */
bool table_comment_text(Span row, Span *text);

/* Applies the directive in a comment's text. An ordinary comment gives LINE_GOOD. */
LineVerdict table_comment_apply(RecordRules *rules, Span text, uint64_t line, Error *error);

#endif
