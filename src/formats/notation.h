/* Numbers as spreadsheets write them: with a decimal point or comma, and perhaps in groups of
 * thousands. "1,250" alone could be either, so the rest of its file has to say which. */
#ifndef SEECUBE_FORMATS_NOTATION_H
#define SEECUBE_FORMATS_NOTATION_H

#include "base/number.h"

enum { NOTATION_TEXT_SIZE = 96 };

typedef struct {
    char decimal;  /* the decimal mark that the text proves, '.' or ','; or 0 */
    char doubtful; /* the one mark of a text such as 1,250 or 1.250; or 0 */
} Notation;

Notation notation_of(Span text);

/* The same of a count. It has no fraction, so 4,096 can only be in thousands; but 4,000 may be 4.
 */
Notation notation_of_count(Span text);

/* Copies a number without its thousands separators. `decimal` is '.' or ','. False if the groups
 * are not of thousands, or the text is too long. */
bool notation_ungroup(Span text, char decimal, char out[NOTATION_TEXT_SIZE], Span *plain);

/* "0x1f", of up to 64 bits. */
bool notation_hexadecimal(Span text, uint64_t *value);

static inline char notation_other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

#endif
