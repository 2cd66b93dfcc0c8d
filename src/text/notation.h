/* Numbers as people and spreadsheets write them: with a decimal point or comma, and perhaps in
 * groups of thousands. "1,250" could be either. In a table the other rows may say which; for a
 * number that stands alone, notation_resolve decides. */
#ifndef SEECUBE_TEXT_NOTATION_H
#define SEECUBE_TEXT_NOTATION_H

#include "base/error.h"
#include "text/number.h"

enum { NOTATION_TEXT_SIZE = 96 };

typedef struct {
    char decimal;  /* the decimal mark that the text proves, '.' or ','; or 0 */
    char doubtful; /* the one mark of a text such as 1,250 or 1.250; or 0 */
} Notation;

Notation notation_of(Span text);

/* As notation_of, for a count. A count has no fraction, so 4,096 can only be in thousands; but
 * 4,000 may mean 4. */
Notation notation_of_count(Span text);

/* Copies a number without its thousands separators. `decimal` is '.' or ','. False if the groups
 * are not of thousands, or the text is too long. */
bool notation_ungroup(Span text, char decimal, char out[NOTATION_TEXT_SIZE], Span *plain);

typedef enum { QUANTITY_REAL, QUANTITY_WHOLE } Quantity;

/* The rule for a number that stands alone, as in an option, a setting or a filter. Replaces `*text`
 * by a copy in `out` with no thousands separators; a text that is no number stays as it is.
 *
 *                     real         whole
 *     1,250  1,000    ambiguous    1250, 1000
 *     1.250           1.25         1250
 *     1.000           1            ambiguous
 *
 * A real's point must be a decimal one, because Seecube writes 1.125ms itself. The only failure is
 * the usage error for an ambiguous number. */
bool notation_resolve(Span *text, Quantity quantity, char out[NOTATION_TEXT_SIZE], Error *error);

/* A whole number in [least, most] by that rule; otherwise a usage error that quotes the text. */
bool notation_parse_integer(Span text, int64_t least, int64_t most, int64_t *value, Error *error);

/* "0x1f", of up to 64 bits. */
bool notation_hexadecimal(Span text, uint64_t *value);

static inline char notation_other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

#endif
