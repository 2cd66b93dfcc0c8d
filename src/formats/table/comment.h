/* The comment lines of a table, some of which say something: "# machine: ipsc860". */
#ifndef SEECUBE_FORMATS_TABLE_COMMENT_H
#define SEECUBE_FORMATS_TABLE_COMMENT_H

#include "formats/fields/record.h"

enum { TABLE_VERSION = 1 };

/* Whether the row is a comment. If so, `text` is what follows the #, without the quotes and the
 * empty cells that a spreadsheet adds. */
bool table_comment_text(Span row, Span *text);

/* Acts on a comment's text. One that is only a comment is LINE_GOOD. */
LineVerdict table_comment_apply(RecordRules *rules, Span text, uint64_t line, Error *error);

#endif
